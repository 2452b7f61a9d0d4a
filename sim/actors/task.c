#include "sim/actors/task.h"

#include <math.h>

#include "sim/actors/habits.h"
#include "sim/actors/reason.h"
#include "sim/sync/floor.h"

void task_set_state(struct task_list *tasks, struct task *task, enum task_state state)
{
    tasks->waiting -= task->state == TASK_QUEUED || task->state == TASK_SLEEPING;
    const int was_busy = task->state == TASK_RUNNING || task->state == TASK_SLEEPING;
    const int is_busy = state == TASK_RUNNING || state == TASK_SLEEPING;
    task->state = state;
    tasks->waiting += state == TASK_QUEUED || state == TASK_SLEEPING;
    if (task->has_no_place)
        return;
    tasks->busy += (size_t)(is_busy - was_busy);
    tasks->items[task->anchor].busy_under += (uint32_t)(is_busy - was_busy);
}

void tasks_extend(struct relying_party *rp, enum route route)
{
    const struct published *published = rp->setup->publishers->services[route].published;
    const size_t count = published->known_count;
    caches_extend(&rp->caches, route, count);
    for (uint32_t i = (uint32_t)rp->tasks[route].count; i < count; i++) {
        struct task task = {.anchor = i, .was_empty = rp->caches.of[route].items[i].cache == NULL};
        while (published->parents[task.anchor] < count)
            task.anchor = published->parents[task.anchor];
        ARRAY_PUSH(&rp->tasks[route], task);
    }
}

/* Keys and signatures count once, when the first sync that has them all ends, by either route. */
static void count_floor(struct relying_party *rp, size_t source, uint32_t depth)
{
    if (rp->setup->ignores_floor)
        return;
    const struct published *published = publishers_usual(rp->setup->publishers);
    uint32_t *steps = &rp->caches.of[ROUTE_USUAL].items[source].floor_steps;
    /* The fallback may be ahead. */
    depth = MIN_OF(depth, published->step->depth);
    if (*steps == 0)
        rp->result.floor_bytes += floor_from_empty(published, source, depth);
    else if (*steps <= depth)
        rp->result.floor_bytes += floor_between(published, source, *steps - 1, depth);
    *steps = MAX_OF(*steps, depth + 1);
}

static void note_arrival(struct relying_party *rp, size_t source, uint32_t depth, int64_t asked_ns,
                         int64_t arrived_ns)
{
    uint32_t *fresh_depth = &rp->caches.of[ROUTE_USUAL].items[source].fresh_depth;
    const uint32_t old_depth = *fresh_depth;
    *fresh_depth = MAX_OF(old_depth, depth);
    if (depth > old_depth && rp->setup->observer.on_fresh != NULL)
        rp->setup->observer.on_fresh(rp, source, old_depth, depth, asked_ns, arrived_ns);
}

static const struct location *repository_at(const struct relying_party *rp, size_t repository)
{
    return published_location(publishers_usual(rp->setup->publishers), repository);
}

int64_t tasks_deadline_ns(const struct relying_party *rp)
{
    const int64_t deadline_s = rp->setup->client->profile.fetch_deadline_s;
    return deadline_s > 0 ? rp->poll_start_ns + deadline_s * NS_PER_S : INT64_MAX;
}

void tasks_give_up(struct relying_party *rp)
{
    if (rp->tasks[ROUTE_USUAL].waiting + rp->tasks[ROUTE_FALLBACK].waiting == 0)
        return;
    for (struct task_list *tasks = rp->tasks; tasks < rp->tasks + ROUTE_COUNT; tasks++) {
        for (size_t i = 0; i < tasks->count; i++) {
            if (tasks->items[i].state != TASK_RUNNING)
                task_set_state(tasks, &tasks->items[i], TASK_DONE);
        }
    }
    const struct client_kind *client = rp->setup->client;
    const struct cause_facts facts = {.client = client->name,
                                      .fetch_deadline_s = client->profile.fetch_deadline_s};
    struct poll_result late = {.limit = CAUSE_FETCH_DEADLINE};
    cause_explain(late.limit, &facts, &late.reason);
    poll_take_gravest(&rp->result, &late);
    rp->result.failed = true;
}

