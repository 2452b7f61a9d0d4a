#include "sim/sync/cut_off.h"

static void list_whole_files(struct sync_moment moment, struct file_list *arrived)
{
    const struct rsync_turns *turns = moment.trace->rsync_connections.items;
    double answer_bytes = 0;
    for (size_t i = 0; i < moment.pace->steps.count; i++)
        answer_bytes += pace_step_bytes_at(&moment.pace->steps.items[i], moment.ns);
    for (size_t i = 0;
         i < turns->arrivals.count && (double)turns->arrivals.items[i].answer_bytes <= answer_bytes;
         i++)
        ARRAY_PUSH(arrived, turns->arrivals.items[i].file);
}

/* A manifest is whole once it has come, and so has everything that it made the client ask for. */
static void list_whole_manifests(size_t scope, struct sync_moment moment, struct file_list *arrived)
{
    enum progress { ANSWERED, AWAITED, PART_OF_WHOLE_MANIFEST };
    const struct exchange *exchanges = moment.trace->exchanges.items;
    const size_t count = moment.trace->exchanges.count;
    SCOPED_MEMORY uint8_t *by_id = xcalloc(count + 1, sizeof *by_id);
    for (size_t id = count; id > 0; id--) {
        if (exchanges[id - 1].scope == scope &&
            (by_id[id] == AWAITED || moment.pace->steps.items[id - 1].ended_ns > moment.ns))
            by_id[id] = by_id[exchanges[id - 1].prerequisite_id] = AWAITED;
    }
    for (size_t id = 1; id <= count; id++) {
        const struct exchange *exchange = &exchanges[id - 1];
        const struct file *object = moment.trace->objects.items[id - 1];
        if (exchange->scope != scope || object == NULL || by_id[id] == AWAITED ||
            (object_of(object)->manifest == NULL &&
             by_id[exchange->prerequisite_id] != PART_OF_WHOLE_MANIFEST))
            continue;
        by_id[id] = PART_OF_WHOLE_MANIFEST;
        ARRAY_PUSH(arrived, object);
    }
}

/* Both sets in one, with `newer`'s file where they have the same URI. */
static struct file_list merge_sets(struct file_set older, struct file_set newer)
{
    struct file_list merged = {0};
    for (size_t i = 0, j = 0; i < older.count || j < newer.count;) {
        const int order = i == older.count || j == newer.count
                              ? ORDER_OF(j < newer.count, i < older.count)
                              : strcmp(older.items[i]->uri, newer.items[j]->uri);
        const struct file *file = order < 0 ? older.items[i] : newer.items[j];
        i += order <= 0;
        j += order >= 0;
        if (merged.count == 0 || merged.items[merged.count - 1] != file)
            ARRAY_PUSH(&merged, file);
    }
    return merged;
}

/* NULL on failure. */
static struct cache *add_to_cache(const struct published *published, const struct sync_scope *scope,
                                  struct file_set arrived, struct error *err)
{
    struct cache_position position = cache_position(scope->from.cache);
    struct store *store = NULL;
    SCOPED_MEMORY struct file_list kept = {0};
    if (published->setup.is_estimated)
        kept = merge_sets(position.kept, arrived);
    else if (!published->setup.protocol->keep(cache_store(scope->from.cache),
                                              cache_store(scope->after), arrived, &store, err))
        return NULL;
    position.kept = file_list_view(&kept);
    return cache_new(store, position);
}

/* The objects of a scope that can be committed, by URI and each once. */
static struct file_list list_arrived(enum commit_unit unit, const struct sync *sync, size_t scope,
                                     struct sync_moment moment)
{
    SCOPED_MEMORY struct file_list listed = {0};
    if (unit == COMMITS_FILE)
        list_whole_files(moment, &listed);
    else if (unit == COMMITS_MANIFEST && sync->scopes[scope].ending == SYNC_SUCCEEDED)
        list_whole_manifests(scope, moment, &listed);
    file_list_sort(&listed);
    return merge_sets((struct file_set){0}, file_list_view(&listed));
}

static struct span addresses_in(const struct file_list *files)
{
    return span_of(files->items, files->count * sizeof *files->items);
}

bool cut_off_cache(const struct published *published, struct sync *sync, size_t scope,
                   struct sync_moment moment, struct cache **cache, struct error *err)
{
    struct sync_scope *own = &sync->scopes[scope];
    struct file_list arrived =
        list_arrived(published->setup.protocol->commits, sync, scope, moment);
    if (arrived.count == 0) {
        *cache = cache_share(own->from.cache);
        return true;
    }
    if (!span_equal(addresses_in(&arrived), addresses_in(&own->last_arrived))) {
        cache_release(own->last_kept);
        own->last_kept = add_to_cache(published, own, file_list_view(&arrived), err);
    }
    ARRAY_FREE(&own->last_arrived);
    own->last_arrived = arrived;
    *cache = cache_share(own->last_kept);
    return *cache != NULL;
}

uint64_t cut_off_unsent(size_t scope, struct sync_moment moment)
{
    uint64_t count = 0;
    for (size_t i = 0; i < moment.trace->exchanges.count; i++)
        count += moment.trace->exchanges.items[i].scope == scope &&
                 moment.pace->steps.items[i].asked_ns > moment.ns;
    return count;
}

struct trace cut_off_rest(struct sync_moment moment, const bool *is_over)
{
    const struct trace *trace = moment.trace;
    struct trace rest = {.options = trace->options, .lists_objects = true};
    for (size_t i = 0; i < trace->exchanges.count; i++) {
        const struct pace_step *step = &moment.pace->steps.items[i];
        struct exchange exchange = trace->exchanges.items[i];
        exchange.down_bytes -= (uint64_t)pace_step_bytes_at(step, moment.ns);
        if (is_over[exchange.scope] || step->ended_ns <= moment.ns)
            exchange.down_bytes = exchange.up_bytes = 0;
        ARRAY_PUSH(&rest.exchanges, exchange);
        ARRAY_PUSH(&rest.objects, trace->objects.items[i]);
    }
    return rest;
}
