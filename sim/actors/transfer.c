#include "sim/actors/transfer.h"

#include <math.h>

#include "sim/sync/cut_off.h"

/* Scopes of one sync start and end at multiples of this, so that a hundred need few events. */
enum { SCOPE_GRAIN_NS = 100 * NS_PER_MS };

static struct engine *engine_of(const struct transfer *transfer)
{
    return transfer->setup.access->engine;
}

static int64_t look_interval_ns(const struct engine *engine)
{
    return llround(NS_PER_S * engine_slowdown(engine));
}

static const struct pace *pace_of(const struct transfer *transfer)
{
    return transfer->was_cut ? &transfer->rest_pace : &transfer->setup.sync->pace;
}

static struct sync_moment moment_of(const struct transfer *transfer)
{
    return (struct sync_moment){
        transfer->was_cut ? &transfer->rest : &transfer->setup.sync->trace, pace_of(transfer),
        transfer->from_ns + llround(flow_progress(&transfer->flow) *
                                    (double)(transfer->to_ns - transfer->from_ns))};
}

/* The share of a sync's time that the timeout covers at once. */
static double timed_share(const struct transfer *transfer)
{
    const struct pace *pace = &transfer->setup.sync->pace;
    int64_t longest_ns = 0;
    for (size_t i = 0; transfer->setup.settings->times_each_request && i < pace->steps.count; i++)
        longest_ns =
            MAX_OF(longest_ns, pace->steps.items[i].ended_ns - pace->steps.items[i].asked_ns);
    return longest_ns > 0 ? (double)longest_ns / (double)pace_end(pace).ns : 1;
}

static void end_scope(struct transfer *transfer, struct transfer_scope *scope, double share_done)
{
    const int64_t timeout_s = transfer->setup.settings->timeout_s;
    scope->ended_ns = engine_of(transfer)->now_ns;
    if (timeout_s > 0 && transfer->setup.sync->trace.lists_objects)
        transfer->timeout_share =
            fmax(transfer->timeout_share,
                 timed_share(transfer) * (double)(scope->ended_ns - scope->started_ns) / NS_PER_S /
                     fmax(share_done, 1e-6) / (double)timeout_s);
}

/* Starts and ends the scopes up to a point of the pace, and gives when the next one does either. */
static int64_t pass_scopes(struct transfer *transfer, int64_t ns)
{
    int64_t next_ns = INT64_MAX;
    for (size_t i = 0; i < transfer->setup.sync->scope_count; i++) {
        struct transfer_scope *scope = &transfer->scopes[i];
        if (scope->ended_ns >= 0)
            continue;
        const struct pace_scope span = pace_of_scope(pace_of(transfer), i);
        if (scope->started_ns < 0 && (span.start_ns <= ns || span.end_ns <= ns))
            scope->timed_from_ns = scope->started_ns = engine_of(transfer)->now_ns;
        if (span.end_ns <= ns)
            end_scope(transfer, scope, 1);
        else
            next_ns = MIN_OF(next_ns, scope->started_ns < 0 ? span.start_ns : span.end_ns);
    }
    return next_ns;
}

static void set_watchdog(struct transfer *transfer)
{
    const struct protocol_settings *settings = transfer->setup.settings;
    /* A sync without a link, as in a warm-up, has no steps to cut, though it may wait for a CDN. */
    if (!transfer->setup.sync->trace.lists_objects ||
        transfer->setup.sync->pace.steps.count < transfer->setup.sync->trace.exchanges.count)
        return;
    int64_t due_ns = settings->min_rate_bps > 0 ? transfer->next_look_ns : INT64_MAX;
    for (size_t i = 0; settings->timeout_s > 0 && i < transfer->setup.sync->scope_count; i++) {
        const struct transfer_scope *scope = &transfer->scopes[i];
        if (scope->started_ns >= 0 && scope->ended_ns < 0)
            due_ns = MIN_OF(due_ns, scope->timed_from_ns + settings->timeout_s * NS_PER_S);
    }
    due_ns = MIN_OF(due_ns, MAX_OF(transfer->setup.deadline_ns, engine_of(transfer)->now_ns));
    if (due_ns < INT64_MAX)
        timer_set(engine_of(transfer), &transfer->watchdog,
                  (double)(due_ns - engine_of(transfer)->now_ns));
}

/* Sends the next stretch of the pace, which may be empty. */
static void send_stretch(struct transfer *transfer, int64_t next_scope_ns)
{
    const struct pace *pace = pace_of(transfer);
    const struct pace_point next = pace_next(pace, transfer->from_ns);
    transfer->to_ns =
        next_scope_ns < next.ns
            ? MIN_OF(next.ns, next_scope_ns + SCOPE_GRAIN_NS - next_scope_ns % SCOPE_GRAIN_NS)
            : next.ns;
    flow_send(&transfer->flow,
              pace_bytes_at(pace, transfer->to_ns) -
                  (transfer->from_ns > 0 ? pace_bytes_at(pace, transfer->from_ns) : 0),
              (double)(transfer->to_ns - transfer->from_ns + transfer->setup.passage.wait_ns));
    /* All waits for a CDN's origin fall into the first stretch. */
    transfer->setup.passage.wait_ns = 0;
    set_watchdog(transfer);
}

