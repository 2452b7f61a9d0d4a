#include "sim/sync/memo.h"

#include "base/parallel.h"
#include "sim/sync/rsync_by_point.h"
#include "sim/sync/store_codec.h"

/* Syncs by their requests, for as long as `stamp` stays the same. It holds a reference to each. */
struct sync_table {
    uint64_t stamp;
    struct map by_request;
    ARRAY(struct sync *) syncs;
    ARRAY(void *) keys;
};

struct source_memo {
    struct sync_table table; /* for a relay, the first source's holds the syncs of all */
    uint64_t version;
    ARRAY(struct cache *) current; /* all different, and all in sync with that version */
    struct cache *of_repository;   /* the last that a module's cache was taken from */
    struct cache *of_module;
    uint64_t publication_points; /* 0 until they are counted */
};

struct sync_memo {
    struct published *published;
    struct sync_table faulty; /* where a fault strikes depends on the time */
    struct buf key;
    struct source_memo sources[];
};

static void empty_table(struct sync_table *table)
{
    for (size_t i = 0; i < table->syncs.count; i++) {
        sync_release(table->syncs.items[i]);
        free(table->keys.items[i]);
    }
    ARRAY_FREE(&table->syncs);
    ARRAY_FREE(&table->keys);
    map_free(&table->by_request);
}

static void forget_caches(struct source_memo *source)
{
    for (; source->current.count > 0; source->current.count--)
        cache_release(source->current.items[source->current.count - 1]);
}

struct sync_memo *sync_memo_new(struct published *published)
{
    struct sync_memo *memo =
        xcalloc(1, sizeof *memo + published->source_count * sizeof *memo->sources);
    memo->published = published;
    return memo;
}

void sync_memo_free(struct sync_memo *memo)
{
    if (memo == NULL)
        return;
    for (size_t i = 0; i < memo->published->source_count; i++) {
        struct source_memo *source = &memo->sources[i];
        empty_table(&source->table);
        forget_caches(source);
        ARRAY_FREE(&source->current);
        cache_release(source->of_repository);
        cache_release(source->of_module);
    }
    empty_table(&memo->faulty);
    buf_free(&memo->key);
    free(memo);
}

/* Puts in place of a cache that is in sync the first such one that has the same notes. */
static void share_if_alike(struct sync_memo *memo, size_t index, struct cache **cache)
{
    struct source_memo *source = &memo->sources[index];
    if (source->version != memo->published->sources[index].version)
        forget_caches(source);
    source->version = memo->published->sources[index].version;
    for (size_t i = 0; i < source->current.count; i++) {
        const struct cache *other = source->current.items[i];
        if (span_equal(store_notes(other->store), store_notes((*cache)->store)) &&
            other->position.holds_delta == (*cache)->position.holds_delta) {
            cache_replace(cache, source->current.items[i]);
            return;
        }
    }
    ARRAY_PUSH(&source->current, *cache);
    cache_share(*cache)->version = source->version;
}

/* Finds the request's table, and leaves its key in the memo. */
static struct sync_table *table_for(struct sync_memo *memo, const struct sync_request *request)
{
    const struct published *published = memo->published;
    const bool is_relay = published->setup.protocol->covers == COVERS_ALL_HOSTS;
    const size_t source = is_relay ? 0 : request->sources[0].index;
    struct sync_table *table = &memo->sources[source].table;
    uint64_t stamp = is_relay ? published->version : published->sources[source].version;
    if (request->fault.kind != FAULT_NONE) {
        table = &memo->faulty;
        stamp = (uint64_t)published->now_s + published->version;
    }
    if (table->stamp != stamp)
        empty_table(table);
    table->stamp = stamp;
    const uint64_t head[] = {request->client->index, request->fault.attempt,
                             request->own_snapshot_cause};
    buf_clear(&memo->key);
    buf_add(&memo->key, span_of(head, sizeof head));
    buf_add(&memo->key,
            span_of(request->sources, request->source_count * sizeof *request->sources));
    return table;
}

