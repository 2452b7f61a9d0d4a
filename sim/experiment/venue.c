#include "sim/experiment/venue.h"

#include "sim/config/axes.h"
#include "sim/workload/repository.h"

/* An emulated run's bodies are encoded before its clock starts, as far as this much memory goes. */
#define EMULATED_BODY_BYTES (UINT64_C(4) << 30)

bool venue_open(struct venue *venue, const struct cell *cell, struct corpus *corpus,
                struct body_cache *bodies, bool is_ideal, struct error *err)
{
    venue->cell = cell;
    venue->clients.count = 1;
    if (!cell_publisher(cell, &venue->publisher, err) ||
        !(is_ideal ? client_ideal(venue->clients.items, COMPRESSION_NONE, err)
                   : cell_clients(cell, &venue->clients, err)))
        return false;
    if (!is_ideal && cell_is_emulated(cell) &&
        (bodies = venue->own_bodies =
             body_cache_new((struct body_cache_limits){EMULATED_BODY_BYTES, KEEP_ALL})) == NULL)
        return fail_memory(err);
    const double *of = venue->publisher.of;
    const bool is_timeline = !is_ideal && cell_scenario(cell) == SCENARIO_TIMELINE;
    venue->provider = venue->fallback =
        (struct provider){.protocol = protocol_find(cell->of[OPTION_PROTOCOL].text),
                          .corpus = corpus,
                          .bodies = bodies,
                          .is_estimated = !is_ideal && cell_is_estimated(cell),
                          .is_long_lived = is_timeline,
                          .retention = {.most_age_s = (int64_t)of[PUBLISHER_DELTA_RETENTION_S],
                                        .most_count = (uint64_t)of[PUBLISHER_MAX_DELTAS],
                                        .least_age_s = (int64_t)of[PUBLISHER_MIN_RETENTION_S],
                                        .least_count = (uint64_t)of[PUBLISHER_MIN_DELTAS]}};
    if (!is_ideal && !cell_fault(cell, &venue->fault, err))
        return false;
    venue->provider.expected_fault = venue->fault.kind;
    venue->fallback.protocol = protocol_find("rsync");
    const bool has_upstream = !is_ideal && (venue->provider.protocol->covers == COVERS_ALL_HOSTS) &&
                              (is_timeline || cell->of[OPTION_SCALE].kind != VALUE_NULL);
    return provider_publish(&venue->provider, corpus->baseline, corpus->baseline->time_s, err) &&
           (!has_upstream || upstream_open(&venue->upstream, &venue->provider, venue->clients.items,
                                           cell_scenario(cell) == SCENARIO_INITIAL, err));
}

void venue_free(struct venue *venue)
{
    upstream_free(&venue->upstream);
    provider_free(&venue->fallback);
    provider_free(&venue->provider);
    body_cache_free(venue->own_bodies);
}

const char *venue_cannot_emulate(const struct venue *venue, const struct cycle *cycle)
{
    if (cycle->limit != LIMIT_NONE && cycle->limit != LIMIT_FAULT)
        return "a client's limits, and outages, are only simulated; use --mode sim";
    return venue->fault.kind == FAULT_CORRUPT && !protocol_is_http(venue->provider.protocol)
               ? "corruption of rsync's stream is only simulated; use --mode sim"
               : NULL;
}

struct rerun {
    const struct cell *cell;
    struct emulated *total;
    struct error wrong;   /* empty unless a run failed, and not by a fault */
    struct error setback; /* or by a fault that the simulation got over */
};

