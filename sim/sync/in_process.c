#include "sim/sync/in_process.h"

#include "base/parallel.h"
#include "corpus/catalogue/uri.h"
#include "sim/sync/in_process_rsync.h"
#include "sim/sync/verify.h"

struct watch {
    const struct vault *vault;
    const struct origin *origin;
    struct sync_result *result;
};

static bool put_watched(void *context, const struct digest *hash, struct span bytes,
                        struct error *err)
{
    const struct watch *watch = context;
    const struct file *file = corpus_find(watch->origin->corpus, hash);
    const struct file *current =
        file != NULL ? file_set_find(listing_files(&watch->origin->listing), file->uri) : NULL;
    if (current == NULL || !digest_equal(&current->hash, hash))
        watch->result->detours.obsolete_bytes += bytes.len;
    return watch->vault->put(watch->vault->context, hash, bytes, err);
}

static bool get_watched(void *context, const struct digest *hash, struct buf *out,
                        struct error *err)
{
    const struct vault *vault = ((const struct watch *)context)->vault;
    return vault->get(vault->context, hash, out, err);
}

static struct http_sync *begin_sync(const struct store_set *stores, const struct origin *origin,
                                    const struct vault *vault, size_t index, struct arena *urls)
{
    const char *second_host = origin->site.injector.spared_host;
    SCOPED(buf_free) struct buf url = {0};
    stores->protocol->add_url(
        &url, origin->corpus,
        &protocol_sources(stores->protocol, origin->corpus)->items[stores->first + index]);
    const struct sync_setup setup = {
        .url = arena_text(urls, buf_span(&url)),
        .store = stores->items[index],
        .vault = vault,
        .now_s = origin->site.now_s,
        .absent_is_empty = true,
        .rules = stores->rules,
        .second_origin =
            second_host != NULL ? arena_printf(urls, "https://%s", second_host) : NULL};
    return stores->protocol->sync_new(&setup);
}

/* The client stops reading at its limit, so only the server knows the size. */
static bool weigh_oversized(struct origin *origin, const char *url, struct sync_result *result,
                            struct error *err)
{
    struct uri uri;
    struct resource resource = {0};
    bool ok = true;
    if (uri_split(span_of_text(url), &uri))
        ok = site_find(&origin->site, url + uri.origin.len, &resource, err);
    result->detours.oversized_bytes = resource.size;
    stream_close(resource.body);
    return ok;
}

/* One source's sync, and the cache that it leaves. */
struct source_sync {
    struct http_sync *sync; /* NULL if the source is not synced, and once it is finished */
    bool was_synced;
    bool succeeded;
    struct store *store;
    struct error reason;
};

static bool finish_source(void *sources, size_t index, struct error *err)
{
    (void)err;
    struct source_sync *source = (struct source_sync *)sources + index;
    source->was_synced = source->sync != NULL;
    if (source->was_synced)
        source->succeeded = http_sync_finish(source->sync, &source->store, &source->reason);
    source->sync = NULL;
    return true;
}

/* Each source has a cache of its own to put together, so a large sync does that side by side. */
static void finish_sources(struct source_sync *sources, struct store_set *stores,
                           const struct origin *origin, struct sync_result *result)
{
    (void)parallel_for(stores->count, sync_threads(origin, result), finish_source, sources,
                       &(struct error){0});
    for (size_t i = 0; i < stores->count; i++) {
        if (sources[i].succeeded) {
            store_set_replace(stores, i, sources[i].store);
            stores->endings[i] = SYNC_SUCCEEDED;
        } else if (sources[i].was_synced) {
            sync_fail(result, &sources[i].reason);
            result->outcome.gave_up = true;
            stores->endings[i] = SYNC_GAVE_UP;
        }
    }
}

static bool note_detours(struct origin *origin, size_t source, const struct http_sync *sync,
                         struct sync_result *result, struct error *err)
{
    result->detours.asked_second_relay |= sync->asked_second_relay;
    result->detours.refused_object |= sync->refused_object;
    if (sync->snapshot_cause != CAUSE_NONE) {
        struct publisher *publisher = origin->site.publishers[0];
        result->detours.snapshot_fallbacks++;
        result->detours.snapshot_cause =
            sync->snapshot_cause == CAUSE_DELTAS_UNLISTED && publisher->why_unlisted != NULL
                ? publisher->why_unlisted(publisher, source)
                : sync->snapshot_cause;
    }
    return sync->oversized_url == NULL || weigh_oversized(origin, sync->oversized_url, result, err);
}

/* Lets each host's sync wait for that of the host which certifies it. */
static void chain_to_parents(struct source_sync *by_store, const struct store_set *stores,
                             const uint32_t *parents)
{
    for (size_t i = 0; i < stores->count; i++) {
        const size_t parent = parents[stores->first + i] - stores->first;
        if (by_store[i].sync != NULL && parent < stores->count)
            by_store[i].sync->after = by_store[parent].sync;
    }
}

bool sync_over_http(struct store_set *stores, struct origin *origin,
                    struct http_transport transport, struct sync_result *result, struct error *err)
{
    SCOPED(arena_free) struct arena urls = {0};
    struct source_sync *by_store = arena_alloc(&urls, stores->count + 1, sizeof *by_store);
    SCOPED_MEMORY ARRAY(struct http_sync *) syncs = {0};
    const struct vault watched = {put_watched, get_watched,
                                  &(struct watch){&stores->vault, origin, result}};
    const struct vault *vault = stores->counts_obsolete ? &watched : &stores->vault;
    for (size_t i = 0; i < stores->count; i++) {
        if (!store_set_wants(stores, origin, i))
            continue;
        by_store[i].sync = begin_sync(stores, origin, vault, i, &urls);
        ARRAY_PUSH(&syncs, by_store[i].sync);
    }
    if (transport.serves_all_at_once && origin->parents != NULL)
        chain_to_parents(by_store, stores, origin->parents);
    origin->site.injector.strikes = 0;
    bool ok = transport.run(transport.context, (struct sync_set){syncs.items, syncs.count},
                            &result->ledger, err);
    result->detours.faults += origin->site.injector.strikes;
    for (size_t i = 0; i < stores->count; i++) {
        struct http_sync *sync = by_store[i].sync;
        if (sync == NULL)
            continue;
        if (ok)
            ok = note_detours(origin, stores->first + i, sync, result, err);
        if (!ok)
            http_sync_fail(sync, err);
    }
    finish_sources(by_store, stores, origin, result);
    return ok;
}

struct simulation {
    struct site *site;
    struct trace *trace;
};

static bool run_simulated(void *context, struct sync_set syncs, struct ledger *ledger,
                          struct error *err)
{
    const struct simulation *simulation = context;
    return simulate_http(simulation->site, syncs, ledger, simulation->trace, err);
}

bool sync_in_process(struct store_set *stores, struct origin *origin, struct trace *trace,
                     struct sync_result *result, struct error *err)
{
    const struct http_transport transport = {run_simulated,
                                             &(struct simulation){&origin->site, trace},
                                             stores->protocol->covers == COVERS_ALL_HOSTS};
    SCOPED(store_set_free) struct store_set before = store_set_clone(stores);
    const bool has_run = protocol_is_http(stores->protocol)
                             ? sync_over_http(stores, origin, transport, result, err)
                             : sync_rsync_in_process(stores, origin, trace, result, err);
    return has_run && verify_sync(&before, stores, origin, result, err);
}
