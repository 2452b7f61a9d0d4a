#include "sim/experiment/scenario_run.h"

#include <math.h>

#include "base/utc.h"
#include "sim/experiment/cell_actors.h"
#include "sim/experiment/measure.h"
#include "sim/experiment/poll_record.h"

struct scenario_run {
    const struct job *job;
    const struct job_context *context;
    struct cell_actors actors;
    struct clients ideal; /* only where `measure` has a profile */
    struct caches caches; /* before the poll in hand */
    int64_t poll_s;       /* the date of that poll */
    int64_t last_poll_s;
};

/* One cell's polls after one step. */
struct cell_polls {
    size_t cell_index;
    const struct cell *cell;
    const struct client_kind *client;
    struct link link;
    bool has_link;
    struct poll_result plain; /* as if the cell had no fault */
    struct caches after_plain;
    struct cell_polls *ideal; /* the same by the ideal client, where `measure` has a profile */
};

static struct poll_setup setup_for(const struct scenario_run *run, const struct cell_polls *polls,
                                   struct sync_backend backend, bool has_fault)
{
    struct poll_setup setup = cell_actors_poll(&run->actors, polls->has_link ? &polls->link : NULL);
    setup.client = polls->client;
    setup.backend = backend;
    setup.fault = has_fault ? setup.fault : (struct fault){0};
    return setup;
}

/* One poll and, if a fault leaves the client behind, its next one, which is sound. */
static bool poll_until_caught_up(const struct scenario_run *run, struct poll_setup setup,
                                 struct caches *caches, struct poll_result *result,
                                 struct error *err)
{
    const int64_t start_ns =
        (run->poll_s - run->job->corpus->repository.corpus->baseline->time_s) * NS_PER_S;
    struct poll_result next;
    if (!poll_alone(&setup, start_ns, NULL, caches, result, err))
        return false;
    if (!result->is_behind || result->is_wrong)
        return true;
    setup.fault = (struct fault){0};
    if (!poll_alone(&setup, start_ns, NULL, caches, &next, err))
        return false;
    poll_append(result, &next);
    result->recovery = RECOVERY_NEXT_POLL;
    return true;
}

static bool poll_from(const struct scenario_run *run, struct poll_setup setup,
                      const struct caches *from, struct poll_result *result, struct error *err)
{
    struct caches caches = caches_clone(from);
    const bool ok = poll_until_caught_up(run, setup, &caches, result, err);
    caches_free(&caches);
    return ok;
}

static bool poll_plainly(const struct scenario_run *run, struct cell_polls *polls,
                         struct error *err)
{
    const struct fault *fault = &run->actors.fault;
    polls->after_plain = caches_clone(&run->caches);
    if (!poll_until_caught_up(run, setup_for(run, polls, run->actors.model, false),
                              &polls->after_plain, &polls->plain, err))
        return false;
    /* Real sockets come first here only if the server is about to move on to serve the fault. */
    const bool moves_on = fault_follows_a_sync(fault->kind) || fault->kind == FAULT_MID_PUBLISH;
    if (!moves_on || !cell_is_emulated(polls->cell) || !poll_limit_is_emulated(&polls->plain))
        return true;
    return poll_from(run, setup_for(run, polls, cell_backend(polls->cell), false), &run->caches,
                     &polls->plain, err);
}

/* Some faults act only once the server has moved on: by one more step, or by its clock alone. */
static bool prepare_fault(struct scenario_run *run, struct error *err)
{
    const struct plan_history *history = run->job->history;
    const struct step *step = publishers_usual(run->actors.publishers)->step;
    int64_t now_s = run->poll_s + fault_follows_a_sync(run->actors.fault.kind);
    if (history->interruption != NULL && history->last_step == step) {
        step = history->interruption;
        now_s = MAX_OF(step->time_s, run->poll_s + POLL_INTERVAL_S);
    }
    return publishers_show(run->actors.publishers, step, step, now_s, err);
}

