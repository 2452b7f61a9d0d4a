#include "sim/actors/cycle.h"

#include <math.h>

/* Notes what went wrong, and says whether the client now holds what the leg brought. */
static bool take_outcome(const struct wave *wave, size_t source, const struct client *client,
                         struct cycle *cycle)
{
    const struct attempt *attempt = &wave->attempts[source];
    const bool is_wrong = attempt->limit == LIMIT_NONE && attempt->leg->poll.outcome.failed;
    cycle->refusals += attempt->refusals;
    if (is_wrong && !cycle->is_wrong)
        cycle->poll.outcome.reason = attempt->leg->poll.outcome.reason;
    else if (!cycle->is_wrong && attempt->limit > cycle->limit)
        limit_explain(wave, source, client, &cycle->poll.outcome.reason);
    cycle->is_wrong |= is_wrong;
    cycle->limit = MAX_OF(cycle->limit, attempt->limit);
    /* It goes on without an object that is too large, which rsync would not bring either. */
    cycle->poll.outcome.failed |= is_wrong || attempt->limit == LIMIT_MAX_OBJECT;
    return attempt->limit == LIMIT_NONE || attempt->limit == LIMIT_MAX_OBJECT;
}

static void replace(struct replica **held, struct replica *next)
{
    replica_share(next);
    replica_release(*held);
    *held = next;
}

static void freshen(const struct cycle_setup *setup, struct caches *caches, size_t source,
                    uint32_t depth, double after_ms)
{
    uint32_t *fresh_depth = &caches->sources.items[source].fresh_depth;
    if (setup->on_fresh != NULL && depth > *fresh_depth)
        setup->on_fresh(setup->context, source, *fresh_depth, depth, after_ms);
    *fresh_depth = MAX_OF(*fresh_depth, depth);
}

static void add_wave(struct cycle *cycle, const struct wave *wave)
{
    const uint64_t round_trips = cycle->poll.ledger.round_trips + wave->ledger.round_trips;
    ledger_add(&cycle->poll.ledger, &wave->ledger, 1);
    cycle->poll.ledger.round_trips = round_trips;
    cycle->time_ms += wave->time_ms;
    cycle->strain = fmax(cycle->strain, wave->strain);
    cycle->waste.bytes += wave->fruitless.bytes;
    cycle->waste.ms += wave->fruitless.ms;
}

static bool run_wave(const struct cycle_setup *setup, struct wave *wave,
                     const struct circumstances *around, struct error *err)
{
    return wave_run(wave, around, err) &&
           (setup->emulator.run == NULL ||
            setup->emulator.run(setup->emulator.context, wave, around, err));
}

/* Where validators keep one cache, rsync starts from the newer of what either protocol brought. */
static bool prepare_module(const struct cycle_setup *setup, struct caches *caches, size_t module,
                           size_t host, struct error *err)
{
    const struct replica *by_rrdp = caches->sources.items[host].replica;
    struct replica **by_rsync = &caches->modules.items[module];
    if (setup->circumstances.client->profile.of[CLIENT_SHARES_CACHE] == 0 || by_rrdp == NULL ||
        (*by_rsync != NULL && (*by_rsync)->standing.synced_s >= by_rrdp->standing.synced_s))
        return true;
    replica_release(*by_rsync);
    *by_rsync = provider_borrow(setup->fallback, module, by_rrdp, err);
    return *by_rsync != NULL;
}

