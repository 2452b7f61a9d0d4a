/* The same timeline under further seeds, each with a repository of its own. */

#include "sim/experiment/timeline.h"
#include "sim/workload/repository.h"

static void add_seed(struct timeline_result *result, const struct record *other)
{
    child_rows_add(&result->children, TABLE_SEEDS, other->of);
    record_widen_ranges(result->record.of, other->of);
}

/* Every seed has the same profiles, in the same order, unless it could not be run. */
static void take_worse_verdicts(struct timeline_result *result, const struct timeline_result *other)
{
    struct child_rows *children = &result->children;
    verdict_take_worse(result->record.of, other->record.of);
    struct value *reason = &result->record.of[FIELD_COLD_START_REASON];
    if (reason->kind == VALUE_TEXT && reason->text == other->reasons.of_cold_start.message) {
        result->reasons.of_cold_start = other->reasons.of_cold_start;
        reason->text = result->reasons.of_cold_start.message;
    }
    const size_t count =
        MIN_OF(children->count[TABLE_PROFILES], other->children.count[TABLE_PROFILES]);
    for (size_t i = 0; i < count; i++) {
        struct value own[FIELD_COUNT] = {0};
        struct value theirs[FIELD_COUNT] = {0};
        child_rows_get(children, TABLE_PROFILES, i, own);
        child_rows_get(&other->children, TABLE_PROFILES, i, theirs);
        verdict_take_worse(own, theirs);
        child_rows_set(children, TABLE_PROFILES, i, own);
    }
}

/* The repository is freed whatever the outcome. */
static bool run_anew(const struct cell *cell, struct body_cache *bodies,
                     struct repository *repository, struct timeline_result *result,
                     struct error *err)
{
    if (!repository_open(repository, cell->settings, cell, (struct warner){0}, err))
        return false;
    const struct step *last_step = repository_history(repository, cell, err);
    struct timeline timeline = {.cell = cell, .corpus = repository->corpus, .bodies = bodies};
    if (last_step == NULL || !repository_show(repository, cell, last_step, &timeline.history, err))
        return false;
    return timeline_run(&timeline, result, err);
}

static bool run_with_seed(const struct timeline *first, uint64_t seed,
                          struct timeline_result *result, struct error *err)
{
    struct cell cell = *first->cell;
    struct repository repository;
    struct timeline_result other = {0};
    cell_set(&cell, OPTION_SEED, value_integer(seed));
    bool ok = run_anew(&cell, first->bodies, &repository, &other, err);
    if (ok && record_is_wrong(other.record.of))
        ok = fail(err, "seed %s: %s", format_count(seed).text, other.reasons.of_limit.message);
    add_seed(result, &other.record);
    if (ok)
        take_worse_verdicts(result, &other);
    timeline_result_free(&other);
    repository_free(&repository);
    return ok;
}

bool timeline_run_repeats(const struct timeline *timeline, struct timeline_result *result,
                          struct error *err)
{
    /* An emulated cell repeats each poll instead. */
    const uint64_t seeds = cell_is_emulated(timeline->cell) ? 1 : timeline->cell->repeat;
    bool ok = timeline_run(timeline, result, err);
    if (ok && seeds > 1)
        add_seed(result, &result->record);
    for (uint64_t i = 1; ok && i < seeds; i++)
        ok = run_with_seed(timeline, timeline->corpus->seed + i, result, err);
    result->record.children = &result->children;
    return ok;
}
