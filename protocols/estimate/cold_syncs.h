/*
 * Estimates of syncs from an empty cache, which take the time of all files. Those of large sources
 * serve again until 1% of the objects, or of their bytes, have changed.
 */
#pragma once

#include "corpus/history/journal.h"
#include "protocols/common/sync_result.h"
#include "protocols/common/trace.h"
#include "protocols/http/client.h"

struct cold_sync {
    size_t first_source;
    size_t source_count;
    struct client_rules rules;
    struct journal_stamp stamp;
    struct trace trace;
    struct sync_result result;
};

/* `{0}` is none. */
struct cold_syncs {
    ARRAY_MEMBERS(struct cold_sync);
};

/* One that is still good for the sources, rules and trace options of `wanted`; or NULL. */
const struct cold_sync *cold_syncs_find(const struct cold_syncs *syncs,
                                        const struct journals *journals,
                                        const struct cold_sync *wanted);
/* Keeps a copy, if its sources are large. */
void cold_syncs_keep(struct cold_syncs *syncs, const struct journals *journals,
                     const struct cold_sync *made);
void cold_syncs_free(struct cold_syncs *syncs);
