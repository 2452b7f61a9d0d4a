/* The real transport: libcurl carries clients' requests. It verifies certificates, and uses no
 * proxy. */
#pragma once

#include "netem/io/socket.h"
#include "netem/model/reception.h"
#include "protocols/common/sync_queue.h"

/* When a client gives a sync up. In each, 0 is no limit. */
struct fetch_patience {
    int64_t timeout_s;
    bool times_each_request;
    int64_t silence_s;
    double min_rate_bps;
    int64_t slow_s; /* for which it bears a lower rate */
};

struct fetch_setup {
    struct transfer_options options;
    struct span trusted_pem;           /* empty: the system's CAs */
    const struct endpoint *connect_to; /* every origin is there; NULL: where its name says */
    struct sync_queue *queue;          /* with a place for each sync; NULL: all start at once */
    bool connects_apart;               /* with `connect_to`: no two syncs share a connection */
    /* With `connect_to`: TLS is as that server likes, and no redirect is followed. */
    bool is_users_server;
    const char *user_agent;     /* NULL: the program's own */
    const char *source_address; /* numeric; NULL: any */
    struct fetch_patience patience;
};

struct fetch_result {
    int64_t time_ns; /* from the first connection's start to the last response's end */
    int64_t cpu_ns;
    struct socket_counts wire;
    uint32_t http1_connections; /* the most that it allowed itself; 0 if it met no HTTP/1 */
    uint64_t refusals;          /* requests that got no connection, or status 429 or 503 */
    bool has_timed_out;
};

/* Around calls of fetch_http on several threads, as libcurl must not start or end among them. */
bool fetch_begin(struct error *err);
void fetch_end(void);

/*
 * Runs syncs until each is over, and adds requests, connections and bodies to `ledger`. A sync that
 * fails is no error here: it says so when it is finished. The process must ignore SIGPIPE.
 */
bool fetch_http(const struct fetch_setup *setup, struct sync_set syncs, struct ledger *ledger,
                struct fetch_result *result, struct error *err);
