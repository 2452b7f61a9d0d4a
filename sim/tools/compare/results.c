#include "sim/tools/compare/changes.h"

#include <inttypes.h>

#include "sim/report/analysis/defaults.h"
#include "sim/report/analysis/means.h"
#include "sim/report/text/format.h"
#include "sim/report/text/phrase.h"
#include "sim/results/results.h"
#include "sim/tools/compare/cases.h"
#include "sim/tools/compare/meaning.h"

enum { MOST_UNMATCHED_NAMED = 20, MOST_VALUES_NAMED = 4 };

struct comparison {
    const char *folders[SIDE_COUNT];
    struct results results[SIDE_COUNT];
    struct sheet stores[SIDE_COUNT];
    struct rows runs[SIDE_COUNT]; /* one for each seed of each cell */
    struct pairing pairing;
    struct fields labels;
    struct differences *changes;
};

static bool load(struct comparison *self, enum side side, struct error *err)
{
    struct results *results = &self->results[side];
    SCOPED_MEMORY struct rows records = {0};
    if (!results_load(results, self->folders[side], err))
        return false;
    results_sort(results);
    for (size_t i = 0; i < results->records.rows.count; i++) {
        struct value *record = results->records.rows.items[i];
        axes_respell(record, &results->records.arena);
        /* The median of repeats on real sockets is kept, as one slow run must not fail a build. */
        record[FIELD_TIME_MEAN_MS] = (struct value){0};
    }
    rows_of_sheet(&results->records, &records);
    rows_mark_defaults(&records, &self->stores[side]);
    self->stores[side].children = results->records.children;
    self->runs[side] = rows_of_seeds(&records, &self->stores[side]);
    return true;
}

/* What was not run might have been worse. A shard will do against the same shard. */
static bool check_complete(const struct comparison *self, struct error *err)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        const struct results *results = &self->results[side];
        if (!results_are_finished(results))
            return fail(err, "%s is unfinished, with %zu of %" PRIu64 " cases", self->folders[side],
                        results->records.rows.count, results->shard_cells);
        const enum side other = side == OLD ? NEW : OLD;
        const struct shard theirs = self->results[other].shard;
        if (results->shard.count > 1 &&
            (results->shard.count != theirs.count || results->shard.index != theirs.index))
            return fail(err,
                        "%s is only shard %" PRIu64 " of %" PRIu64 "; merge the shards with report",
                        self->folders[side], results->shard.index, results->shard.count);
    }
    return true;
}

static bool fail_unmatched(const struct comparison *self, struct error *err)
{
    const struct fields *telling = self->pairing.telling;
    if (!check_complete(self, err))
        return false;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if ((telling[OLD].has[field] || telling[NEW].has[field]) &&
            !runs_share_value(self->runs, field))
            return fail(err,
                        "no case has a partner: the two folders differ in %s, and each has "
                        "several cases that could be meant",
                        record_column(field)->name);
    }
    return fail(err, "no case has a partner");
}

static void choose_labels(struct comparison *self)
{
    const struct fields *telling = self->pairing.telling;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        self->labels.has[field] = telling[OLD].has[field] || telling[NEW].has[field];
    self->labels.has[FIELD_SCENARIO] = self->labels.has[FIELD_CHURN] = true;
}

/* Where partners differ, the pair is named after the side that has several values. */
static void add_name(struct buf *out, const struct comparison *self, struct case_pair pair)
{
    const struct fields *telling = self->pairing.telling;
    struct value described[FIELD_COUNT];
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const bool is_new = telling[NEW].has[field] && rows_have(pair.of[NEW], field);
        const enum side side = telling[OLD].has[field] && !is_new ? OLD : NEW;
        described[field] = pair.of[side]->items[0][field];
    }
    phrase_case(out, described, &self->labels);
}

