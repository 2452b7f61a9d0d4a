#include "sim/experiment/job.h"

#include "sim/experiment/cell_actors.h"
#include "sim/experiment/scenario_run.h"
#include "sim/experiment/timeline.h"

bool job_uses_sockets(const struct job *job)
{
    return job->history != NULL && cell_uses_sockets(job->cell);
}

static bool run_cell_apart(const struct job *job, const struct job_context *context,
                           size_t position, struct error *err)
{
    const struct cell *cell = &context->matrix->cells.items[job->cell_indexes.items[position]];
    struct timeline_result result = {.record = cell_record(cell)};
    const struct timeline timeline = {.cell = cell,
                                      .corpus = job->corpus->repository.corpus,
                                      .history = job->history->shown,
                                      .start = job->start != NULL ? &job->start->caches : NULL,
                                      .bodies = context->bodies};
    bool ok = true;
    if (job->history->unsupported != NULL)
        poll_record_unsupported(&result.record, job->history->unsupported);
    else if (cell->is_external)
        ok = timeline_run_outside(&timeline, &result, err);
    else
        ok = timeline_run_repeats(&timeline, &result, err);
    if (ok)
        ok = context->sink.take(context->sink.context, job->cell_indexes.items[position],
                                &result.record, err);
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
