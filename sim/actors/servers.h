/* The servers that relying parties share: one for each host, and after those the Erik relay. */
#pragma once

#include "netem/model/flow.h"

/* What a server has sent and answered, over all of its clients. */
struct server_usage {
    double bytes;
    double requests;
};

struct servers {
    struct engine *engine;
    size_t count;
    struct server_usage *usage; /* of each */
    double *period_bytes;       /* what their meters borrow */
    struct flow_server items[];
};

/* Each has these limits, of which INFINITY is none. It borrows the engine. */
struct servers *servers_new(struct engine *engine, size_t host_count, double rate_bps,
                            double rsync_slots);
/* After every flow is closed. NULL is allowed. */
void servers_free(struct servers *servers);

static inline size_t servers_relay(const struct servers *servers)
{
    return servers->count - 1;
}

/* Has their bytes metered from now on, in the periods of about five minutes that fill a timeline.
 */
void servers_meter_periods(struct servers *servers, int64_t duration_s);
/* The 95th percentile, over those periods, of what `count` servers from `first` on sent together.
 */
double servers_p95_bps(const struct servers *servers, size_t first, size_t count);
/* For each measure, the highest mean that any server had over a minute. */
struct load servers_peak(const struct servers *servers);