static bool may_fall_back(const struct relying_party *rp, size_t repository, bool is_dead)
{
    const struct client_profile *profile = &rp->setup->client->profile;
    const struct held_source *held = &rp->caches.of[ROUTE_USUAL].items[repository];
    return publishers_usual(rp->setup->publishers)->setup.protocol->fallback != NULL &&
           profile->falls_back && rp->access.engine->now_ns < tasks_deadline_ns(rp) &&
           (held->cache == NULL || is_dead ||
            rp->access.engine->now_ns - held->worked_ns >= habits_fallback_wait_ns(rp, repository));
}

/*
 * Where a validator keeps one cache, rsync starts from the newer of what either protocol brought.
 * A client that starts in sync with an rsync-only repository has its modules as they then were.
 */
static bool choose_module_cache(struct relying_party *rp, size_t module, size_t repository,
                                struct error *err)
{
    const struct publishers *publishers = rp->setup->publishers;
    const struct location *location = repository_at(rp, repository);
    const struct held_source *usual = &rp->caches.of[ROUTE_USUAL].items[repository];
    struct held_source *own = &rp->caches.of[ROUTE_FALLBACK].items[module];
    const bool is_rsync_only = location_is_rsync_only(location);
    if (usual->cache == NULL || !(is_rsync_only || rp->setup->client->profile.shares_cache))
        return true;
    if (own->cache != NULL && (is_rsync_only || own->worked_ns > usual->worked_ns))
        return true;
    cache_release(own->cache);
    own->cache = sync_memo_module_cache(publishers->services[ROUTE_FALLBACK].memo, module, location,
                                        usual->cache, publishers_usual(publishers)->step, err);
    return own->cache != NULL;
}

static void note_second_attempt(struct relying_party *rp, enum route route)
{
    rp->result.has_staggered_retry |= rp->setup->link != NULL && rp->tasks[route].count > 1;
}

static void take_outcome(struct task *repository, const struct task *module)
{
    repository->fallback_failed |= module->fallback_failed;
    repository->fallback_depth = module->fallback_depth;
    repository->round_trips = MAX_OF(repository->round_trips, module->round_trips);
}

/* A repository that is fetched by rsync is done once its last module is. */
static void end_if_fetched(struct relying_party *rp, size_t repository)
{
    const struct location *location = repository_at(rp, repository);
    const struct task_list *modules = &rp->tasks[ROUTE_FALLBACK];
    struct task *task = &rp->tasks[ROUTE_USUAL].items[repository];
    for (size_t i = 0; i < location->modules.count; i++) {
        const size_t module = location->modules.items[i];
        if (module < modules->count && modules->items[module].state != TASK_DONE)
            return;
    }
    task_set_state(&rp->tasks[ROUTE_USUAL], task, TASK_DONE);
    if (task->fallback_failed)
        return;
    count_floor(rp, repository, task->fallback_depth);
    note_arrival(rp, repository, task->fallback_depth, rp->poll_start_ns,
                 rp->access.engine->now_ns);
    if (!location_is_rsync_only(location))
        return;
    struct held_source *held = &rp->caches.of[ROUTE_USUAL].items[repository];
    cache_release(held->cache);
    held->cache = sync_memo_current_cache(rp->setup->publishers->services[ROUTE_USUAL].memo,
                                          repository, NULL);
    habits_note_fallback_news(rp, repository);
}

