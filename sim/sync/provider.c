#include "sim/sync/provider.h"

#include "base/parallel.h"
#include "base/utc.h"
#include "corpus/discovery.h"
#include "netem/model/time_model.h"

static void leg_free(struct leg *leg)
{
    if (leg == NULL)
        return;
    trace_free(&leg->trace);
    replica_release(leg->after);
    free(leg);
}

static void forget_legs(struct provider *provider)
{
    for (; provider->legs.count > 0; provider->legs.count--)
        leg_free(provider->legs.items[provider->legs.count - 1]);
    map_free(&provider->legs_by_key);
    map_free(&provider->replicas_by_key);
    arena_free(&provider->keys);
}

static bool open_provider(struct provider *provider, struct error *err)
{
    struct corpus *corpus = provider->corpus;
    const struct locations *locations = protocol_sources(provider->protocol, corpus);
    provider->is_open = true;
    provider->step = corpus->baseline;
    provider->now_s = corpus->baseline->time_s;
    provider->source_count =
        (provider->protocol->covers == COVERS_ALL_HOSTS) ? 1 : locations->count;
    provider->parents = discovery_parents(corpus, locations);
    provider->cold_legs =
        calloc(MOST_CLIENT_KINDS * provider->source_count + 1, sizeof *provider->cold_legs);
    if (provider->parents == NULL || provider->cold_legs == NULL)
        return fail_memory(err);
    if (!provider->is_estimated) {
        if (!origin_open(&provider->origin, corpus, provider->protocol, provider->bodies, err) ||
            !origin_expect(&provider->origin, provider->protocol, provider->expected_fault, err))
            return false;
        provider->origin.host_parents =
            protocol_is_http(provider->protocol) ? provider->parents : NULL;
        struct publisher *publisher = provider->origin.site.publishers[0];
        if (publisher != NULL && publisher->retain != NULL)
            publisher->retain(publisher, &provider->retention);
    }
    const struct estimator_setup setup = {.corpus = corpus,
                                          .journals = &provider->journals,
                                          .parents = provider->parents,
                                          .retention = provider->retention};
    return !(provider->is_estimated || provider->is_long_lived) ||
           (journals_open(&provider->journals, corpus, locations, err) &&
            (provider->estimator = estimator_new(provider->protocol->estimator, &setup, err)) !=
                NULL &&
            estimator_publish(provider->estimator, provider->now_s, err));
}

bool provider_publish(struct provider *provider, const struct step *step, int64_t now_s,
                      struct error *err)
{
    if (!provider->is_open && !open_provider(provider, err))
        return false;
    if (step == provider->step && now_s == provider->now_s)
        return true;
    forget_legs(provider);
    provider->step = step;
    provider->now_s = now_s;
    struct estimator *estimator = provider->estimator;
    return (provider->is_estimated || origin_publish(&provider->origin, step, now_s, err)) &&
           (estimator == NULL || (journals_advance(&provider->journals, step,
                                                   protocol_is_http(provider->protocol), err) &&
                                  estimator_publish(estimator, now_s, err)));
}

void provider_restart(struct provider *provider)
{
    struct publisher *publisher = provider->origin.site.publishers[0];
    if (publisher != NULL && publisher->restart != NULL)
        publisher->restart(publisher);
    if (provider->estimator != NULL)
        estimator_restart(provider->estimator);
}

void provider_free(struct provider *provider)
{
    forget_legs(provider);
    ARRAY_FREE(&provider->legs);
    for (size_t i = 0;
         provider->cold_legs != NULL && i < MOST_CLIENT_KINDS * provider->source_count; i++)
        leg_free(provider->cold_legs[i]);
    free(provider->cold_legs);
    estimator_free(provider->estimator);
    journals_free(&provider->journals);
    origin_free(&provider->origin);
    free(provider->parents);
}

size_t provider_known(const struct provider *provider)
{
    return (provider->protocol->covers == COVERS_ALL_HOSTS)
               ? 1
               : locations_known(protocol_sources(provider->protocol, provider->corpus),
                                 provider->step);
}

