#include "sim/sync/cut_off.h"

static bool list_whole_files(struct sync_moment moment, struct file_list *arrived)
{
    const struct rsync_turns *turns = moment.trace->rsync_connections.items;
    double answer_bytes = 0;
    bool ok = true;
    for (size_t i = 0; i < moment.pace->steps.count; i++)
        answer_bytes += pace_step_bytes_at(&moment.pace->steps.items[i], moment.ns);
    for (size_t i = 0; ok && i < turns->arrivals.count &&
                       (double)turns->arrivals.items[i].answer_bytes <= answer_bytes;
         i++)
        ok = ARRAY_PUSH(arrived, turns->arrivals.items[i].file);
    return ok;
}

/* A manifest is whole once it has come, and so has everything that it made the client ask for. */
static bool list_whole_manifests(size_t scope, struct sync_moment moment, struct file_list *arrived)
{
    enum progress { ANSWERED, AWAITED, PART_OF_WHOLE_MANIFEST };
    const struct exchange *exchanges = moment.trace->exchanges.items;
    const size_t count = moment.trace->exchanges.count;
    uint8_t *by_id = calloc(count + 1, sizeof *by_id);
    bool ok = by_id != NULL;
    for (size_t id = count; ok && id > 0; id--) {
        if (exchanges[id - 1].scope == scope &&
            (by_id[id] == AWAITED || moment.pace->steps.items[id - 1].ended_ns > moment.ns))
            by_id[id] = by_id[exchanges[id - 1].prerequisite_id] = AWAITED;
    }
    for (size_t id = 1; ok && id <= count; id++) {
        const struct exchange *exchange = &exchanges[id - 1];
        if (exchange->scope != scope || exchange->object == NULL || by_id[id] == AWAITED ||
            (object_of(exchange->object)->manifest == NULL &&
             by_id[exchange->prerequisite_id] != PART_OF_WHOLE_MANIFEST))
            continue;
        by_id[id] = PART_OF_WHOLE_MANIFEST;
        ok = ARRAY_PUSH(arrived, exchange->object);
    }
    free(by_id);
    return ok;
}

/* Both sets in one, with `newer`'s file where they have the same URI. */
static bool merge_sets(struct file_set older, struct file_set newer, struct file_list *out)
{
    bool ok = true;
    for (size_t i = 0, j = 0; ok && (i < older.count || j < newer.count);) {
        const int order = i == older.count || j == newer.count
                              ? ORDER_OF(j < newer.count, i < older.count)
                              : strcmp(older.items[i]->uri, newer.items[j]->uri);
        const struct file *file = order < 0 ? older.items[i] : newer.items[j];
        i += order <= 0;
        j += order >= 0;
        ok = (out->count > 0 && out->items[out->count - 1] == file) || ARRAY_PUSH(out, file);
    }
    return ok;
}

/* NULL on failure. */
static struct cache *add_to_cache(const struct published *published, const struct sync_scope *scope,
                                  struct file_set arrived, struct error *err)
{
    struct cache_position position = cache_position(scope->from.cache);
    struct store *store = NULL;
    struct file_list kept = {0};
    const bool ok =
        published->setup.is_estimated
            ? merge_sets(position.kept, arrived, &kept) || fail_memory(err)
            : published->setup.protocol->keep(cache_store(scope->from.cache),
                                              cache_store(scope->after), arrived, &store, err);
    position.kept = file_list_view(&kept);
    struct cache *cache = ok ? cache_new(store, position, err) : NULL;
    ARRAY_FREE(&kept);
    return cache;
}

bool cut_off_cache(const struct published *published, struct sync *sync, size_t scope,
                   struct sync_moment moment, struct cache **cache, struct error *err)
{
    const enum commit_unit unit = published->setup.protocol->commits;
    struct sync_scope *own = &sync->scopes[scope];
    struct file_list listed = {0};
    struct file_list arrived = {0};
    bool ok = unit == COMMITS_FILE ? list_whole_files(moment, &listed)
                                   : unit != COMMITS_MANIFEST || own->ending != SYNC_SUCCEEDED ||
                                         list_whole_manifests(scope, moment, &listed);
    file_list_sort(&listed);
    ok = (ok && merge_sets((struct file_set){0}, file_list_view(&listed), &arrived)) ||
         fail_memory(err);
    ARRAY_FREE(&listed);
    const bool has_any = arrived.count > 0;
    if (ok && has_any &&
        !span_equal(
            span_of(arrived.items, arrived.count * sizeof *arrived.items),
            span_of(own->last_arrived.items, own->last_arrived.count * sizeof *arrived.items))) {
        cache_release(own->last_kept);
        ok = (own->last_kept = add_to_cache(published, own, file_list_view(&arrived), err)) != NULL;
        ARRAY_FREE(&own->last_arrived);
        own->last_arrived = arrived;
        arrived = (struct file_list){0};
    }
    ARRAY_FREE(&arrived);
    *cache = cache_share(has_any ? own->last_kept : own->from.cache);
    return ok;
}

uint64_t cut_off_unsent(size_t scope, struct sync_moment moment)
{
    uint64_t count = 0;
    for (size_t i = 0; i < moment.trace->exchanges.count; i++)
        count += moment.trace->exchanges.items[i].scope == scope &&
                 moment.pace->steps.items[i].asked_ns > moment.ns;
    return count;
}

bool cut_off_rest(struct sync_moment moment, const bool *is_over, struct trace *rest,
                  struct error *err)
{
    const struct trace *trace = moment.trace;
    *rest = (struct trace){
        .options = trace->options, .lists_objects = true, .origin_count = trace->origin_count};
    for (size_t i = 0; i < trace->exchanges.count; i++) {
        const struct pace_step *step = &moment.pace->steps.items[i];
        struct exchange exchange = trace->exchanges.items[i];
        exchange.down_bytes -= (uint64_t)pace_step_bytes_at(step, moment.ns);
        if (is_over[exchange.scope] || step->ended_ns <= moment.ns)
            exchange.up_bytes = exchange.down_bytes = 0;
        if (!ARRAY_PUSH(&rest->exchanges, exchange))
            return fail_memory(err);
    }
    return true;
}
