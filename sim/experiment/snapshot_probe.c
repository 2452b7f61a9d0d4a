#include "sim/experiment/snapshot_probe.h"

#include "sim/actors/publication_schedule.h"
#include "sim/experiment/cell_actors.h"
#include "sim/workload/repository.h"

static bool ignore_shown(void *context, int64_t until_ns, struct error *err)
{
    (void)context;
    (void)until_ns;
    (void)err;
    return true;
}

static bool play_timeline(const struct cell *cell, struct repository *repository,
                          const struct cell_actors *actors, const struct step *last,
                          uint64_t *bytes, struct error *err)
{
    SCOPED(engine_free) struct engine engine = {0};
    struct timeline_settings timeline;
    struct schedule_setup setup = {.engine = &engine,
                                   .publishers = actors->publishers,
                                   .workload = &actors->workload,
                                   .timeline = &timeline,
                                   .observer.on_shown = ignore_shown};
    if (!repository_show(repository, cell, last, &setup.history, err) ||
        !cell_timeline(cell, &timeline, err) ||
        !timeline_find_hosts(&timeline, &repository->corpus->hosts, err) ||
        !timeline_settle_duration(&timeline, setup.history.over[0], actors->workload.warm_up_s,
                                  err))
        return false;
    struct publication_schedule *schedule = publication_schedule_new(&setup, err);
    const bool ok = schedule != NULL && engine_run(&engine, err);
    if (ok)
        *bytes = publication_schedule_storage(schedule).largest_snapshot_bytes;
    publication_schedule_free(schedule);
    return ok;
}

static bool show_last_step(const struct cell_actors *actors, const struct step *last,
                           uint64_t *bytes, struct error *err)
{
    const struct published *published = publishers_usual(actors->publishers);
    if (!publishers_show(actors->publishers, last, last, MAX_OF(last->time_s, published->now_s),
                         err))
        return false;
    *bytes = 0;
    for (size_t i = 0; i < published->source_count; i++)
        *bytes = MAX_OF(
            *bytes,
            estimator_storage(published->estimator, i, published->now_s).largest_snapshot_bytes);
    return true;
}

bool snapshot_probe(const struct cell *cell, uint64_t *bytes, struct error *err)
{
    struct cell cheap = *cell;
    cell_set(&cheap, OPTION_FIDELITY, value_text("sizes"));
    cell_set(&cheap, OPTION_MODE, value_text("sim"));
    cell_set(&cheap, OPTION_FAULT, (struct value){0});
    SCOPED(repository_free) struct repository repository = {0};
    if (!repository_open(&repository, cell->settings, &cheap, (struct warner){0}, err))
        return false;
    const struct step *last = repository_history(&repository, &cheap, err);
    SCOPED(cell_actors_free) struct cell_actors actors = {0};
    if (last == NULL || !cell_actors_open(&actors, &cheap, repository.corpus, NULL, err))
        return false;
    if (cell_is_timeline(cell))
        return play_timeline(&cheap, &repository, &actors, last, bytes, err);
    return show_last_step(&actors, last, bytes, err);
}