bool task_queue_modules(struct relying_party *rp, size_t repository, struct error *err)
{
    const struct location *location = repository_at(rp, repository);
    struct task *task = &rp->tasks[ROUTE_USUAL].items[repository];
    struct task_list *modules = &rp->tasks[ROUTE_FALLBACK];
    if (!publishers_open_fallback(rp->setup->publishers, err))
        return false;
    tasks_extend(rp, ROUTE_FALLBACK);
    const struct published *fallback = rp->setup->publishers->services[ROUTE_FALLBACK].published;
    bool is_shown = false;
    for (size_t i = 0; i < location->modules.count; i++) {
        const size_t index = location->modules.items[i];
        if (index >= modules->count || fallback->sources[index].is_disowned)
            continue;
        is_shown = true;
        struct task *module = &modules->items[index];
        if (module->state != TASK_DONE)
            continue;
        if (module->attempts > 0) {
            take_outcome(task, module);
            continue;
        }
        if (!choose_module_cache(rp, index, repository, err))
            return false;
        module->round_trips = task->round_trips;
        /* What a repository needs is counted by its own syncs, if it has any. */
        module->has_contents = !location_is_rsync_only(location);
        task_set_state(modules, module, TASK_QUEUED);
    }
    /* The fallback may not show that host yet. */
    task->fallback_failed |= !is_shown;
    rp->result.failed |= !is_shown;
    task_set_state(&rp->tasks[ROUTE_USUAL], task, TASK_FALLING_BACK);
    end_if_fetched(rp, repository);
    return true;
}

/* Tells each repository that waits for it. */
static void end_module(struct relying_party *rp, const struct transfer *transfer, size_t index,
                       bool has_arrived)
{
    struct task *module = &rp->tasks[ROUTE_FALLBACK].items[index];
    struct task_list *repositories = &rp->tasks[ROUTE_USUAL];
    module->fallback_failed = !has_arrived;
    module->fallback_depth = transfer->scopes[0].depth;
    for (size_t i = 0; i < repositories->count; i++) {
        if (repositories->items[i].state != TASK_FALLING_BACK ||
            !location_uses_module(repository_at(rp, i), index))
            continue;
        take_outcome(&repositories->items[i], module);
        if (has_arrived && transfer->setup.sync->result.contents.needed.objects > 0)
            habits_note_fallback_news(rp, i);
        end_if_fetched(rp, i);
    }
}

/* What left a scope out of date. CAUSE_NONE if nothing did, or if it went wrong by no limit. */
static enum cause stopping_cause(const struct transfer *transfer, size_t scope)
{
    const struct sync *sync = transfer->setup.sync;
    if (transfer->scopes[scope].cut_by != CAUSE_NONE)
        return transfer->scopes[scope].cut_by;
    if (transfer->setup.refusal != CAUSE_NONE)
        return transfer->setup.refusal;
    if (sync->scopes[scope].ending == SYNC_SUCCEEDED)
        return CAUSE_NONE;
    if (sync->result.detours.oversized_bytes > 0)
        return CAUSE_MAX_RRDP_FILE;
    if (sync->result.detours.refused_object)
        return CAUSE_MAX_OBJECT;
    if (sync->result.detours.ignored_manifest != NULL && !sync->result.outcome.failed)
        return CAUSE_MANIFEST_NUMBER;
    return sync->result.outcome.is_set_back ? CAUSE_FAULT : CAUSE_NONE;
}

/* Any request after the notification's ends in the snapshot, if the sync fails. */
static bool loses_repository(const struct relying_party *rp, const struct transfer *transfer)
{
    const bool has_failed = transfer->scopes[0].cut_by != CAUSE_NONE ||
                            transfer->setup.sync->scopes[0].ending == SYNC_GAVE_UP;
    return rp->setup->client->profile.keeps_notification && has_failed &&
           transfer->setup.published->setup.protocol->has_sessions &&
           transfer->setup.sync->scope_count == 1 && transfer_ledger(transfer).requests > 1;
}

