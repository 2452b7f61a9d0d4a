#include "sim/pollers/load/errand.h"

/*
 * A cache from the warm-up has no ETag or date of this server's. Once the server has found one up
 * to date, the others of that kind ask as they would have, had it served them all along.
 */
struct learnt_cache {
    const struct client_kind *client;
    struct cache *modelled;
    struct cache *real;
};

static bool is_modelled(const struct cache *cache)
{
    return store_files(cache_store(cache)).count > 0;
}

static struct cache *cache_of(const struct errand *errand)
{
    struct cache *cache = errand->sync->scopes->from.cache;
    for (size_t i = 0; i < errand->pool->learnt.count; i++) {
        const struct learnt_cache *learnt = &errand->pool->learnt.items[i];
        if (learnt->client == errand->client && cache_store(learnt->modelled) == cache_store(cache))
            return learnt->real;
    }
    return cache;
}

static void prepare(struct errand *errand)
{
    const struct published *published = errand->pool->published;
    const struct protocol *protocol = published->setup.protocol;
    const struct cache *cache = cache_of(errand);
    protocol->add_url(&errand->url, published->setup.corpus,
                      published_location(published, errand->sync->scopes->from.index));
    errand->http = protocol->sync_new(&(struct sync_setup){.url = buf_text(&errand->url),
                                                           .store = cache_store(cache),
                                                           .rules = errand->sync->rules,
                                                           .keeps_no_objects = true,
                                                           .lacks_conditions = is_modelled(cache)});
}

static void run(struct errand *errand)
{
    struct ledger *ledger = &errand->sync->result.ledger;
    struct fetch_result result = {0};
    struct fetch_setup setup =
        load_target_fetch_setup(errand->pool->target, errand->sync->trace.options);
    setup.user_agent = errand->client->profile.user_agent.text;
    setup.source_address = errand->address[0] != '\0' ? errand->address : NULL;
    setup.patience = errand->patience;
    if (!fetch_http(&setup, (struct sync_set){&errand->http, 1}, ledger, &result, &errand->reason))
        return;
    /* A socket does not show how much of the rest is TLS. */
    ledger->down.http =
        result.wire.received_bytes - MIN_OF(ledger->down.payload, result.wire.received_bytes);
    if (result.wire.sent_bytes == 0)
        ledger->requests = 0; /* none reached the server */
    errand->refusals = result.refusals;
    errand->own_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!errand->http->failed)
        errand->end = ERRAND_SERVED;
    else if (errand->http->oversized_url != NULL)
        errand->end = ERRAND_PAST_CAP;
    else if (result.refusals > 0)
        errand->end = ERRAND_REFUSED;
    else
        errand->end = result.has_timed_out ? ERRAND_TIMED_OUT : ERRAND_FAILED;
}

static void finish(struct errand *errand)
{
    struct sync *sync = errand->sync;
    struct sync_scope *scope = sync->scopes;
    struct store *store = NULL;
    if (errand->end == ERRAND_NOT_RUN)
        http_sync_fail(errand->http, &errand->reason);
    sync->result.detours.snapshot_fallbacks = errand->http->snapshot_cause != CAUSE_NONE;
    if (!http_sync_finish(errand->http, &store, &errand->reason))
        return;
    cache_release(scope->after);
    scope->after = cache_new(store, published_position(errand->pool->published));
    if (sync->result.ledger.requests == 1 && is_modelled(cache_of(errand)))
        ARRAY_PUSH(&errand->pool->learnt,
                   ((struct learnt_cache){errand->client, cache_share(scope->from.cache),
                                          cache_share(scope->after)}));
}

static void free_pool(struct errand_pool *pool)
{
    for (size_t i = 0; i < pool->learnt.count; i++) {
        cache_release(pool->learnt.items[i].modelled);
        cache_release(pool->learnt.items[i].real);
    }
    ARRAY_FREE(&pool->learnt);
}

const struct errand_ops *rrdp_errand_ops(void)
{
    static const struct errand_ops ops = {prepare, run, finish, free_pool};
    return &ops;
}
