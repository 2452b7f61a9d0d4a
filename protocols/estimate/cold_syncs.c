#include "protocols/estimate/cold_syncs.h"

enum { LEAST_OBJECTS = 10000 };
#define MOST_DRIFT 0.01

/* The index of the one with the same sources and kind of client; the count if there is none. */
static size_t index_of(const struct cold_syncs *syncs, const struct cold_sync *wanted)
{
    for (size_t i = 0; i < syncs->count; i++) {
        const struct cold_sync *known = &syncs->items[i];
        if (known->first_source == wanted->first_source &&
            known->source_count == wanted->source_count &&
            known->rules.rsync_filters == wanted->rules.rsync_filters &&
            known->trace.lists_objects == wanted->trace.lists_objects &&
            transfer_options_equal(&known->trace.options, &wanted->trace.options))
            return i;
    }
    return syncs->count;
}

const struct cold_sync *cold_syncs_find(const struct cold_syncs *syncs,
                                        const struct journals *journals,
                                        const struct cold_sync *wanted)
{
    const size_t at = index_of(syncs, wanted);
    if (at == syncs->count)
        return NULL;
    const struct journal_stamp now =
        journals_stamp(journals, wanted->first_source, wanted->source_count);
    return journal_has_drifted(syncs->items[at].stamp, now, MOST_DRIFT) ? NULL : &syncs->items[at];
}

void cold_syncs_keep(struct cold_syncs *syncs, const struct journals *journals,
                     const struct cold_sync *made)
{
    if (made->result.contents.needed.objects < LEAST_OBJECTS)
        return;
    const size_t at = index_of(syncs, made);
    if (at == syncs->count)
        ARRAY_PUSH(syncs, (struct cold_sync){0});
    struct cold_sync *kept = &syncs->items[at];
    trace_free(&kept->trace);
    *kept = *made;
    trace_copy(&kept->trace, &made->trace);
    kept->stamp = journals_stamp(journals, made->first_source, made->source_count);
}

void cold_syncs_free(struct cold_syncs *syncs)
{
    for (size_t i = 0; i < syncs->count; i++)
        trace_free(&syncs->items[i].trace);
    ARRAY_FREE(syncs);
}
