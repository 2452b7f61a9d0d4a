/*
 * The stage for one emulated sync: servers on a thread of their own, and a client, on loopback or
 * at the two ends of a shaped link. It is for a sandbox's task, and goes away with its process.
 */
#pragma once

#include "netem/model/reception.h"
#include "netem/testbed/network.h"
#include "protocols/common/sync_queue.h"
#include "protocols/http/site.h"

struct testbed {
    const char *folder;      /* the sandbox's */
    const struct link *link; /* NULL: plain loopback */
    enum shaper_kind shaper;
    uint64_t seed;
    struct transfer_options options;
    struct client_rules rules;
    struct sync_queue *queue; /* with a place for each sync, or fetch */
    bool connects_apart;      /* no two syncs share a connection */
};

struct measurement {
    int64_t time_ns;
    /*
     * The client, the server or the shaper was busy for over half of the time, or missed packets.
     */
    bool is_cpu_limited;
    enum shaper_kind shaper; /* that ran; this and the rest are only for a link */
    uint32_t least_rtt_us;   /* as the server's TCP saw it */
    struct network_counts network;
};

/* Each runs once in a process, and adds what it counted at the sockets to `ledger`. */
bool testbed_run_http(const struct testbed *testbed, struct site *site, struct sync_set syncs,
                      struct ledger *ledger, struct measurement *measurement, struct error *err);

#define TESTBED_CLIENT_TREE "client"
/* Where a client that syncs into an empty folder gets the files that its own tree lacks. */
#define TESTBED_FRESH_TREE "fresh"

struct rsync_fetch {
    const struct location *module;
    enum fault_kind fault;
    uint64_t sound_bytes; /* that the daemon sends before a cut, drop or stall */
    bool failed;          /* set by the run */
};

struct rsync_fetches {
    ARRAY_MEMBERS(struct rsync_fetch);
};

/*
 * Syncs modules from the folder's RSYNC_SERVED_TREE into its TESTBED_CLIENT_TREE. If a client
 * fails, that is a result: `failure` gets its message.
 */
bool testbed_run_rsync(const struct testbed *testbed, const struct corpus *corpus,
                       struct rsync_fetches *fetches, struct ledger *ledger,
                       struct measurement *measurement, struct error *failure, struct error *err);