static void note_cause(struct relying_party *rp, const struct transfer *transfer, size_t scope,
                       enum cause cause)
{
    struct poll_result *result = &rp->result;
    if (result->is_wrong || transfer->setup.is_dead || !cause_is_graver(cause, result->limit))
        return;
    result->limit = cause;
    explain_scope(cause, transfer->setup.published, rp->setup->client, transfer->setup.sync, scope,
                  &result->reason);
    if (!cause_has(cause, TAKES_SNAPSHOT) && loses_repository(rp, transfer))
        error_set(&result->reason, "%s, and only one CA then turns to rsync",
                  result->reason.message);
}

static bool is_worth_a_retry(const struct relying_party *rp, const struct protocol *protocol,
                             enum cause cause)
{
    const enum fault_kind fault = rp->setup->fault.kind;
    if (client_settings(rp->setup->client, protocol)->retries_only_transient)
        return cause_has(cause, IS_TRANSIENT) ||
               (cause == CAUSE_FAULT && (fault == FAULT_STALL || fault == FAULT_UNAVAILABLE));
    /* A second relay would be no faster. */
    return cause_has(cause, IS_RETRIED) ||
           (cause_has(cause, IS_TRANSIENT) && protocol->second_host == NULL);
}

/* Puts a task to sleep until its next attempt, if it has one left. */
static bool retries(struct relying_party *rp, enum route route, struct task *task,
                    const struct transfer *transfer, enum cause cause)
{
    const struct client_profile *profile = &rp->setup->client->profile;
    /* An Erik client does not wait to retry: it starts again, once, at the second relay. */
    const bool has_second_relay = transfer->setup.published->setup.protocol->second_host != NULL;
    if (!is_worth_a_retry(rp, transfer->setup.published->setup.protocol, cause) ||
        task->attempts > (has_second_relay ? 1 : profile->retries))
        return false;
    if (cause == CAUSE_FAULT)
        rp->result.recovery =
            MAX_OF(rp->result.recovery, has_second_relay ? RECOVERY_SECOND_RELAY : RECOVERY_RETRY);
    if (!has_second_relay)
        note_second_attempt(rp, route);
    task->wake_ns =
        rp->access.engine->now_ns + (has_second_relay ? 0 : profile->retry_interval_s * NS_PER_S);
    task_set_state(&rp->tasks[route], task, TASK_SLEEPING);
    return true;
}

static bool conclude_scope(struct relying_party *rp, enum route route,
                           const struct transfer *transfer, size_t index, struct error *err)
{
    const struct sync *sync = transfer->setup.sync;
    const struct sync_scope *scope = &sync->scopes[index];
    const size_t source = scope->from.index;
    struct task *task = &rp->tasks[route].items[source];
    struct held_source *held = &rp->caches.of[route].items[source];
    struct poll_result *result = &rp->result;
    const enum cause cause = stopping_cause(transfer, index);
    const bool is_dead = transfer->setup.is_dead;
    const bool was_cut = transfer->scopes[index].cut_by != CAUSE_NONE;
    const bool has_arrived = !was_cut && scope->ending == SYNC_SUCCEEDED;
    const bool knows_it_failed = cause != CAUSE_NONE && (was_cut || scope->ending == SYNC_GAVE_UP);
    const bool discards = knows_it_failed && sync->rules.compares_dest &&
                          !protocol_is_http(transfer->setup.published->setup.protocol);

    if (!discards)
        cache_replace(&held->cache, was_cut ? transfer->scopes[index].kept : scope->after);
    if (!knows_it_failed || (route == ROUTE_FALLBACK && held->cache != scope->from.cache))
        held->worked_ns = rp->poll_start_ns;
    note_cause(rp, transfer, index, cause);
    if (!has_arrived && cause == CAUSE_NONE && !result->is_wrong) {
        result->is_wrong = true;
        result->reason = sync->result.outcome.reason;
    }
    task->attempts++;
    if (knows_it_failed && retries(rp, route, task, transfer, cause))
        return true;
    task_set_state(&rp->tasks[route], task, TASK_DONE);
    if (route == ROUTE_USUAL)
        habits_note_sync(rp, source, &sync->result, knows_it_failed);
    if (knows_it_failed && loses_repository(rp, transfer)) {
        held->lost_version = transfer->setup.published->sources[source].version;
        /* It runs rsync, but nearly all of the repository's CAs never read what that brings. */
        result->failed = task->fallback_failed = true;
    }
    if (knows_it_failed && route == ROUTE_USUAL && cause != CAUSE_REPOSITORY_LOST &&
        may_fall_back(rp, source, is_dead)) {
        result->fell_back |= !is_dead;
        result->went_by_clock |=
            !is_dead && held->cache != NULL && habits_fallback_wait_ns(rp, source) > 0;
        note_second_attempt(rp, ROUTE_USUAL);
        return task_queue_modules(rp, source, err);
    }
    result->failed |= !has_arrived && !is_dead;
    result->is_behind |= cause == CAUSE_FAULT;
    if (route == ROUTE_FALLBACK)
        end_module(rp, transfer, source, has_arrived);
    if (route == ROUTE_FALLBACK || !has_arrived)
        return true;
    count_floor(rp, source, cache_position(scope->after).depth);
    note_arrival(rp, source, transfer->scopes[index].depth, transfer->started_ns,
                 transfer->scopes[index].ended_ns);
    return true;
}

