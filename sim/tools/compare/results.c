#include "sim/tools/compare/changes.h"

#include <math.h>

#include "sim/report/text/format.h"
#include "sim/report/text/grid.h"
#include "sim/report/text/phrase.h"
#include "sim/results/results.h"

enum side { OLD, NEW };
enum {
    CASE,
    FIGURE,
    OLD_VALUE,
    NEW_VALUE,
    CHANGE,
    OLD_OUTCOME,
    NEW_OUTCOME,
    REGRESSED,
    COLUMN_COUNT
};
enum { MOST_UNMATCHED_NAMED = 20 };

static const struct column columns[COLUMN_COUNT] = {
    [CASE] = {"case", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    [FIGURE] = {"figure", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    [OLD_VALUE] = {"old", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    [NEW_VALUE] = {"new", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    [CHANGE] = {"change", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_SHARE},
    [OLD_OUTCOME] = {"old_outcome", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    [NEW_OUTCOME] = {"new_outcome", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    [REGRESSED] = {"regressed", COLUMN_HEADLINE, VALUE_FLAG, QUANTITY_COUNT}};

/* The last two vary too much from run to run, so they are shown but never judged. */
static const struct {
    const char *name;
    enum field field;
    bool is_judged;
} figures[] = {{"bytes", FIELD_WIRE_BYTES, true},
               {"requests", FIELD_REQUESTS, true},
               {"time", FIELD_TIME_MS, true},
               {"CPU", FIELD_CLIENT_CPU_MS, false},
               {"memory", FIELD_CLIENT_PEAK_BYTES, false}};

struct matching {
    struct results results[2];
    struct rows rows[2];
    struct rows both; /* the old, and then the new */
    struct fields shared;
    struct fields labels;
    double most_increase;
    struct differences *changes;
    struct grid grid;
    size_t pairs;
    size_t regressions;
    size_t unmatched;
    bool has_unjudged_time;
};

static bool load(struct matching *self, enum side side, const char *folder, struct error *err)
{
    struct results *results = &self->results[side];
    if (!results_load(results, folder, err))
        return false;
    results_sort(results);
    if (results->records.rows.count < results->shard_cells)
        buf_printf(&self->changes->notes, "%s is unfinished\n", folder);
    rows_of_sheet(&results->records, &self->rows[side]);
    rows_of_sheet(&results->records, &self->both);
    return true;
}

static void choose_axes(struct matching *self)
{
    const struct fields varying[2] = {rows_varying_axes(&self->rows[OLD]),
                                      rows_varying_axes(&self->rows[NEW])};
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const bool has[2] = {rows_first(&self->rows[OLD], field).kind != VALUE_NULL,
                             rows_first(&self->rows[NEW], field).kind != VALUE_NULL};
        /* These two say how a cell was run, and one machine may differ from another in them. */
        const bool is_method = field == FIELD_SHAPER || field == FIELD_REPEAT;
        self->shared.has[field] =
            record_column(field)->role == COLUMN_AXIS && has[OLD] && has[NEW] &&
            (!is_method || (varying[OLD].has[field] && varying[NEW].has[field]));
    }
    self->labels = rows_free_axes(&self->both);
    self->labels.has[FIELD_SCENARIO] = self->labels.has[FIELD_CHURN] = true;
    self->labels.has[FIELD_PROTOCOL] = rows_varying_axes(&self->both).has[FIELD_PROTOCOL];
}

static bool is_busy(const struct value *row)
{
    return value_equal(row[FIELD_CPU_LIMITED], value_flag(true));
}

/* A cell that could not be verified is better than one that failed. */
static int rank_of(const struct value *row)
{
    return row_is_ok(row) ? 2 : value_is(row[FIELD_OUTCOME], OUTCOME_NOT_VERIFIED);
}

static void add_line(struct grid *grid, const char *name, const char *figure,
                     const struct column *column, struct value before, struct value after,
                     const struct value *row)
{
    buf_add_text(grid_cell(grid, ALIGN_LEFT), name);
    buf_add_text(grid_cell(grid, ALIGN_LEFT), figure);
    format_add_readable(grid_cell(grid, ALIGN_RIGHT), column, before);
    format_add_readable(grid_cell(grid, ALIGN_RIGHT), column, after);
    struct buf *change = grid_cell(grid, ALIGN_RIGHT);
    if (row[CHANGE].kind != VALUE_NULL)
        buf_printf(change, "%+.1f%%", 100 * row[CHANGE].real);
    buf_add_text(grid_cell(grid, ALIGN_LEFT), row[REGRESSED].flag ? "worse" : "");
    grid_end_row(grid);
}

/* Adds a line of one figure, unless a side lacks it. Gives whether it has regressed. */
static bool compare_figure(struct matching *self, const struct value *const pair[2], size_t figure,
                           struct value *row)
{
    const enum field field = figures[figure].field;
    if (pair[OLD][field].kind == VALUE_NULL || pair[NEW][field].kind == VALUE_NULL)
        return false;
    const double before = value_number(pair[OLD][field]);
    const double after = value_number(pair[NEW][field]);
    const bool is_noisy = field == FIELD_TIME_MS && (is_busy(pair[OLD]) || is_busy(pair[NEW]));
    self->has_unjudged_time |= is_noisy;
    row[FIGURE] = value_text(record_column(field)->name);
    row[OLD_VALUE] = value_real(before);
    row[NEW_VALUE] = value_real(after);
    row[CHANGE] = before > 0 ? value_real(round_significant((after - before) / before, 6))
                             : (struct value){0};
    row[REGRESSED] =
        value_flag(figures[figure].is_judged && !is_noisy && isfinite(self->most_increase) &&
                   after - before > before * self->most_increase);
    add_line(&self->grid, row[CASE].text, figures[figure].name, record_column(field),
             pair[OLD][field], pair[NEW][field], row);
    sheet_add_row(&self->changes->sheet, row);
    return row[REGRESSED].flag;
}

static void compare_pair(struct matching *self, const struct value *const pair[2])
{
    SCOPED(buf_free) struct buf name = {0};
    struct value described[FIELD_COUNT];
    for (enum field field = 0; field < FIELD_COUNT; field++)
        described[field] =
            pair[NEW][field].kind != VALUE_NULL ? pair[NEW][field] : pair[OLD][field];
    phrase_case(&name, described, &self->labels);
    bool has_regressed = rank_of(pair[NEW]) < rank_of(pair[OLD]);
    struct value row[COLUMN_COUNT] = {[CASE] = value_text(buf_text(&name)),
                                      [FIGURE] = value_text("outcome"),
                                      [OLD_OUTCOME] = pair[OLD][FIELD_OUTCOME],
                                      [NEW_OUTCOME] = pair[NEW][FIELD_OUTCOME],
                                      [REGRESSED] = value_flag(has_regressed)};
    /* What a failed run cost says nothing of a whole one. */
    const bool are_whole = rank_of(pair[OLD]) > 0 && rank_of(pair[NEW]) > 0;
    if (!are_whole || !value_equal(row[OLD_OUTCOME], row[NEW_OUTCOME])) {
        add_line(&self->grid, row[CASE].text, "outcome", record_column(FIELD_OUTCOME),
                 row[OLD_OUTCOME], row[NEW_OUTCOME], row);
        sheet_add_row(&self->changes->sheet, row);
    }
    if (has_regressed && pair[NEW][FIELD_REASON].kind == VALUE_TEXT)
        buf_printf(&self->changes->notes, "%s: %s\n", row[CASE].text, pair[NEW][FIELD_REASON].text);
    for (size_t i = 0; are_whole && i < COUNT_OF(figures); i++)
        has_regressed |= compare_figure(self, pair, i, row);
    self->pairs++;
    self->regressions += has_regressed;
}

static void note_unmatched(struct matching *self, const struct value *row, enum side side)
{
    struct buf *notes = &self->changes->notes;
    if (self->unmatched++ >= MOST_UNMATCHED_NAMED)
        return;
    buf_printf(notes, "only the %s results have ", side == OLD ? "old" : "new");
    phrase_case(notes, row, &self->labels);
    buf_add_byte(notes, '\n');
}

static bool is_old(const struct matching *self, const struct value *row)
{
    return map_get(&self->results[OLD].by_cell,
                   span_of(&row[FIELD_CELL].integer, sizeof(uint64_t))) == row;
}

/* One side may vary an axis that the other lacks, and then one cell is the partner of several. */
static bool compare_group(struct matching *self, const struct rows *group, struct error *err)
{
    size_t old_count = 0;
    while (old_count < group->count && is_old(self, group->items[old_count]))
        old_count++;
    const size_t new_count = group->count - old_count;
    if (old_count > 1 && new_count > 1)
        return fail(
            err,
            "each folder varies an axis that the other lacks, so their cells cannot be paired");
    for (size_t i = 0; (old_count == 0 || new_count == 0) && i < group->count; i++)
        note_unmatched(self, group->items[i], old_count > 0 ? OLD : NEW);
    for (size_t i = 0; i < old_count * new_count; i++)
        compare_pair(self, (const struct value *const[]){group->items[i % old_count],
                                                         group->items[old_count + i % new_count]});
    return true;
}

static bool fail_unmatched(const struct matching *self, struct error *err)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        bool has_common = !self->shared.has[field];
        for (size_t i = 0; !has_common && i < self->rows[OLD].count; i++)
            has_common =
                rows_find(&self->rows[NEW], field, self->rows[OLD].items[i][field]) != NULL;
        if (!has_common)
            return fail(err, "no cell has a partner: the two folders differ in %s",
                        record_column(field)->name);
    }
    return fail(err, "no cell has a partner");
}

static void conclude(struct matching *self)
{
    struct differences *changes = self->changes;
    grid_finish_fitted(&self->grid, &changes->table);
    if (self->unmatched > MOST_UNMATCHED_NAMED)
        buf_printf(&changes->notes, "%zu more cells have no partner\n",
                   self->unmatched - MOST_UNMATCHED_NAMED);
    if (self->has_unjudged_time && isfinite(self->most_increase))
        buf_add_text(&changes->notes,
                     "a time that the processor limited, as any without a link, is not judged\n");
    changes->has_regressed = self->regressions > 0;
    error_set(&changes->regression, "%zu of %zu cells got worse", self->regressions, self->pairs);
}

static bool compare_cells(struct matching *self, struct error *err)
{
    choose_axes(self);
    SCOPED(groups_free) struct groups groups = rows_group(&self->both, &self->shared);
    for (size_t i = 0; i < groups.count; i++) {
        if (!compare_group(self, &groups.items[i], err))
            return false;
    }
    return self->pairs > 0 || fail_unmatched(self, err);
}

bool compare_results(const char *old_folder, const char *new_folder, double most_increase,
                     struct differences *changes, struct error *err)
{
    static const char *const headings[] = {"case", "figure", "old", "new", "change", ""};
    struct matching self = {.results = {results_new(), results_new()},
                            .most_increase = most_increase,
                            .changes = changes};
    changes->sheet = (struct sheet){.columns = columns, .column_count = COLUMN_COUNT};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        buf_add_text(grid_cell(&self.grid, i < 2 ? ALIGN_LEFT : ALIGN_RIGHT), headings[i]);
    grid_end_row(&self.grid);
    self.grid.label_count = 2;
    const bool ok = load(&self, OLD, old_folder, err) && load(&self, NEW, new_folder, err) &&
                    compare_cells(&self, err);
    if (ok)
        conclude(&self);
    else
        grid_free(&self.grid);
    ARRAY_FREE(&self.both);
    for (enum side side = OLD; side <= NEW; side++) {
        ARRAY_FREE(&self.rows[side]);
        results_free(&self.results[side]);
    }
    return ok;
}
