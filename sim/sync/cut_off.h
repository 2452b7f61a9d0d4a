/* What a client has, and what is still to come, when a sync is cut off partway. */
#pragma once

#include "sim/sync/sync.h"

/* A moment in a sync, or in what was left of it after an earlier cut. The trace lists objects. */
struct sync_moment {
    const struct trace *trace;
    const struct pace *pace;
    int64_t ns;
};

/* Gives a reference to the cache that one scope leaves: its old one, and what it could commit. */
bool cut_off_cache(const struct published *published, struct sync *sync, size_t scope,
                   struct sync_moment moment, struct cache **cache, struct error *err);
/* How many of a scope's requests have not been sent. */
uint64_t cut_off_unsent(size_t scope, struct sync_moment moment);
/* What has yet to come, for all but the scopes that `is_over` marks. The caller frees the trace. */
struct trace cut_off_rest(struct sync_moment moment, const bool *is_over);
