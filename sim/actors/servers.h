/*
 * The servers that relying parties share: one for each host, of which the first is also the relay.
 */
#pragma once

#include "netem/model/flow.h"

struct servers {
    struct engine *engine;
    size_t count;
    struct server items[];
};

/* Each has these limits, of which INFINITY is none. It borrows the engine. NULL on failure. */
struct servers *servers_new(struct engine *engine, size_t count, double rate_bps,
                            double rsync_slots, struct error *err);
/* After every flow is closed. NULL is allowed. */
void servers_free(struct servers *servers);

/* For each measure, the highest mean that any server had over a minute. */
struct load servers_peak(const struct servers *servers);
