#include "sim/actors/wave.h"

#include <math.h>

#include "base/clock.h"
#include "corpus/discovery.h"
#include "netem/model/tcp_model.h"

/* How long libcurl watches a transfer's speed, as FORT sets it. */
enum { SLOW_TRANSFER_S = 10 };

bool wave_open(struct wave *wave, struct provider *provider, struct error *err)
{
    const size_t count = provider_known(provider);
    *wave = (struct wave){.provider = provider,
                          .count = count,
                          .attempts = calloc(count + 1, sizeof *wave->attempts),
                          .tasks = calloc(count + 1, sizeof *wave->tasks)};
    return (wave->attempts != NULL && wave->tasks != NULL) || fail_memory(err);
}

void wave_free(struct wave *wave)
{
    free(wave->attempts);
    free(wave->tasks);
}

static bool is_rsync(const struct wave *wave)
{
    return !protocol_is_http(wave->provider->protocol);
}

double wave_timeout_s(const struct wave *wave, const struct client *client)
{
    /* A timeout is for one repository, and a relay serves them all at once. */
    return (wave->provider->protocol->covers == COVERS_ALL_HOSTS)
               ? 0
               : client->profile.of[is_rsync(wave) ? CLIENT_RSYNC_TIMEOUT_S : CLIENT_TIMEOUT_S];
}

/* Tries until a server lets it in, or it gives up. */
static void knock(const struct wave *wave, size_t source, const struct circumstances *around)
{
    const double *of = around->client->profile.of;
    struct attempt *attempt = &wave->attempts[source];
    const bool is_down = around->is_rrdp_down && !is_rsync(wave) &&
                         (wave->provider->protocol->covers != COVERS_ALL_HOSTS);
    const bool has_slots =
        is_rsync(wave) && around->servers != NULL && around->servers->rsync_slots > 0;
    while (is_down ||
           (has_slots && !servers_has_slot(around->servers, provider_server(wave->provider, source),
                                           around->start_s + attempt->retrying_s))) {
        if (++attempt->refusals > of[CLIENT_RETRIES]) {
            attempt->limit = is_down ? LIMIT_OUTAGE : LIMIT_RSYNC_SLOTS;
            return;
        }
        attempt->retrying_s += of[CLIENT_RETRY_INTERVAL_S];
    }
}

static bool time_attempt(struct wave *wave, size_t source, const struct circumstances *around,
                         struct error *err)
{
    struct attempt *attempt = &wave->attempts[source];
    struct task *task = &wave->tasks[source];
    const struct ledger *ledger = &attempt->leg->poll.ledger;
    const uint64_t down_bytes = flow_wire_bytes(&ledger->down);
    double timeout_s = wave_timeout_s(wave, around->client);
    double alone_ms = 0;
    if (!leg_time_ms(wave->provider, attempt->leg, around->link, &alone_ms, err))
        return false;
    const uint32_t server = around->servers != NULL ? provider_server(wave->provider, source) : 0;
    if (around->servers != NULL)
        attempt->turn =
            servers_queue(around->servers, server, around->start_s + attempt->retrying_s,
                          around->weight * (double)down_bytes, timeout_s);
    alone_ms = 1000 * attempt->turn.wait_s + fmax(alone_ms, 1000 * attempt->turn.sending_s);
    if (timeout_s > 0 && !is_rsync(wave) &&
        alone_ms > 1000.0 * SLOW_TRANSFER_S * (double)ledger->requests &&
        (double)down_bytes * 8000 / alone_ms < around->client->profile.of[CLIENT_MIN_RATE_BPS]) {
        attempt->limit = LIMIT_MIN_RATE;
        timeout_s = SLOW_TRANSFER_S;
    }
    const double held_s = timeout_s > 0 ? fmin(alone_ms / 1000, timeout_s) : alone_ms / 1000;
    task->timeout_ms = timeout_s > 0 ? task->alone_ms + 1000 * timeout_s : 0;
    task->alone_ms += alone_ms;
    task->link_ms = (double)tcp_serialisation(around->link, down_bytes) / NS_PER_MS;
    return around->servers == NULL || !is_rsync(wave) ||
           servers_hold_slot(around->servers, server, around->start_s + attempt->retrying_s,
                             around->start_s + attempt->retrying_s + held_s) ||
           fail_memory(err);
}

static bool make_attempt(struct wave *wave, size_t source, const struct circumstances *around,
                         struct error *err)
{
    struct attempt *attempt = &wave->attempts[source];
    knock(wave, source, around);
    if (around->link != NULL)
        wave->tasks[source].alone_ms =
            1000 * attempt->retrying_s + attempt->refusals * around->link->rtt_ms *
                                             (is_rsync(wave) ? RSYNC_REFUSAL_ROUND_TRIPS : 1);
    if (attempt->limit != LIMIT_NONE)
        return true;
    attempt->leg =
        provider_sync(wave->provider, around->client, source, attempt->from, &around->fault, err);
    return attempt->leg != NULL &&
           (around->link == NULL || time_attempt(wave, source, around, err));
}

