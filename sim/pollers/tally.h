/* What the servers saw of an external client: its costs, its wasteful habits, and its requests. */
#pragma once

#include "base/buf.h"
#include "netem/io/visit.h"
#include "protocols/protocol.h"

/* Over one run, or several. `{0}` is none. */
struct client_counts {
    uint64_t wire_down;
    uint64_t wire_up;
    uint64_t payload_down;
    uint64_t payload_up;
    uint64_t requests;
    uint64_t connections;
    uint64_t not_found;
    uint64_t rsync_faults;
    /* These leave out the trust anchor's certificate, which the ideal client does not fetch. */
    uint64_t snapshots;
    uint64_t unconditional_requests;
    uint64_t uncompressed_bytes;
    uint64_t unreused_connections;
};

void client_counts_add(struct client_counts *sum, const struct client_counts *more);

/* What one host served, by transport. */
struct host_counts {
    uint64_t egress_bytes[TRANSPORT_COUNT];
    uint64_t requests[TRANSPORT_COUNT];
};

struct tallied_request {
    struct served_request request;
    const char *transport;
    int64_t connected_ns; /* which tells connections apart */
    uint64_t connection;
};

/* Start it with the first three members, which it borrows. It lasts as long as its process. */
struct tally {
    const struct protocol *protocol;
    const char *const *host_names;
    size_t host_count;
    /* These three are of the run in hand. */
    bool is_update; /* the client has a cache to start from */
    struct client_counts counts;
    struct host_counts *hosts;
    struct buf log; /* as in request_log.h */
    ARRAY(struct tallied_request) of_run;
    uint64_t logged_connections;
};

/* Before each run. The sink borrows the tally. */
struct visit_sink tally_start_run(struct tally *tally, bool is_update);
/* After each run. In the log, `start_ns` of the clock becomes `offset_ns`. */
void tally_end_run(struct tally *tally, int64_t start_ns, int64_t offset_ns);