static void add_values(struct buf *out, const struct rows *rows, enum field field)
{
    struct fields only = {0};
    only.has[field] = true;
    SCOPED_MEMORY struct rows distinct = rows_distinct(rows, &only);
    for (size_t i = 0; i < MIN_OF(distinct.count, (size_t)MOST_VALUES_NAMED); i++) {
        buf_add_text(out, i > 0 ? " or " : "");
        if (distinct.items[i][field].kind == VALUE_NULL)
            buf_add_text(out, "not given");
        else
            format_add_readable(out, record_column(field), distinct.items[i][field]);
    }
    buf_add_text(out, distinct.count > MOST_VALUES_NAMED ? " or others" : "");
}

static void note_design(const struct comparison *self, enum field field)
{
    struct buf *notes = &self->changes->notes;
    SCOPED_MEMORY struct rows olds = {0};
    SCOPED_MEMORY struct rows news = {0};
    for (size_t i = 0; i < self->pairing.pairs.count; i++) {
        const struct value *old = self->pairing.pairs.items[i].of[OLD]->items[0];
        const struct value *new = self->pairing.pairs.items[i].of[NEW]->items[0];
        if (axis_means_same(old, new, field))
            continue;
        ARRAY_PUSH(&olds, old);
        ARRAY_PUSH(&news, new);
    }
    if (olds.count == 0)
        return;
    buf_printf(notes, "the runs differ in %s: ", field_words(field));
    add_values(notes, &olds, field);
    buf_add_text(notes, " in the old, and ");
    add_values(notes, &news, field);
    buf_add_text(notes, " in the new\n");
}

static void note_unmatched(const struct comparison *self, enum side side)
{
    struct buf *notes = &self->changes->notes;
    const struct rows *unmatched = &self->pairing.unmatched[side];
    const char *age = side == OLD ? "old" : "new";
    for (size_t i = 0; i < MIN_OF(unmatched->count, (size_t)MOST_UNMATCHED_NAMED); i++) {
        buf_printf(notes, "only the %s results have ", age);
        phrase_case(notes, unmatched->items[i], &self->labels);
        buf_add_byte(notes, '\n');
    }
    if (unmatched->count > MOST_UNMATCHED_NAMED)
        buf_printf(notes, "%zu more of the %s cases have no partner\n",
                   unmatched->count - MOST_UNMATCHED_NAMED, age);
}

static bool compare_cases(struct comparison *self, double most_increase, struct error *err)
{
    struct differences *changes = self->changes;
    struct case_table table;
    size_t regressions = 0;
    pairing_open(&self->pairing, self->runs);
    const size_t count = self->pairing.pairs.count;
    if (count == 0)
        return fail_unmatched(self, err);
    choose_labels(self);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (field_defines_case(field))
            note_design(self, field);
    }
    case_table_open(&table, changes, most_increase);
    for (size_t i = 0; i < count; i++) {
        SCOPED(buf_free) struct buf name = {0};
        add_name(&name, self, self->pairing.pairs.items[i]);
        regressions += case_table_add(&table, buf_text(&name), self->pairing.pairs.items[i]);
    }
    case_table_finish(&table);
    note_unmatched(self, OLD);
    note_unmatched(self, NEW);
    error_set(&changes->regression, "%zu of %zu cases got worse", regressions, count);
    changes->has_regressed = !check_complete(self, &changes->regression) || regressions > 0;
    return true;
}

bool compare_results(const char *old_folder, const char *new_folder, double most_increase,
                     struct differences *changes, struct error *err)
{
    struct comparison self = {.folders = {old_folder, new_folder},
                              .results = {results_new(), results_new()},
                              .stores = {record_sheet(), record_sheet()},
                              .changes = changes};
    const bool ok =
        load(&self, OLD, err) && load(&self, NEW, err) && compare_cases(&self, most_increase, err);
    pairing_free(&self.pairing);
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        ARRAY_FREE(&self.runs[side]);
        sheet_free(&self.stores[side]);
        results_free(&self.results[side]);
    }
    return ok;
}