/* Files a sync that has just run, and takes a reference to it. */
static void remember(struct sync_memo *memo, const struct sync_request *request, struct sync *sync)
{
    split_rsync_by_point(memo->published, request->client,
                         &memo->sources[request->sources[0].index].publication_points, sync);
    for (struct sync_scope *scope = sync->scopes; scope < sync->scopes + sync->scope_count;
         scope++) {
        struct cache *before = scope->from.cache;
        if (scope->ending != SYNC_SUCCEEDED || request->fault.kind != FAULT_NONE)
            continue;
        if (before != NULL &&
            before->version == memo->published->sources[scope->from.index].version)
            cache_replace(&scope->after, before);
        else
            share_if_alike(memo, scope->from.index, &scope->after);
    }
    struct sync_table *table = table_for(memo, request);
    void *key = xmalloc(memo->key.len);
    memcpy(key, memo->key.data, memo->key.len);
    ARRAY_PUSH(&table->keys, key);
    ARRAY_PUSH(&table->syncs, sync);
    map_put(&table->by_request, span_of(key, memo->key.len), sync_share(sync));
}

static struct sync *find(struct sync_memo *memo, const struct sync_request *request)
{
    const struct sync_table *table = table_for(memo, request);
    return map_get(&table->by_request, buf_span(&memo->key));
}

static struct sync *find_or_run(struct sync_memo *memo, const struct sync_backend *backend,
                                const struct sync_request *request, struct error *err)
{
    struct sync *sync = backend->is_real ? NULL : find(memo, request);
    if (sync != NULL)
        return sync_share(sync);
    sync = sync_new(memo->published->setup.protocol, request);
    if (!backend->run(backend, memo->published, request, sync, err)) {
        sync_release(sync);
        return NULL;
    }
    if (!backend->is_real)
        remember(memo, request, sync);
    return sync;
}

/*
 * A sync that a fault spares is the faultless one, to the byte. A client that overcomes a fault
 * goes on from the faultless one's cache, and so meets that fault only once.
 */
static struct sync *run_with_fault(struct sync_memo *memo, const struct sync_backend *backend,
                                   const struct sync_request *request, struct error *err)
{
    struct sync_request spared = *request;
    spared.fault = (struct fault){0};
    struct sync *faulty = find_or_run(memo, backend, request, err);
    struct sync *sound = faulty != NULL ? find_or_run(memo, backend, &spared, err) : NULL;
    if (sound == NULL || faulty->result.detours.faults == 0) {
        sync_release(faulty);
        return sound;
    }
    for (size_t i = 0; i < faulty->scope_count; i++) {
        if (faulty->scopes[i].ending == SYNC_SUCCEEDED && sound->scopes[i].ending == SYNC_SUCCEEDED)
            cache_replace(&faulty->scopes[i].after, sound->scopes[i].after);
    }
    sync_release(sound);
    return faulty;
}

static void find_pace(const struct published *published, struct sync *sync, const struct link *link)
{
    if (link != NULL && link_equal(link, &sync->paced_link))
        return;
    pace_free(&sync->pace);
    sync->paced_link = link != NULL ? *link : (struct link){0};
    /* A timeline's many syncs average out a lossy link's luck among themselves. */
    const struct time_model_setup setup = {
        .link = link,
        .seed = published->setup.corpus->seed,
        .draws = published->setup.is_timeline ? 1 : TIME_MODEL_DRAWS,
        .down_bytes = traffic_wire_bytes(&sync->result.ledger.down)};
    if (link != NULL)
        sync->pace = time_model_run(&sync->trace, &setup);
}

struct sync *sync_memo_get(struct sync_memo *memo, const struct sync_backend *backend,
                           const struct sync_request *request, struct error *err)
{
    if (backend->is_real)
        return find_or_run(memo, backend, request, err);
    struct sync *sync = request->fault.kind != FAULT_NONE
                            ? run_with_fault(memo, backend, request, err)
                            : find_or_run(memo, backend, request, err);
    if (sync != NULL)
        find_pace(memo->published, sync, request->link);
    return sync;
}

