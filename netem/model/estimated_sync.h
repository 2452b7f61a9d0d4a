/* One sync from sizes alone: an estimator's clients, over the simulated transport. */
#pragma once

#include "protocols/estimate/estimator.h"

struct estimate_request {
    /* One source for rsync and RRDP. For Erik, every host that is known so far, from the first. */
    size_t first_source;
    size_t source_count;
    const struct cache_position *from; /* one for each source */
    const struct client_rules *rules;
    int64_t now_s;
};

/*
 * Syncs with what the estimator last published. `trace` has its options and `lists_objects` set,
 * and the caller frees it whatever the outcome. `result` must start as `{0}`. As with real
 * bytes, a sync that fails is a result; false means that it could not be run.
 */
bool estimate_sync(struct estimator *estimator, const struct estimate_request *request,
                   struct trace *trace, struct sync_result *result, struct error *err);
