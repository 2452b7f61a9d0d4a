#include "sim/experiment/job.h"

#include "sim/experiment/population.h"
#include "sim/experiment/venue.h"

/* A client that polls once after each step of a short history. */
struct follower {
    struct job *job;
    const struct job_context *context;
    struct venue venue;
    struct caches caches;
};

bool job_is_emulated(const struct job *job)
{
    return job->history != NULL && cell_is_emulated(job->cell);
}

static const struct cell *cell_at(const struct job *job, const struct job_context *context,
                                  size_t position)
{
    return &context->matrix->cells.items[job->cell_indexes.items[position]];
}

static struct cycle_setup setup_on(struct venue *venue, const struct link *link)
{
    return (struct cycle_setup){
        .circumstances = {.client = venue->clients.items, .link = link, .fault = venue->fault},
        .provider = &venue->provider,
        .now_s = venue->provider.now_s,
        .fallback = &venue->fallback,
        .fallback_step = venue->provider.step};
}

/* The provider remembers the sync, so each further link costs only its timing. */
static bool record_cell(struct follower *follower, size_t position, struct error *err)
{
    struct venue *venue = &follower->venue;
    const struct cell *cell = cell_at(follower->job, follower->context, position);
    const bool is_emulated = cell_is_emulated(cell);
    struct link described;
    const struct link *link = cell_link(cell, &described) ? &described : NULL;
    struct record record = poll_record_start(cell, &venue->clients, link);
    const struct cycle_setup setup = setup_on(venue, link);
    struct caches caches = {0};
    struct cycle cycle = {0};
    struct emulated emulated;
    struct error reason;
    /* An emulated poll is simulated too, which encodes its bodies. */
    bool ok = caches_clone(&caches, &follower->caches, err) &&
              episode_run(&setup, EPISODE_ALONE, &caches, &cycle, err);
    const uint64_t round_trips = cycle.poll.ledger.round_trips;
    caches_free(&caches);
    if (is_emulated && venue_cannot_emulate(venue, &cycle) != NULL) {
        poll_record_unsupported(&record, venue_cannot_emulate(venue, &cycle));
    } else {
        ok = ok && (!is_emulated ||
                    venue_emulate(cell, &setup, &follower->caches, &cycle, &emulated, err));
        poll_record_cycle(&record, &cycle, venue->clients.items, &reason);
        if (ok && is_emulated)
            poll_record_emulated(&record, &emulated, venue->provider.protocol, round_trips,
                                 link != NULL);
        upstream_record(&venue->upstream, &record);
    }
    const struct record_sink *sink = &follower->context->sink;
    return ok &&
           sink->take(sink->context, follower->job->cell_indexes.items[position], &record, err);
}

static bool poll_and_record(struct follower *follower, struct error *err)
{
    struct provider *provider = &follower->venue.provider;
    const struct plan_history *history = follower->job->history;
    const uint32_t depth = provider->step->depth;
    const bool is_interrupted =
        history != NULL && history->interruption != NULL && history->last_step == provider->step;
    bool ok =
        (!is_interrupted ||
         provider_publish(provider, history->interruption,
                          MAX_OF(history->interruption->time_s, provider->now_s + POLL_INTERVAL_S),
                          err)) &&
        upstream_follow(&follower->venue.upstream, provider->step, provider->now_s, true, err);
    for (size_t i = 0; ok && i < follower->job->cell_indexes.count; i++) {
        const struct value step = cell_at(follower->job, follower->context, i)->of[OPTION_STEP];
        ok = (step.kind != VALUE_NULL && step.integer != depth) || record_cell(follower, i, err);
    }
    const struct cycle_setup setup = setup_on(&follower->venue, NULL);
    return ok && episode_run(&setup, EPISODE_ALONE, &follower->caches, &(struct cycle){0}, err);
}

static bool follow_history(struct follower *follower, struct error *err)
{
    const struct job *job = follower->job;
    const struct step *last = job->history->last_step;
    struct provider *provider = &follower->venue.provider;
    bool ok = caches_at_baseline(&follower->caches, provider,
                                 job->start != NULL ? &job->start->stores : NULL, err);
    /* Even a history in which nothing happens has its poll. */
    for (uint32_t depth = 1; ok && depth <= MAX_OF(last->depth, 1); depth++) {
        const struct step *step = step_at_depth(last, depth);
        ok = provider_publish(provider, step,
                              MAX_OF(step->time_s, provider->now_s + POLL_INTERVAL_S), err) &&
             poll_and_record(follower, err);
    }
    return ok;
}

static bool run_short_history(struct job *job, const struct job_context *context, struct error *err)
{
    struct follower follower = {.job = job, .context = context};
    const struct provider *provider = &follower.venue.provider;
    bool ok = venue_open(&follower.venue, job->cell, job->corpus->repository.corpus,
                         context->bodies, job->history == NULL, err);
    if (ok && job_starts_empty(job))
        ok = caches_empty(&follower.caches, provider, err) && poll_and_record(&follower, err) &&
             (job->followers == 0 || caches_party(&follower.caches, provider, &job->stores, err));
    else if (ok)
        ok = follow_history(&follower, err);
    caches_free(&follower.caches);
    venue_free(&follower.venue);
    return ok;
}

static bool run_cell_apart(const struct job *job, const struct job_context *context,
                           size_t position, struct error *err)
{
    const struct cell *cell = cell_at(job, context, position);
    struct timeline_result result = {.record = cell_record(cell)};
    bool ok = true;
    if (job->history->unsupported != NULL)
        poll_record_unsupported(&result.record, job->history->unsupported);
    else
        ok = timeline_run_repeats(
            &(struct timeline){.cell = cell,
                               .corpus = job->corpus->repository.corpus,
                               .last_step = job->history->last_step,
                               .start = job->start != NULL ? &job->start->stores : NULL,
                               .bodies = context->bodies},
            &result, err);
    ok = ok && context->sink.take(context->sink.context, job->cell_indexes.items[position],
                                  &result.record, err);
    timeline_result_free(&result);
    return ok;
}

bool job_run(struct job *job, const struct job_context *context, struct error *err)
{
    bool ok = true;
    if (job->history == NULL ||
        (job->history->unsupported == NULL && cell_scenario(job->cell) != SCENARIO_TIMELINE)) {
        ok = run_short_history(job, context, err);
    } else {
        for (size_t i = 0; ok && i < job->cell_indexes.count; i++)
            ok = run_cell_apart(job, context, i, err);
    }
    if (job->start != NULL && atomic_fetch_sub(&job->start->followers, 1) == 1)
        store_set_free(&job->start->stores);
    return ok;
}