/* It goes on without an object that is too large, which its fallback would not bring either. */
static void check_objects(struct relying_party *rp, const struct transfer *transfer)
{
    const struct inventory *needed = &transfer->setup.sync->result.contents.needed;
    const uint64_t most_bytes = transfer->setup.settings->max_object_bytes;
    const uint64_t most_entries = rp->setup->client->profile.max_manifest_entries;
    enum cause cause = most_entries > 0 && needed->most_entries > most_entries
                           ? CAUSE_MAX_MANIFEST_ENTRIES
                           : CAUSE_NONE;
    if (most_bytes > 0 && needed->largest != NULL && needed->largest->size > most_bytes)
        cause = CAUSE_MAX_OBJECT;
    if (cause == CAUSE_NONE || stopping_cause(transfer, 0) != CAUSE_NONE)
        return;
    note_cause(rp, transfer, 0, cause);
    rp->result.failed = true;
}

bool tasks_conclude(struct relying_party *rp, const struct transfer *transfer, struct error *err)
{
    const struct sync *sync = transfer->setup.sync;
    const enum route route = transfer->setup.published == publishers_usual(rp->setup->publishers)
                                 ? ROUTE_USUAL
                                 : ROUTE_FALLBACK;
    const struct ledger ledger = transfer_ledger(transfer);
    const bool was_served = transfer->setup.refusal == CAUSE_NONE;
    const bool is_fruitless = sync->result.outcome.is_fruitless;
    struct poll_result *result = &rp->result;
    poll_add_transfer(result, transfer, &ledger,
                      was_served &&
                          !rp->tasks[route].items[sync->scopes[0].from.index].has_contents);
    result->waste.bytes += is_fruitless ? (double)ledger_wire_bytes(&ledger) : 0;
    note_cause(rp, transfer, 0, sync->result.detours.snapshot_cause);

    check_objects(rp, transfer);
    for (size_t i = 0; i < sync->scope_count; i++) {
        struct task *task = &rp->tasks[route].items[sync->scopes[i].from.index];
        task->has_contents |= was_served;
        task->round_trips += ledger.round_trips;
        task->fruitless_ms +=
            is_fruitless ? (double)(transfer->scopes[i].ended_ns - transfer->scopes[i].started_ns) /
                               NS_PER_MS
                         : 0;
        result->ledger.round_trips = MAX_OF(result->ledger.round_trips, task->round_trips);
        result->waste.ms = fmax(result->waste.ms, task->fruitless_ms);
        if (!conclude_scope(rp, route, transfer, i, err))
            return false;
    }
    return true;
}
