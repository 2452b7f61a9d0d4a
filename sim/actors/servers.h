/* The servers that relying parties share: one for each host, and after those the Erik relay. */
#pragma once

#include "netem/model/flow.h"
#include "sim/actors/load_log.h"
#include "sim/config/conditions.h"

/* What a server has sent and answered, over all of its clients. */
struct server_usage {
    double bytes;
    double requests;
};

static inline struct server_usage server_usage_sum(struct server_usage a, struct server_usage b)
{
    return (struct server_usage){a.bytes + b.bytes, a.requests + b.requests};
}

/* A server's transports share its rate and its slots, but are counted apart too. */
struct server_account {
    struct server_usage in_all;
    struct server_usage over_http;
    struct connection_gauge connections[TRANSPORT_COUNT];
    double refusals[TRANSPORT_COUNT];
    double slot_refusals; /* of those of rsync */
    /* Behind a CDN, `over_http` is what the edges sent. The origin sent these, and rsync's. */
    double missed_bytes;
    struct byte_periods origin_periods;
};

struct servers {
    struct engine *engine;
    size_t count;
    struct server_account *accounts; /* of each */
    /* Of each: what closing polls would have cost without news. Only their news recurs. */
    struct server_account *surplus;
    double *period_bytes; /* what their meters borrow */
    struct load_log load;
    int64_t spread_ns; /* of their meters */
    struct flow_server items[];
};

/* `limits` has an entry for each, or is NULL for none. It borrows the engine. */
struct servers *servers_new(struct engine *engine, size_t host_count,
                            const struct server_conditions *limits);
/* After every flow is closed. NULL is allowed. */
void servers_free(struct servers *servers);

static inline size_t servers_relay(const struct servers *servers)
{
    return servers->count - 1;
}

void server_account_add(struct server_account *account, enum transport transport,
                        struct server_usage usage);

/* Behind a CDN: notes what the origin itself sent between two times. */
void server_account_add_origin(struct server_account *account, enum transport transport,
                               double bytes, int64_t from_ns, int64_t to_ns);

/* Has their bytes metered from now on, in the periods of about five minutes that fill a timeline.
 */
void servers_meter_periods(struct servers *servers, int64_t duration_s);
/*
 * Before any load: has each class's metered as if its members started evenly over so long. The
 * kinds of a mix share the meters, so the shortest time that is asked for holds.
 */
void servers_spread_load(struct servers *servers, int64_t spread_ns);
/* For each measure, the highest mean that any server had over a minute. */
struct load servers_peak(const struct servers *servers);
