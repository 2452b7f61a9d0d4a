/* The back end that works a sync out from the sizes of objects. It has no cache to verify. */
#include "corpus/history/discovery.h"
#include "netem/model/estimated_sync.h"
#include "sim/sync/sync.h"

static bool run_estimator(const struct sync_backend *backend, struct published *published,
                          const struct sync_request *request, struct sync *sync, struct error *err)
{
    (void)backend;
    const size_t first = request->sources[0].index;
    const size_t count = request->sources[sync->scope_count - 1].index + 1 - first;
    SCOPED_MEMORY struct cache_position *positions = xcalloc(count, sizeof *positions);
    for (size_t i = 0; i < count; i++)
        positions[i].is_left_out = true;
    for (size_t i = 0; i < sync->scope_count; i++)
        positions[request->sources[i].index - first] = cache_position(request->sources[i].cache);
    const struct estimate_request estimate = {.first_source = first,
                                              .source_count = count,
                                              .from = positions,
                                              .rules = &sync->rules,
                                              .now_s = published->now_s};
    if (!estimate_sync(published->estimator, &estimate, &sync->trace, &sync->result, err))
        return false;
    for (struct sync_scope *scope = sync->scopes; scope < sync->scopes + sync->scope_count;
         scope++) {
        if (sync->result.outcome.gave_up) {
            scope->ending = SYNC_GAVE_UP;
            continue;
        }
        const struct file *ignored = sync->result.detours.ignored_manifest;
        if (ignored != NULL &&
            location_of(&published->setup.corpus->hosts, ignored->uri) == scope->from.index)
            scope->ending = SYNC_FELL_SHORT;
        struct cache_position position = published_position(published);
        position.holds_delta = sync->result.holds_delta;
        cache_release(scope->after);
        scope->after = cache_new(NULL, position);
    }
    return true;
}

struct sync_backend sizes_backend(void)
{
    return (struct sync_backend){.run = run_estimator};
}