static void book(const struct wave *wave, size_t source, const struct ledger *ledger,
                 const struct circumstances *around)
{
    const struct attempt *attempt = &wave->attempts[source];
    const struct task *task = &wave->tasks[source];
    const uint32_t server = provider_server(wave->provider, source);
    const double duration_s = (task->end_ms - task->start_ms) / 1000;
    const double span_s = fmax(duration_s, around->spread_s);
    const bool is_pool = !is_rsync(wave) && !around->client->http.closes_connections;
    const double bytes = around->weight * (double)flow_wire_bytes(&ledger->down);
    /* A server with a limit sends in its turn, and so never above its rate. */
    const bool is_queued = attempt->turn.sending_s > 0;
    servers_book(
        around->servers, server, around->start_s, span_s,
        (struct load){is_queued ? 0 : bytes, around->weight * (double)ledger->requests,
                      around->weight * duration_s * (is_pool ? (double)ledger->connections : 1)});
    if (is_queued)
        servers_book(around->servers, server,
                     around->start_s + attempt->retrying_s + attempt->turn.wait_s,
                     bytes * 8 / around->servers->rate_bps, (struct load){.bytes = bytes});
}

/* Gives the attempt's own chain of waits. */
static uint64_t conclude(struct wave *wave, size_t source, const struct circumstances *around)
{
    struct attempt *attempt = &wave->attempts[source];
    const struct task *task = &wave->tasks[source];
    struct ledger ledger = {0};
    for (uint32_t i = 0; i < attempt->refusals; i++) {
        if (is_rsync(wave))
            rsync_charge_refusal(&wave->provider->corpus->modules.items[source], &ledger);
        else
            ledger.requests++;
    }
    if (attempt->leg != NULL) {
        const struct sync_result *poll = &attempt->leg->poll;
        const double cap = around->client->profile.of[CLIENT_MAX_OBJECT_BYTES];
        const double timeout_s = wave_timeout_s(wave, around->client);
        /* While it waits for a server, it receives nothing. */
        const double waiting =
            task->alone_ms > 0
                ? 1000 * (attempt->retrying_s + attempt->turn.wait_s) / task->alone_ms
                : 0;
        ledger_add(&ledger, &poll->ledger,
                   task->done < 1 ? fmax(task->done - waiting, 0) / (1 - waiting) : 1);
        if (task->done < 1)
            attempt->limit = attempt->limit == LIMIT_MIN_RATE ? LIMIT_MIN_RATE : LIMIT_TIMEOUT;
        else if (poll->detours.oversized_bytes > 0)
            attempt->limit = LIMIT_MAX_RRDP_FILE;
        else if (poll->outcome.is_set_back)
            attempt->limit = LIMIT_FAULT;
        else
            attempt->limit = cap > 0 && poll->contents.needed.largest != NULL &&
                                     poll->contents.needed.largest->size > cap
                                 ? LIMIT_MAX_OBJECT
                                 : LIMIT_NONE;
        attempt->gave_up = poll->outcome.gave_up;
        if (poll->outcome.is_fruitless) {
            wave->fruitless.bytes += (double)ledger_wire_bytes(&ledger);
            wave->fruitless.ms = fmax(wave->fruitless.ms, task->end_ms - task->start_ms);
        }
        if (timeout_s > 0)
            wave->strain = fmax(wave->strain, (task->end_ms - task->start_ms) /
                                                  fmax(task->done, 1e-6) / 1000 / timeout_s);
    }
    if (around->servers != NULL && attempt->is_wanted)
        book(wave, source, &ledger, around);
    ledger_add(&wave->ledger, &ledger, 1);
    wave->time_ms = fmax(wave->time_ms, task->end_ms);
    return ledger.round_trips;
}

/* Where no server can refuse or fail it, every wanted sync will run, so all can run at once. */
static bool prepare_legs(const struct wave *wave, const struct circumstances *around,
                         struct error *err)
{
    if (wave->provider->is_estimated || around->is_rrdp_down || around->fault.rate > 0 ||
        (around->servers != NULL && around->servers->rsync_slots > 0))
        return true;
    ARRAY(struct wish) wishes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < wave->count; i++) {
        const struct wish wish = {i, wave->attempts[i].from};
        ok = !wave->attempts[i].is_wanted || ARRAY_PUSH(&wishes, wish) || fail_memory(err);
    }
    ok = ok && provider_prepare(wave->provider, around->client, wishes.items, wishes.count, err);
    ARRAY_FREE(&wishes);
    return ok;
}

bool wave_run(struct wave *wave, const struct circumstances *around, struct error *err)
{
    const double at_once =
        around->client->profile
            .of[is_rsync(wave) ? CLIENT_RSYNC_REPOSITORIES : CLIENT_REPOSITORIES];
    uint64_t *round_trips = calloc(wave->count + 1, sizeof *round_trips);
    bool ok = (round_trips != NULL || fail_memory(err)) && prepare_legs(wave, around, err);
    for (size_t i = 0; ok && i < wave->count; i++) {
        const uint32_t parent = (wave->provider->protocol->covers == COVERS_ALL_HOSTS)
                                    ? NO_LOCATION
                                    : wave->provider->parents[i];
        wave->tasks[i].after = parent != NO_LOCATION ? parent : NO_TASK;
        ok = !wave->attempts[i].is_wanted || make_attempt(wave, i, around, err);
    }
    ok = ok && schedule_tasks(wave->tasks, wave->count, (size_t)at_once, err);
    for (size_t i = 0; ok && i < wave->count; i++)
        round_trips[i] = conclude(wave, i, around);
    for (uint32_t i = 0; ok && i < wave->count; i++) {
        uint64_t chain = 0;
        for (uint32_t at = i; at != NO_TASK; at = wave->tasks[at].after)
            chain += round_trips[at];
        wave->ledger.round_trips = MAX_OF(wave->ledger.round_trips, chain);
    }
    free(round_trips);
    return ok;
}