/* `is_stale` is by host. */
static bool fall_back(const struct cycle_setup *setup, struct caches *caches, const bool *is_stale,
                      struct cycle *cycle, struct error *err)
{
    struct circumstances around = setup->circumstances;
    around.fault = (struct fault){0};
    struct wave wave = {0};
    bool ok =
        provider_publish(setup->fallback, setup->fallback_step, setup->provider->now_s, err) &&
        wave_open(&wave, setup->fallback, err);
    while (ok && caches->modules.count < wave.count)
        ok = ARRAY_PUSH(&caches->modules, NULL) || fail_memory(err);
    for (size_t i = 0; ok && i < wave.count; i++) {
        const uint32_t host = provider_server(setup->fallback, i);
        wave.attempts[i].is_wanted = is_stale[host];
        ok = !is_stale[host] || prepare_module(setup, caches, i, host, err);
        wave.attempts[i].from = caches->modules.items[i];
    }
    ok = ok && run_wave(setup, &wave, &around, err);
    for (size_t i = 0; ok && i < wave.count; i++) {
        if (!wave.attempts[i].is_wanted)
            continue;
        if (!take_outcome(&wave, i, setup->circumstances.client, cycle)) {
            cycle->poll.outcome.failed = true;
            continue;
        }
        replace(&caches->modules.items[i], wave.attempts[i].leg->after);
        freshen(setup, caches, provider_server(setup->fallback, i), setup->fallback_step->depth,
                cycle->time_ms + wave.tasks[i].end_ms);
    }
    cycle->fell_back = true;
    add_wave(cycle, &wave);
    wave_free(&wave);
    return ok;
}

static bool may_fall_back(const struct cycle_setup *setup, const struct cached_source *cached)
{
    const struct protocol *protocol = setup->provider->protocol;
    const double *of = setup->circumstances.client->profile.of;
    return protocol_is_http(protocol) && (protocol->covers != COVERS_ALL_HOSTS) &&
           of[CLIENT_FALLS_BACK] > 0 &&
           (cached->replica == NULL ||
            (double)(setup->now_s - cached->worked_s) >= of[CLIENT_FALLBACK_AFTER_S]);
}

static void add_contents(struct cycle *cycle, const struct sync_result *poll, bool has_arrived)
{
    struct sync_result *total = &cycle->poll;
    if (!cycle->has_contents) {
        inventory_merge(&total->contents.published, &poll->contents.published);
        inventory_merge(&total->contents.needed, &poll->contents.needed);
        total->contents.unreachable_objects += poll->contents.unreachable_objects;
        total->contents.unreachable_bytes += poll->contents.unreachable_bytes;
    }
    total->detours.snapshot_fallbacks += poll->detours.snapshot_fallbacks;
    total->detours.obsolete_bytes += has_arrived ? poll->detours.obsolete_bytes : 0;
    total->detours.faults += poll->detours.faults;
    if (poll->detours.faults > 0 && poll->detours.asked_second_relay)
        cycle->recovery = MAX_OF(cycle->recovery, RECOVERY_SECOND_RELAY);
    else if (poll->detours.faults > 0 && poll->detours.snapshot_fallbacks > 0)
        cycle->recovery = MAX_OF(cycle->recovery, RECOVERY_SNAPSHOT);
}

enum progress { PROGRESS_WANTED, PROGRESS_DONE, PROGRESS_STOPPED };

static enum progress take_attempt(const struct cycle_setup *setup, const struct wave *wave,
                                  size_t source, struct caches *caches, struct cycle *cycle)
{
    const struct attempt *attempt = &wave->attempts[source];
    const struct protocol *protocol = setup->provider->protocol;
    struct cached_source *cached = &caches->sources.items[source];
    const bool has_arrived = take_outcome(wave, source, setup->circumstances.client, cycle);
    if (attempt->leg != NULL)
        add_contents(cycle, &attempt->leg->poll, has_arrived);
    if (attempt->leg == NULL || !(has_arrived || attempt->limit == LIMIT_FAULT))
        return PROGRESS_STOPPED;
    if (!has_arrived && attempt->gave_up) {
        /* rsync keeps the files that came, and Erik the hosts that it finished. */
        if (attempt->leg->poll.outcome.failed &&
            (!protocol_is_http(protocol) || (protocol->covers == COVERS_ALL_HOSTS)))
            replace(&cached->replica, attempt->leg->after);
        return PROGRESS_WANTED;
    }
    replace(&cached->replica, attempt->leg->after);
    cached->worked_s = setup->now_s;
    if (has_arrived)
        freshen(setup, caches, source, setup->provider->step->depth,
                cycle->time_ms + wave->tasks[source].end_ms);
    else
        cycle->poll.outcome.failed = cycle->is_behind = true;
    return PROGRESS_DONE;
}