static bool take_stretch(struct flow *flow, struct error *err)
{
    struct transfer *transfer = OWNER_OF(flow, struct transfer, flow);
    transfer->from_ns = transfer->to_ns;
    const int64_t next_scope_ns = pass_scopes(transfer, transfer->from_ns);
    if (next_scope_ns == INT64_MAX)
        return transfer->setup.on_end(transfer, err);
    send_stretch(transfer, next_scope_ns);
    return true;
}

void transfer_pause(struct transfer *transfer)
{
    transfer->from_ns = transfer->to_ns = moment_of(transfer).ns;
    flow_close(&transfer->flow);
    timer_cancel(engine_of(transfer), &transfer->watchdog);
}

double transfer_connections(const struct transfer *transfer)
{
    const struct transfer_setup *setup = &transfer->setup;
    const struct ledger *ledger = &setup->sync->result.ledger;
    if (setup->refusal == CAUSE_HANG)
        return 1;
    /* The ledger counts every connection that was opened, but only so many are open at once. */
    const uint64_t at_once = MIN_OF(MIN_OF(ledger->connections, ledger->requests),
                                    protocol_is_http(setup->published->setup.protocol)
                                        ? setup->sync->trace.options.concurrency
                                        : 1);
    return transfer_is_refused(transfer) ? 0 : (double)at_once;
}

void transfer_resume(struct transfer *transfer)
{
    const struct transfer_setup *setup = &transfer->setup;
    const struct ledger *ledger = &setup->sync->result.ledger;
    flow_open(
        &transfer->flow,
        &(struct flow_setup){
            .link = setup->access,
            .server = setup->server,
            .connections = transfer_connections(transfer),
            .gauge = &setup->account->connections[setup->published->setup.protocol->transport],
            .requests_per_byte =
                (double)ledger->requests / fmax((double)traffic_wire_bytes(&ledger->down), 1),
            .on_sent = take_stretch});
    send_stretch(transfer, pass_scopes(transfer, transfer->from_ns));
}

/*
 * Marks the scopes of which one response has been under way, and too slow, since an earlier look.
 */
static void look_at_rates(struct transfer *transfer, struct sync_moment moment)
{
    const struct protocol_settings *settings = transfer->setup.settings;
    const struct pace_step *steps = moment.pace->steps.items;
    int64_t *slot = &transfer->reached_ns[transfer->looks++ % SLOW_TRANSFER_S];
    const int64_t earlier_ns = *slot;
    *slot = moment.ns;
    transfer->next_look_ns += look_interval_ns(engine_of(transfer));
    size_t open = 0;
    for (size_t i = transfer->first_open_step;
         transfer->looks > SLOW_TRANSFER_S && i < moment.trace->exchanges.count &&
         open < 2 * (size_t)settings->transfer.concurrency;
         i++) {
        const struct exchange *exchange = &moment.trace->exchanges.items[i];
        open += steps[i].ended_ns > moment.ns;
        transfer->first_open_step += open == 0;
        /* Silence has a timeout of its own, which the pace already holds. */
        if (steps[i].ended_ns > moment.ns && steps[i].asked_ns <= earlier_ns &&
            !exchange->is_stalled &&
            8 * (pace_step_bytes_at(&steps[i], moment.ns) -
                 pace_step_bytes_at(&steps[i], earlier_ns)) <
                settings->min_rate_bps * SLOW_TRANSFER_S)
            transfer->scopes[exchange->scope].cut_by = CAUSE_MIN_RATE;
    }
}

/* The scopes that are left go on without the others, over a new connection. */
static void go_on_without(struct transfer *transfer, struct sync_moment moment)
{
    const struct sync *sync = transfer->setup.sync;
    const struct time_model_setup model = {.link = &sync->paced_link,
                                           .seed = transfer->setup.published->setup.corpus->seed};
    bool *is_over = xcalloc(sync->scope_count, sizeof *is_over);
    bool any_is_left = false;
    for (size_t i = 0; i < sync->scope_count; i++) {
        is_over[i] = transfer->scopes[i].ended_ns >= 0;
        any_is_left |= !is_over[i];
    }
    struct trace rest = {0};
    struct pace pace = {0};
    if (any_is_left) {
        rest = cut_off_rest(moment, is_over);
        pace = time_model_run(&rest, &model);
    }
    free(is_over);
    transfer->earlier_bytes += pace_bytes_at(moment.pace, moment.ns);
    transfer_pause(transfer);
    trace_free(&transfer->rest);
    pace_free(&transfer->rest_pace);
    transfer->rest = rest;
    transfer->rest_pace = pace;
    transfer->was_cut = true;
    transfer->from_ns = transfer->to_ns = 0;
    transfer->looks = transfer->first_open_step = 0;
    transfer_resume(transfer);
}