/* `unsupported` is set if the cell is to be emulated, and cannot be. */
static bool poll_with_fault(const struct scenario_run *run, const struct cell_polls *polls,
                            struct poll_result *result, const char **unsupported, struct error *err)
{
    const struct fault *fault = &run->actors.fault;
    const bool follows = fault_follows_a_sync(fault->kind);
    const struct caches *from = follows ? &polls->after_plain : &run->caches;
    struct poll_result faulty = polls->plain;
    struct poll_result faultless = {0};
    if (fault->kind != FAULT_NONE &&
        (!poll_from(run, setup_for(run, polls, run->actors.model, true), from, &faulty, err) ||
         !poll_from(run, setup_for(run, polls, run->actors.model, false), from, &faultless, err)))
        return false;
    const bool has_struck = faulty.detours.faults > 0;
    const struct cost waste = poll_waste(&faulty, poll_cost(&faultless));
    const bool has_moved_on = follows || fault->kind == FAULT_MID_PUBLISH;
    *result = polls->plain;
    if (cell_is_emulated(polls->cell)) {
        poll_take_gravest(&faulty, &polls->plain);
        *unsupported = poll_cannot_be_emulated(&faulty, polls->cell->protocol, fault);
        if (*unsupported == NULL && (has_struck || !has_moved_on) &&
            !poll_from(run, setup_for(run, polls, cell_backend(polls->cell), true), from,
                       has_struck ? &faulty : result, err))
            return false;
    }
    if (has_struck && follows)
        poll_append(result, &faulty);
    else if (has_struck)
        *result = faulty;
    result->waste = waste;
    return true;
}

/* The record borrows `time`. */
static void record_step(struct record *record, const struct step *step, struct utc_text *time)
{
    uint64_t added = 0;
    uint64_t withdrawn = 0;
    for (size_t i = 0; i < step->change_count; i++) {
        added += step->changes[i].before == NULL;
        withdrawn += step->changes[i].after == NULL;
    }
    *time = utc_iso(step->time_s);
    record->of[FIELD_STEP_TIME] = value_text(time->text);
    record->of[FIELD_OBJECTS_ADDED] = value_integer(added);
    record->of[FIELD_OBJECTS_REPLACED] = value_integer(step->change_count - added - withdrawn);
    record->of[FIELD_OBJECTS_WITHDRAWN] = value_integer(withdrawn);
}

/* The polls that a modelled client has just made, with this result. The caller frees them. */
static struct script script_of(const struct scenario_run *run, const struct cell_polls *polls,
                               const struct poll_result *result)
{
    const struct fault fault = run->actors.fault;
    const bool follows = fault_follows_a_sync(fault.kind);
    const bool moves_on = follows || fault.kind == FAULT_MID_PUBLISH;
    struct script script = {.publishers = run->actors.publishers};
    struct scripted_poll poll = {.date_s = run->poll_s, .model = polls->plain};
    if (!job_starts_empty(run->job))
        ARRAY_PUSH(&script.polls,
                   ((struct scripted_poll){.role = POLL_FILLS, .date_s = run->last_poll_s}));
    const bool is_spared = fault.kind == FAULT_NONE || (moves_on && result->detours.faults == 0);
    if (is_spared || follows)
        ARRAY_PUSH(&script.polls, poll);
    if (is_spared)
        return script;
    poll.date_s = publishers_usual(script.publishers)->now_s;
    poll.fault = fault;
    ARRAY_PUSH(&script.polls, poll);
    poll.role = POLL_CATCHES_UP;
    poll.fault = (struct fault){0};
    ARRAY_PUSH(&script.polls, poll);
    return script;
}

static bool measure_polls(const struct scenario_run *run, const struct cell_polls *polls,
                          const struct poll_result *result, struct record *record,
                          struct measured_cell *measured, struct error *err)
{
    struct poll_result ideal = *result;
    if (polls->ideal != NULL &&
        !poll_with_fault(run, polls->ideal, &ideal, &(const char *){NULL}, err))
        return false;
    struct script script = script_of(run, polls, result);
    const struct measure_setup setup = {.cell = polls->cell,
                                        .script = &script,
                                        .client = polls->client,
                                        .link = polls->has_link ? &polls->link : NULL,
                                        .ideal = &ideal,
                                        .model = result};
    const bool ok = measure_cell(&setup, record, measured, err);
    ARRAY_FREE(&script.polls);
    return ok;
}

static bool record_cell(const struct scenario_run *run, const struct cell_polls *polls,
                        struct error *err)
{
    struct record record =
        poll_record_start(polls->cell, &run->actors.clients, polls->has_link ? &polls->link : NULL);
    struct poll_result result;
    struct error reason;
    struct utc_text time;
    const char *unsupported = NULL;
    if (polls->cell->has.step)
        record_step(&record, step_at_depth(run->job->history->last_step, polls->cell->step), &time);
    if (!poll_with_fault(run, polls, &result, &unsupported, err))
        return false;
    struct measured_cell measured = {0};
    bool ok = true;
    if (unsupported != NULL) {
        poll_record_unsupported(&record, unsupported);
    } else if (polls->cell->is_external) {
        ok = measure_polls(run, polls, &result, &record, &measured, err);
    } else {
        poll_record_result(&record, &result, run->actors.clients.items, &reason);
        poll_record_relay(&record, relay_ledger(run->actors.relay));
    }
    poll_record_stand_ins(&record, stand_in_count_of(run->job->corpus->repository.corpus, NULL));
    if (ok)
        ok = run->context->sink.take(run->context->sink.context, polls->cell_index, &record, err);
    measured_cell_free(&measured);
    return ok;
}