/* One wave at the sources that are still wanted. `any_is_wanted` says whether some are after it. */
static bool try_sources(const struct cycle_setup *setup, const struct circumstances *around,
                        struct caches *caches, enum progress *progress, bool *any_is_wanted,
                        struct cycle *cycle, struct error *err)
{
    struct wave wave;
    bool ok = wave_open(&wave, setup->provider, err);
    for (size_t i = 0; ok && i < wave.count; i++)
        wave.attempts[i] = (struct attempt){.is_wanted = progress[i] == PROGRESS_WANTED,
                                            .from = caches->sources.items[i].replica};
    ok = ok && run_wave(setup, &wave, around, err);
    *any_is_wanted = false;
    for (size_t i = 0; ok && i < wave.count; i++) {
        if (wave.attempts[i].is_wanted)
            progress[i] = take_attempt(setup, &wave, i, caches, cycle);
        *any_is_wanted |= progress[i] == PROGRESS_WANTED;
    }
    cycle->has_contents = true;
    add_wave(cycle, &wave);
    wave_free(&wave);
    return ok;
}

static bool try_and_retry(const struct cycle_setup *setup, struct caches *caches,
                          enum progress *progress, struct cycle *cycle, struct error *err)
{
    struct circumstances around = setup->circumstances;
    const double *of = around.client->profile.of;
    bool any_is_wanted = false;
    bool ok = try_sources(setup, &around, caches, progress, &any_is_wanted, cycle, err);
    /* It could not tell what was wrong with a relay's tree, and so starts again at the other relay.
     */
    if (ok && any_is_wanted && setup->provider->protocol->second_host != NULL) {
        around.fault = (struct fault){0};
        cycle->recovery = MAX_OF(cycle->recovery, RECOVERY_SECOND_RELAY);
        return try_sources(setup, &around, caches, progress, &any_is_wanted, cycle, err);
    }
    while (ok && any_is_wanted && (double)++around.fault.attempt <= of[CLIENT_RETRIES]) {
        cycle->recovery = MAX_OF(cycle->recovery, RECOVERY_RETRY);
        cycle->time_ms += 1000 * of[CLIENT_RETRY_INTERVAL_S];
        around.start_s = setup->circumstances.start_s + cycle->time_ms / 1000;
        ok = try_sources(setup, &around, caches, progress, &any_is_wanted, cycle, err);
    }
    return ok;
}

bool cycle_run(const struct cycle_setup *setup, struct caches *caches, struct cycle *cycle,
               struct error *err)
{
    enum progress *progress = calloc(caches->sources.count + 1, sizeof *progress);
    bool *is_stale = calloc(caches->sources.count + 1, sizeof *is_stale);
    bool any_is_stale = false;
    bool ok = ((progress != NULL && is_stale != NULL) || fail_memory(err)) &&
              try_and_retry(setup, caches, progress, cycle, err);
    for (size_t i = 0; ok && i < provider_known(setup->provider); i++) {
        if (progress[i] == PROGRESS_DONE)
            continue;
        is_stale[i] = may_fall_back(setup, &caches->sources.items[i]);
        any_is_stale |= is_stale[i];
        cycle->poll.outcome.failed |= !is_stale[i];
        cycle->is_behind |= !is_stale[i] && progress[i] == PROGRESS_WANTED;
    }
    ok = ok && (!any_is_stale || fall_back(setup, caches, is_stale, cycle, err));
    cycle->time_ms = round(cycle->time_ms * 10) / 10;
    free(is_stale);
    free(progress);
    return ok;
}

const char *cycle_fallback_name(const struct cycle *cycle)
{
    static const char *const names[] = {NULL, "retry", "snapshot", "second-relay", "next-poll"};
    return cycle->fell_back ? "rsync" : names[cycle->recovery];
}