static bool emulate_attempts(const struct rerun *rerun, const struct wave *wave,
                             const struct circumstances *around, struct emulated *result,
                             struct error *err)
{
    const struct cell *cell = rerun->cell;
    struct provider *provider = wave->provider;
    struct arena arena = {0};
    struct store_set stores;
    bool ok = store_set_open(&stores, provider->protocol, provider->corpus, err);
    bool *is_wanted = arena_alloc(&arena, stores.count + 1, sizeof *is_wanted);
    uint64_t *sound_bytes = arena_alloc(&arena, stores.count + 1, sizeof *sound_bytes);
    ok = ok && ((is_wanted != NULL && sound_bytes != NULL) || fail_memory(err));
    for (size_t i = 0; ok && i < wave->count; i++) {
        const struct attempt *attempt = &wave->attempts[i];
        is_wanted[i] = attempt->is_wanted;
        sound_bytes[i] = attempt->leg != NULL ? attempt->leg->poll.ledger.down.payload : 0;
        replica_lend(attempt->from, &stores);
    }
    stores.rules = around->client->rules;
    stores.is_wanted = (provider->protocol->covers == COVERS_ALL_HOSTS) ? NULL : is_wanted;
    provider->origin.site.injector.fault = around->fault;
    struct emulation emulation = {
        .before = &stores,
        .sound_bytes = sound_bytes,
        .origin = &provider->origin,
        .testbed = {.link = around->link,
                    .shaper =
                        cell->of[OPTION_SHAPER].kind != VALUE_NULL
                            ? (enum shaper_kind)choice_index(OPTION_SHAPER, cell->of[OPTION_SHAPER])
                            : SHAPER_AUTO,
                    .seed = provider->corpus->seed,
                    .options = *client_options(around->client, provider->protocol)}};
    ok = ok && emulate(&emulation, cell->of[OPTION_REPEAT].integer, result, err);
    store_set_free(&stores);
    arena_free(&arena);
    return ok;
}

static bool emulate_wave(void *context, struct wave *wave, const struct circumstances *around,
                         struct error *err)
{
    struct rerun *rerun = context;
    struct emulated result;
    if (!emulate_attempts(rerun, wave, around, &result, err))
        return false;
    emulated_add(rerun->total, &result);
    wave->ledger = result.poll.ledger;
    wave->time_ms = record_time(result.measurement.time_ns).real;
    if (result.poll.outcome.failed && !result.poll.outcome.is_set_back)
        rerun->wrong = result.poll.outcome.reason;
    /* Timing decides what else a broken connection takes with it, so a fault may do more here. */
    bool was_foreseen = !result.poll.outcome.is_set_back;
    for (size_t i = 0; i < wave->count; i++)
        was_foreseen |= wave->attempts[i].limit == LIMIT_FAULT;
    for (size_t i = 0; !was_foreseen && i < wave->count; i++) {
        wave->attempts[i].limit = wave->attempts[i].is_wanted ? LIMIT_FAULT : LIMIT_NONE;
        wave->attempts[i].gave_up = true;
    }
    if (!was_foreseen)
        rerun->setback = result.poll.outcome.reason;
    return true;
}

bool venue_emulate(const struct cell *cell, const struct cycle_setup *setup,
                   const struct caches *before, struct cycle *cycle, struct emulated *result,
                   struct error *err)
{
    struct rerun rerun = {.cell = cell, .total = result};
    struct cycle_setup real = *setup;
    real.circumstances.servers = NULL;
    real.on_fresh = NULL;
    real.emulator = (struct wave_emulator){emulate_wave, &rerun};
    struct caches caches = {0};
    const struct waste waste = cycle->waste;
    *cycle = (struct cycle){0};
    *result = (struct emulated){0};
    const bool ok =
        caches_clone(&caches, before, err) &&
        episode_run(&real, axes_are_timeline(cell->of) ? EPISODE_OF_MANY : EPISODE_ALONE, &caches,
                    cycle, err);
    caches_free(&caches);
    cycle->waste = waste;
    if (rerun.setback.message[0] != '\0')
        cycle->poll.outcome.reason = rerun.setback;
    if (rerun.wrong.message[0] != '\0') {
        cycle->is_wrong = cycle->poll.outcome.failed = true;
        cycle->poll.outcome.reason = rerun.wrong;
    }
    return ok;
}