/* Every sound poll comes first, as a fault may move the server on. */
static bool record_cells(struct scenario_run *run, struct cell_polls *all, size_t count,
                         struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!poll_plainly(run, &all[i], err))
            return false;
        if (all[i].ideal != NULL && !poll_plainly(run, all[i].ideal, err))
            return false;
    }
    if (!prepare_fault(run, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!record_cell(run, &all[i], err))
            return false;
    }
    return true;
}

static bool poll_and_record(struct scenario_run *run, bool is_last, struct error *err)
{
    const struct job *job = run->job;
    const struct published *published = publishers_usual(run->actors.publishers);
    if (!relay_follow(run->actors.relay, published->step, published->now_s, err) ||
        !relay_poll(run->actors.relay, NULL, 0, err))
        return false;
    const size_t most = job->cell_indexes.count;
    struct cell_polls *all = xcalloc(2 * most, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < job->cell_indexes.count; i++) {
        const struct cell *cell = &run->context->matrix->cells.items[job->cell_indexes.items[i]];
        if (cell->has.step && cell->step != published->step->depth)
            continue;
        struct cell_polls *polls = &all[count++];
        *polls = (struct cell_polls){.cell_index = job->cell_indexes.items[i],
                                     .cell = cell,
                                     .client = run->actors.clients.items};
        polls->has_link = cell_link(cell, &polls->link);
        if (run->ideal.count == 0)
            continue;
        all[most + i] = *polls;
        polls->ideal = &all[most + i];
        polls->ideal->client = run->ideal.items;
    }
    const bool ok = record_cells(run, all, count, err);
    for (size_t i = 0; i < 2 * most; i++)
        caches_free(&all[i].after_plain);
    free(all);
    if (!ok || is_last)
        return ok;
    /* The client moves on as it would have without a link, whose limits differ between cells. */
    struct poll_result result;
    return poll_until_caught_up(run, cell_actors_poll(&run->actors, NULL), &run->caches, &result,
                                err);
}

static bool follow_history(struct scenario_run *run, struct error *err)
{
    const struct job *job = run->job;
    if (job_starts_empty(job))
        return poll_and_record(run, job->followers == 0, err);
    const struct step *last = job->history->last_step;
    run->caches =
        caches_in_sync(run->actors.publishers, job->start != NULL ? &job->start->caches : NULL);
    /* Even a history in which nothing happens has its poll. */
    for (uint32_t depth = 1; depth <= MAX_OF(last->depth, 1); depth++) {
        const struct step *step = step_at_depth(last, depth);
        run->last_poll_s = run->poll_s;
        run->poll_s = MAX_OF(step->time_s, run->poll_s + POLL_INTERVAL_S);
        if (!publishers_show(run->actors.publishers, step, step, run->poll_s, err) ||
            !poll_and_record(run, depth >= last->depth, err))
            return false;
    }
    return true;
}

static bool find_ideal(struct scenario_run *run, struct error *err)
{
    struct cell cell = *run->job->cell;
    if (!cell.is_external || !cell.has.client)
        return true;
    cell_set(&cell, OPTION_CLIENT, (struct value){0});
    if (!cell_clients(&cell, &run->ideal, err))
        return false;
    run->ideal.items->index = MOST_CLIENT_KINDS; /* so that the memo keeps its syncs apart */
    return true;
}

bool scenario_run(struct job *job, const struct job_context *context, struct error *err)
{
    struct corpus *corpus = job->corpus->repository.corpus;
    struct scenario_run run = {.job = job, .context = context, .poll_s = corpus->baseline->time_s};
    const bool ok = cell_actors_open(&run.actors, job->cell, corpus, context->bodies, err) &&
                    find_ideal(&run, err) && follow_history(&run, err);
    if (ok && job->followers > 0)
        job->caches = caches_clone(&run.caches);
    caches_free(&run.caches);
    cell_actors_free(&run.actors);
    return ok;
}