/* When the oldest open request was sent follows from the pace, taken to have been slowed evenly. */
static void time_from_open_request(struct transfer_scope *scope, struct sync_moment moment,
                                   int64_t now_ns)
{
    size_t open = 0;
    while (open < moment.pace->steps.count && moment.pace->steps.items[open].ended_ns <= moment.ns)
        open++;
    if (open == 0 || open == moment.pace->steps.count)
        return;
    const double share_before =
        fmin((double)moment.pace->steps.items[open].asked_ns / (double)MAX_OF(moment.ns, 1), 1);
    /* A request is dated only once, or a slow one would seem ever younger. */
    if (open != scope->timed_step)
        scope->timed_from_ns =
            scope->started_ns + llround(share_before * (double)(now_ns - scope->started_ns));
    scope->timed_step = open;
}

static bool watch(struct timer *timer, struct error *err)
{
    struct transfer *transfer = OWNER_OF(timer, struct transfer, watchdog);
    const struct transfer_setup *setup = &transfer->setup;
    const struct sync_moment moment = moment_of(transfer);
    const int64_t now_ns = engine_of(transfer)->now_ns;
    pass_scopes(transfer, moment.ns);
    if (setup->settings->min_rate_bps > 0 && transfer->next_look_ns <= now_ns)
        look_at_rates(transfer, moment);
    bool any_is_cut = false;
    for (size_t i = 0; i < setup->sync->scope_count; i++) {
        struct transfer_scope *scope = &transfer->scopes[i];
        const bool is_late = setup->deadline_ns <= now_ns;
        if (is_late && scope->started_ns < 0)
            scope->timed_from_ns = scope->started_ns = now_ns;
        if (scope->started_ns < 0 || scope->ended_ns >= 0)
            continue;
        if (is_late)
            scope->cut_by = CAUSE_FETCH_DEADLINE;
        if (setup->settings->times_each_request)
            time_from_open_request(scope, moment, now_ns);
        if (setup->settings->timeout_s > 0 &&
            scope->timed_from_ns + setup->settings->timeout_s * NS_PER_S <= now_ns)
            scope->cut_by = CAUSE_TIMEOUT;
        if (scope->cut_by == CAUSE_NONE)
            continue;
        const struct pace_scope span = pace_of_scope(moment.pace, i);
        const int64_t spent_ns = now_ns - scope->started_ns;
        end_scope(transfer, scope,
                  transfer->was_cut
                      ? (double)spent_ns / (double)(spent_ns + span.end_ns - moment.ns)
                      : (double)(moment.ns - span.start_ns) /
                            (double)MAX_OF(span.end_ns - span.start_ns, 1));
        transfer->unsent_requests += cut_off_unsent(i, moment);
        if (!cut_off_cache(setup->published, setup->sync, i, moment, &scope->kept, err))
            return false;
        any_is_cut = true;
    }
    if (any_is_cut)
        go_on_without(transfer, moment);
    else
        set_watchdog(transfer);
    return true;
}

static size_t size_with(size_t scope_count)
{
    return sizeof(struct transfer) + scope_count * sizeof(struct transfer_scope);
}

struct transfer *transfer_start(const struct transfer_setup *setup)
{
    const uint32_t *seen_depths = setup->passage.seen_depths;
    struct transfer *transfer = xmalloc(size_with(setup->sync->scope_count));
    *transfer = (struct transfer){.setup = *setup,
                                  .started_ns = setup->access->engine->now_ns,
                                  .watchdog = {.rank = RANK_USUAL, .fire = watch},
                                  .next_look_ns = setup->access->engine->now_ns +
                                                  look_interval_ns(setup->access->engine)};
    for (size_t i = 0; i < setup->sync->scope_count; i++)
        transfer->scopes[i] = (struct transfer_scope){
            .started_ns = -1,
            .ended_ns = -1,
            .depth = MIN_OF(setup->published->step->depth,
                            seen_depths != NULL ? seen_depths[i] : UINT32_MAX)};
    sync_share(setup->sync);
    transfer_resume(transfer);
    return transfer;
}

struct transfer *transfer_copy(const struct transfer *original, struct access_link *access)
{
    struct transfer *copy = xmalloc(size_with(1));
    /* With one scope, nothing is left after a cut, so there is no rest to copy. */
    memcpy(copy, original, size_with(1));
    copy->setup.access = access;
    sync_share(copy->setup.sync);
    cache_share(copy->scopes[0].kept);
    return copy;
}

struct ledger transfer_ledger(const struct transfer *transfer)
{
    const struct ledger *whole = &transfer->setup.sync->result.ledger;
    if (!transfer->was_cut)
        return *whole;
    struct ledger ledger = {0};
    ledger_add(&ledger, whole,
               (transfer->earlier_bytes + pace_end(&transfer->rest_pace).bytes) /
                   fmax((double)traffic_wire_bytes(&whole->down), 1));
    ledger.requests = whole->requests - MIN_OF(transfer->unsent_requests, whole->requests);
    return ledger;
}

void transfer_free(struct transfer *transfer)
{
    transfer_pause(transfer);
    for (size_t i = 0; i < transfer->setup.sync->scope_count; i++)
        cache_release(transfer->scopes[i].kept);
    trace_free(&transfer->rest);
    pace_free(&transfer->rest_pace);
    sync_release(transfer->setup.sync);
    free(transfer);
}