struct prepared {
    struct sync_request request;
    size_t files;
    struct sync *sync;
};

struct preparation {
    ARRAY_MEMBERS(struct prepared);
    const struct sync_backend *backend;
    struct published *published;
};

/* So that no thread is left alone with a large one at the end. */
static int compare_largest_first(const void *left, const void *right)
{
    const struct prepared *a = left;
    const struct prepared *b = right;
    return a->files != b->files ? ORDER_OF(b->files, a->files)
                                : ORDER_OF(a->request.sources, b->request.sources);
}

static bool run_prepared(void *context, size_t index, struct error *err)
{
    const struct preparation *preparation = context;
    const struct prepared *prepared = &preparation->items[index];
    const struct sync_backend *backend = preparation->backend;
    return backend->run(backend, preparation->published, &prepared->request, prepared->sync, err);
}

bool sync_memo_prepare(struct sync_memo *memo, const struct sync_backend *backend,
                       const struct sync_request *request, struct error *err)
{
    const struct published_setup *setup = &memo->published->setup;
    const struct locations *sources = protocol_sources(setup->protocol, setup->corpus);
    SCOPED_MEMORY struct preparation all = {.backend = backend, .published = memo->published};
    for (size_t i = 0; i < request->source_count; i++) {
        struct prepared one = {.request = {.client = request->client,
                                           .sources = &request->sources[i],
                                           .source_count = 1}};
        if (location_is_rsync_only(&sources->items[request->sources[i].index]) ||
            find(memo, &one.request) != NULL)
            continue;
        const struct span prefix = span_of_text(sources->items[request->sources[i].index].prefix);
        if (!setup->is_estimated)
            one.files =
                file_set_under(listing_files(&memo->published->origin.listing), prefix).count;
        one.sync = sync_new(setup->protocol, &one.request);
        ARRAY_PUSH(&all, one);
    }
    ARRAY_SORT(&all, compare_largest_first);
    const bool ok = parallel_for(all.count, setup->is_estimated ? 1 : setup->corpus->threads,
                                 run_prepared, &all, err);
    for (size_t i = 0; i < all.count; i++) {
        if (ok)
            remember(memo, &all.items[i].request, all.items[i].sync);
        sync_release(all.items[i].sync);
    }
    return ok;
}

struct cache *sync_memo_current_cache(struct sync_memo *memo, size_t source,
                                      const struct cache *synced)
{
    struct cache_position position = published_position(memo->published);
    position.holds_delta = cache_position(synced).holds_delta;
    struct cache *cache = cache_new(store_share(cache_store(synced)), position);
    share_if_alike(memo, source, &cache);
    return cache;
}

struct cache *sync_memo_module_cache(struct sync_memo *memo, size_t module,
                                     const struct location *repository, struct cache *held,
                                     const struct step *step, struct error *err)
{
    const struct published_setup *setup = &memo->published->setup;
    struct source_memo *source = &memo->sources[module];
    if (source->of_repository == held && source->of_module != NULL)
        return cache_share(source->of_module);
    SCOPED(listing_free) struct listing listing = listing_of(&setup->corpus->modules.items[module]);
    struct file_set files = file_set_under(store_files(held->store), span_of_text(listing.prefix));
    /* Its store lacks the rest of the module, which is taken to be as fresh. */
    if (!setup->is_estimated && repository->repository != SOLE_REPOSITORY) {
        listing_seek(&listing, step_at_depth(step, held->position.depth));
        files = listing_files(&listing);
    }
    struct store *store = NULL;
    if (!setup->is_estimated && !store_with_mtimes(setup->corpus, files, &store, err))
        return NULL;
    cache_replace(&source->of_repository, held);
    cache_release(source->of_module);
    source->of_module = cache_new(store, held->position);
    return cache_share(source->of_module);
}
