#include "tests/support/support.h"

#include "base/rng.h"
#include "corpus/catalogue/uri.h"

enum { HISTORIES = 2400, STEPS = 4 };

struct trial {
    struct rng rng;
    struct origin origin;
    struct store_set stores;
    struct listing states[STEPS + 1];
    size_t state_count;
};

static bool sets_equal(struct file_set a, struct file_set b)
{
    for (size_t i = 0; i < a.count && a.count == b.count; i++) {
        if (strcmp(a.items[i]->uri, b.items[i]->uri) != 0 ||
            !digest_equal(&a.items[i]->hash, &b.items[i]->hash))
            return false;
    }
    return a.count == b.count;
}

static bool was_published(const struct trial *trial, struct file_set held, struct span prefix,
                          size_t from)
{
    bool found = false;
    for (size_t i = from; !found && i < trial->state_count; i++)
        found = sets_equal(file_set_under(held, prefix),
                           file_set_under(listing_files(&trial->states[i]), prefix));
    return found;
}

/* RRDP moves a whole repository at once, Erik a CA's folder, and rsync a file. */
static void check_only_published(const struct trial *trial)
{
    const struct protocol *protocol = trial->stores.protocol;
    const struct locations *sources = protocol_sources(protocol, trial->origin.corpus);
    for (size_t i = 0; i < trial->stores.count; i++) {
        const struct file_set held = store_files(trial->stores.items[i]);
        for (size_t j = 0; j < held.count; j++) {
            const char *uri = held.items[j]->uri;
            struct span unit = protocol->covers == COVERS_ALL_HOSTS
                                   ? uri_folder(uri)
                                   : span_of_text(sources->items[i].prefix);
            unit = protocol_is_http(protocol) ? unit : span_of_text(uri);
            CHECK(was_published(trial, held, unit, 0), "%s, seed %d: %s was never published so",
                  protocol->name, (int)trial->origin.corpus->seed, uri);
        }
    }
}

static struct sync_result poll_under(struct trial *trial, struct fault fault)
{
    struct trace trace = {.options = {.compression = (enum compression)rng_below(&trial->rng, 3),
                                      .version = (enum http_version)rng_below(&trial->rng, 2),
                                      .concurrency = 1 + (uint32_t)rng_below(&trial->rng, 8),
                                      .conditional = (enum conditional)rng_below(&trial->rng, 4)}};
    struct sync_result poll = {0};
    trial->origin.site.injector.fault = fault;
    MUST(sync_in_process(&trial->stores, &trial->origin, &trace, &poll, ERR));
    trace_free(&trace);
    check_only_published(trial);
    return poll;
}

static void check_convergence(struct trial *trial)
{
    const struct locations *sources =
        protocol_sources(trial->stores.protocol, trial->origin.corpus);
    const struct sync_result poll = poll_under(trial, (struct fault){0});
    CHECK(!poll.outcome.failed, "%s, seed %d: %s", trial->stores.protocol->name,
          (int)trial->origin.corpus->seed, poll.outcome.reason.message);
    for (size_t i = 0; i < trial->stores.count; i++)
        assert_true(was_published(trial, store_files(trial->stores.items[i]),
                                  span_of_text(sources->items[i].prefix), trial->state_count - 1));
}

static struct corpus *small_corpus(uint64_t seed)
{
    struct corpus *corpus = corpus_new(seed, NULL);
    struct ca_outline cas[3];
    const struct suite *suite = suite_find("p256");
    for (uint32_t i = 0; i < COUNT_OF(cas); i++)
        cas[i] = (struct ca_outline){.name = {(char)('a' + i)},
                                     .host = i < 2 ? "one.example" : "two.example",
                                     .parent = i > 0 ? 0 : NO_CA,
                                     .roas = 1 + (uint32_t)((seed + i) % 3)};
    MUST(generate_baseline(corpus, &(struct ca_outlines){.items = cas, .count = COUNT_OF(cas)},
                           &(struct placement){.trust_anchor = suite, .ca = suite, .ee = suite},
                           ERR));
    return corpus;
}

/* Counts in `struck` the polls that each kind of fault struck. */
static void try_history(uint64_t seed, const struct protocol *protocol,
                        uint64_t struck[FAULT_KIND_COUNT])
{
    static const double rates[] = {0.1, 0.4, 1};
    struct corpus *corpus = small_corpus(seed);
    struct trial trial = {.rng = rng_for(seed, "test faults", 0, 0)};
    const struct step *last = corpus->baseline;
    while (last->depth < STEPS)
        last = random_step(corpus, last, 3);
    struct body_cache *bodies = body_cache_new((struct body_cache_limits){.budget_bytes = 1 << 20});
    const struct parameters parameters = seed % 3 == 0 ? USUAL_PARAMETERS : random_erik(seed);
    MUST(origin_open(&trial.origin, corpus, protocol, &parameters, bodies, ERR));
    MUST(origin_expect(&trial.origin, protocol, FAULT_MID_PUBLISH, ERR));
    store_set_open(&trial.stores, protocol, corpus);
    /* Without a second relay, Erik is left to fail and to go on from there. */
    if (rng_below(&trial.rng, 2) == 0)
        trial.origin.site.injector.spared_host = NULL;
    for (uint32_t depth = 0; depth <= STEPS; depth++) {
        MUST(depth == 0 || origin_advance(&trial.origin, step_at_depth(last, depth), ERR));
        listing_seek(&trial.states[trial.state_count++], step_at_depth(last, depth));
        for (uint64_t attempt = rng_below(&trial.rng, 3); attempt > 0; attempt--) {
            struct fault fault = {.kind = (enum fault_kind)rng_below(&trial.rng, FAULT_KIND_COUNT),
                                  .rate = rates[rng_below(&trial.rng, COUNT_OF(rates))],
                                  .seed = seed,
                                  .attempt = attempt};
            /* One relay's word that something is absent is final, so a false one needs a second. */
            if (fault.kind == FAULT_NOT_FOUND && protocol->covers == COVERS_ALL_HOSTS &&
                trial.origin.site.injector.spared_host == NULL)
                fault.kind = FAULT_UNAVAILABLE;
            const struct sync_result poll = poll_under(&trial, fault);
            CHECK(!poll.outcome.failed || poll.outcome.is_set_back, "%s, seed %d, %s: %s",
                  protocol->name, (int)seed, fault_kind_name(fault.kind),
                  poll.outcome.reason.message);
            struck[fault.kind] += poll.detours.faults > 0;
        }
    }
    check_convergence(&trial);
    for (size_t i = 0; i < trial.state_count; i++)
        listing_free(&trial.states[i]);
    store_set_free(&trial.stores);
    origin_free(&trial.origin);
    body_cache_free(bodies);
    corpus_free(corpus);
}

TEST(no_fault_leaves_a_wrong_cache_and_every_client_converges)
{
    uint64_t struck[FAULT_KIND_COUNT] = {0};
    size_t protocols = 1;
    while (protocol_at(protocols) != NULL)
        protocols++;
    for (uint64_t seed = 0; seed < HISTORIES; seed++)
        try_history(seed, protocol_at(seed % protocols), struck);
    assert_int_equal(struck[FAULT_NONE], 0);
    for (size_t kind = FAULT_NONE + 1; kind < FAULT_KIND_COUNT; kind++)
        CHECK(struck[kind] >= 10, "%s struck only %d polls", fault_kind_name(kind),
              (int)struck[kind]);
}

RUN_TESTS(T(no_fault_leaves_a_wrong_cache_and_every_client_converges))
