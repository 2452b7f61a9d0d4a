#include "sim/experiment/job.h"

#include "sim/experiment/cell_actors.h"
#include "sim/experiment/price.h"
#include "sim/experiment/scenario_run.h"
#include "sim/experiment/timeline.h"

bool job_uses_sockets(const struct job *job)
{
    return job->history != NULL && cell_uses_sockets(job->cell);
}

static const struct cell *cell_at(const struct job *job, const struct job_context *context,
                                  size_t position)
{
    return &context->matrix->cells.items[job->cell_indexes.items[position]];
}

static bool differ_only_in_prices(const struct cell *a, const struct cell *b)
{
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (option_of(id)->stage < STAGE_BILL && !value_equal(a->written[id], b->written[id]))
            return false;
    }
    return true;
}

static bool has_run_at_other_prices(const struct job *job, const struct job_context *context,
                                    size_t position)
{
    for (size_t i = 0; i < position; i++) {
        if (differ_only_in_prices(cell_at(job, context, i), cell_at(job, context, position)))
            return true;
    }
    return false;
}

/* Gives one run's result to its cell, and to each later one that differs only in its prices. */
static bool bill_cells(const struct job *job, const struct job_context *context, size_t position,
                       struct timeline_result *result, struct error *err)
{
    struct record *record = &result->record;
    for (size_t i = position; i < job->cell_indexes.count; i++) {
        const struct cell *cell = cell_at(job, context, i);
        if (!differ_only_in_prices(cell, cell_at(job, context, position)))
            continue;
        for (enum option_id id = 0; id < AXIS_COUNT; id++) {
            if (option_of(id)->stage == STAGE_BILL)
                record->of[option_of(id)->field] = cell->written[id];
        }
        record->of[FIELD_KNOB] = value_text(cell->knob);
        record->of[FIELD_ON_TOP_OF] = value_text(cell->on_top_of);
        price_month(record, &result->children);
        if (!context->sink.take(context->sink.context, job->cell_indexes.items[i], record, err))
            return false;
    }
    return true;
}

static bool run_cell_apart(const struct job *job, const struct job_context *context,
                           size_t position, struct error *err)
{
    if (has_run_at_other_prices(job, context, position))
        return true;
    const struct cell *cell = cell_at(job, context, position);
    struct timeline_result result = {.record = cell_record(cell)};
    const struct timeline timeline = {.cell = cell,
                                      .corpus = job->corpus->repository.corpus,
                                      .history = job->history->shown,
                                      .start = job->start != NULL ? &job->start->caches : NULL,
                                      .bodies = context->bodies,
                                      .relay_cost = job->relay_cost};
    bool ok = true;
    if (job->history->unsupported != NULL)
        poll_record_unsupported(&result.record, job->history->unsupported);
    else if (cell->is_external)
        ok = timeline_run_outside(&timeline, &result, err);
    else
        ok = timeline_run_repeats(&timeline, &result, err);
    if (ok)
        ok = bill_cells(job, context, position, &result, err);
    timeline_result_free(&result);
    return ok;
}

bool job_run(struct job *job, const struct job_context *context, struct error *err)
{
    bool ok = true;
    if (job->history == NULL) {
        ok = cell_sync_from_empty(job->cell, job->corpus->repository.corpus, context->bodies,
                                  &job->caches, err);
    } else if (job->history->unsupported == NULL && !cell_is_timeline(job->cell)) {
        ok = scenario_run(job, context, err);
    } else {
        for (size_t i = 0; ok && i < job->cell_indexes.count; i++)
            ok = run_cell_apart(job, context, i, err);
    }
    if (job->start != NULL && atomic_fetch_sub(&job->start->followers, 1) == 1)
        caches_free(&job->start->caches);
    return ok;
}