uint32_t provider_server(const struct provider *provider, size_t source)
{
    const struct corpus *corpus = provider->corpus;
    return protocol_is_http(provider->protocol)
               ? (uint32_t)source
               : location_of(&corpus->hosts, corpus->modules.items[source].prefix);
}

/* The stores of one source, or for a relay of all, out of `whole`. */
static struct store_set slice_of(const struct provider *provider, size_t source,
                                 const struct store_set *whole)
{
    const size_t first = (provider->protocol->covers == COVERS_ALL_HOSTS) ? 0 : source;
    return (struct store_set){.protocol = provider->protocol,
                              .vault = vault_of_corpus(provider->corpus),
                              .items = whole != NULL ? whole->items + first : NULL,
                              .count = (provider->protocol->covers == COVERS_ALL_HOSTS)
                                           ? provider->corpus->hosts.count
                                           : 1,
                              .first = first};
}

static struct replica *replica_new(const struct provider *provider, struct cache_position standing,
                                   const struct store_set *stores, struct error *err)
{
    struct replica *replica = malloc(sizeof *replica);
    if (replica == NULL) {
        error_set(err, "out of memory");
        return NULL;
    }
    *replica = (struct replica){.references = 1, .standing = standing};
    if (provider->is_estimated || store_set_clone(&replica->stores, stores, err))
        return replica;
    replica_release(replica);
    return NULL;
}

struct replica *provider_baseline(const struct provider *provider, size_t source,
                                  const struct store_set *stores, struct error *err)
{
    const struct store_set slice = slice_of(provider, source, stores);
    return replica_new(provider,
                       (struct cache_position){.synced_s = provider->corpus->baseline->time_s},
                       &slice, err);
}

/* A validator gives each file that RRDP brings the mtime that rsync would (RFC 9589). */
struct replica *provider_borrow(const struct provider *rsync, size_t module,
                                const struct replica *host, struct error *err)
{
    const struct store_set empty = slice_of(rsync, module, NULL);
    struct replica *replica = replica_new(rsync, host->standing, &empty, err);
    if (replica == NULL || rsync->is_estimated)
        return replica;
    /* Those of rsync's own variants count upwards. */
    replica->variant = 0 - host->variant;
    const struct file_set held =
        file_set_under(store_files(host->stores.items[0]),
                       span_of_text(rsync->corpus->modules.items[module].prefix));
    struct staging staging = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < held.count; i++) {
        struct file file = *held.items[i];
        file.mtime_s = corpus_find(rsync->corpus, &file.hash)->mtime_s;
        ok = staging_put(&staging, &file, err);
    }
    ok = ok && staging_commit(&staging, SPAN(""), &replica->stores.items[0], err);
    staging_free(&staging);
    if (!ok)
        replica_release(replica);
    return ok ? replica : NULL;
}

struct key {
    uint64_t client;
    uint64_t source;
    uint64_t depth; /* one more than the replica's; 0 if it is empty */
    int64_t synced_s;
    uint64_t variant;
    uint64_t attempt; /* one more than the fault's; 0 without one */
};

static bool remember(struct provider *provider, struct map *map, const struct key *key,
                     const void *value)
{
    const struct key *kept = arena_copy(&provider->keys, key, 1, sizeof *key);
    return kept != NULL && map_put(map, span_of(kept, sizeof *kept), value);
}

/* All that sync a source now end alike, so they share one replica, which the first one made. */
static bool settle(struct provider *provider, struct leg *leg, struct key key,
                   const struct store_set *stores, struct error *err)
{
    const bool is_apart = leg->poll.outcome.failed || leg->poll.detours.faults > 0;
    key = (struct key){.client = key.client, .source = key.source};
    replica_release(leg->after);
    leg->after = replica_share(
        is_apart ? NULL : map_get(&provider->replicas_by_key, span_of(&key, sizeof key)));
    if (leg->after != NULL)
        return true;
    leg->after = replica_new(
        provider,
        (struct cache_position){.depth = provider->step->depth, .synced_s = provider->now_s},
        stores, err);
    if (leg->after != NULL && is_apart)
        leg->after->variant = ++provider->variants;
    return leg->after != NULL &&
           (is_apart || remember(provider, &provider->replicas_by_key, &key, leg->after) ||
            fail_memory(err));
}

static void start_leg(const struct provider *provider, const struct client *client, struct leg *leg)
{
    *leg = (struct leg){.trace.options = *client_options(client, provider->protocol),
                        .made_s = provider->now_s};
}

/* It changes only its last four arguments. The caller frees `stores`, whatever the outcome. */
static bool simulate_leg(const struct provider *provider, const struct client *client,
                         struct wish wish, struct origin *origin, struct leg *leg,
                         struct store_set *stores, struct error *err)
{
    const struct store_set empty = slice_of(provider, wish.source, NULL);
    start_leg(provider, client, leg);
    const bool ok = store_set_clone(stores, wish.from != NULL ? &wish.from->stores : &empty, err);
    stores->rules = client->rules;
    stores->counts_obsolete = wish.from != NULL && provider->is_long_lived;
    return ok && sync_in_process(stores, origin, &leg->trace, &leg->poll, err);
}

static bool run_leg(struct provider *provider, const struct client *client, struct key key,
                    const struct replica *from, struct leg *leg, struct error *err)
{
    if (provider->is_estimated) {
        start_leg(provider, client, leg);
        const bool covers_all = provider->protocol->covers == COVERS_ALL_HOSTS;
        const size_t count =
            covers_all ? locations_known(&provider->corpus->hosts, provider->step) : 1;
        struct cache_position *positions = calloc(count + 1, sizeof *positions);
        for (size_t i = 0; positions != NULL && i < count; i++) {
            positions[i].is_empty = true;
            if (from != NULL && (!covers_all || provider->corpus->hosts.items[i].first_depth <=
                                                    from->standing.depth))
                positions[i] = from->standing;
        }
        const struct estimate_request request = {.first_source = key.source,
                                                 .source_count = count,
                                                 .from = positions,
                                                 .rules = &client->rules,
                                                 .now_s = provider->now_s};
        const bool ok =
            (positions != NULL || fail_memory(err)) &&
            estimate_sync(provider->estimator, &request, &leg->trace, &leg->poll, err) &&
            settle(provider, leg, key, NULL, err);
        free(positions);
        return ok;
    }
    struct store_set stores;
    const bool ok = simulate_leg(provider, client, (struct wish){key.source, from},
                                 &provider->origin, leg, &stores, err) &&
                    settle(provider, leg, key, &stores, err);
    store_set_free(&stores);
    return ok;
}

static struct key key_of(const struct client *client, struct wish wish, const struct fault *fault)
{
    return (struct key){.client = client->index,
                        .source = wish.source,
                        .depth = wish.from != NULL ? wish.from->standing.depth + 1 : 0,
                        .synced_s = wish.from != NULL ? wish.from->standing.synced_s : 0,
                        .variant = wish.from != NULL ? wish.from->variant : 0,
                        .attempt = fault->rate > 0 ? fault->attempt + 1 : 0};
}

static struct leg *add_leg(struct provider *provider, struct error *err)
{
    struct leg *leg = NULL;
    if (!ARRAY_RESERVE(&provider->legs, provider->legs.count + 1) ||
        (leg = calloc(1, sizeof *leg)) == NULL) {
        error_set(err, "out of memory");
        return NULL;
    }
    provider->legs.items[provider->legs.count++] = leg;
    return leg;
}

static struct leg *find_leg(struct provider *provider, const struct client *client, size_t source,
                            const struct replica *from, const struct fault *fault,
                            struct error *err)
{
    const struct key key = key_of(client, (struct wish){source, from}, fault);
    struct leg *leg = map_get(&provider->legs_by_key, span_of(&key, sizeof key));
    if (leg != NULL)
        return leg;
    leg = add_leg(provider, err);
    provider->origin.site.injector.fault = *fault;
    return leg != NULL && run_leg(provider, client, key, from, leg, err) &&
                   (remember(provider, &provider->legs_by_key, &key, leg) || fail_memory(err))
               ? leg
               : NULL;
}

struct errand {
    struct wish wish;
    struct key key;
    size_t files;
    struct leg *leg;
    struct store_set stores;
};

struct errands {
    ARRAY_MEMBERS(struct errand);
    const struct provider *provider;
    const struct client *client;
};

static size_t count_files(const struct provider *provider, size_t source)
{
    const char *prefix =
        protocol_sources(provider->protocol, provider->corpus)->items[source].prefix;
    return file_set_under(listing_files(&provider->origin.listing), span_of_text(prefix)).count;
}

/* So that no thread is left alone with a large one at the end. */
static int compare_largest_first(const void *left, const void *right)
{
    const struct errand *a = left;
    const struct errand *b = right;
    return a->files != b->files ? ORDER_OF(b->files, a->files)
                                : ORDER_OF(a->wish.source, b->wish.source);
}

static bool run_errand(void *context, size_t index, struct error *err)
{
    const struct errands *errands = context;
    struct errand *errand = &errands->items[index];
    struct origin view = origin_view(&errands->provider->origin);
    return simulate_leg(errands->provider, errands->client, errand->wish, &view, errand->leg,
                        &errand->stores, err);
}

bool provider_prepare(struct provider *provider, const struct client *client,
                      const struct wish *wishes, size_t count, struct error *err)
{
    struct errands errands = {.provider = provider, .client = client};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct key key = key_of(client, wishes[i], &(struct fault){0});
        if (map_get(&provider->legs_by_key, span_of(&key, sizeof key)) != NULL)
            continue;
        const struct errand errand = {.wish = wishes[i],
                                      .key = key,
                                      .files = count_files(provider, wishes[i].source),
                                      .leg = add_leg(provider, err)};
        ok = errand.leg != NULL && (ARRAY_PUSH(&errands, errand) || fail_memory(err));
    }
    ARRAY_SORT(&errands, compare_largest_first);
    ok = ok && parallel_for(errands.count, provider->corpus->threads, run_errand, &errands, err);
    for (size_t i = 0; i < errands.count; i++) {
        struct errand *errand = &errands.items[i];
        ok = ok && settle(provider, errand->leg, errand->key, &errand->stores, err) &&
             (remember(provider, &provider->legs_by_key, &errand->key, errand->leg) ||
              fail_memory(err));
        store_set_free(&errand->stores);
    }
    ARRAY_FREE(&errands);
    return ok;
}

struct leg *provider_sync(struct provider *provider, const struct client *client, size_t source,
                          const struct replica *from, const struct fault *fault, struct error *err)
{
    struct leg *leg = find_leg(provider, client, source, from, fault, err);
    if (leg == NULL || leg->poll.outcome.failed || leg->after->variant == 0)
        return leg;
    /* One that overcame a fault goes on as if there had been none, and so meets it only once. */
    const struct leg *sound = find_leg(provider, client, source, from, &(struct fault){0}, err);
    if (sound != NULL && !sound->poll.outcome.failed) {
        replica_release(leg->after);
        leg->after = replica_share(sound->after);
    }
    return sound != NULL ? leg : NULL;
}

static bool links_equal(const struct link *a, const struct link *b)
{
    return a->rtt_ms == b->rtt_ms && a->rate_bps == b->rate_bps && a->loss == b->loss &&
           a->jitter_ms == b->jitter_ms && a->queue_bytes == b->queue_bytes;
}

bool leg_time_ms(const struct provider *provider, struct leg *leg, const struct link *link,
                 double *time_ms, struct error *err)
{
    if (!leg->is_timed || !links_equal(&leg->link, link)) {
        leg->link = *link;
        leg->is_timed = time_model_ms(&leg->trace, link, provider->corpus->seed,
                                      provider->is_long_lived, &leg->time_ms, err);
    }
    *time_ms = leg->time_ms;
    return leg->is_timed;
}
