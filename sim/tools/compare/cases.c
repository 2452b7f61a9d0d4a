#include "sim/tools/compare/cases.h"

#include <math.h>

#include "sim/report/analysis/contrast.h"
#include "sim/report/analysis/means.h"
#include "sim/report/text/format.h"
#include "sim/report/text/intervals.h"

enum {
    CASE,
    FIGURE,
    OLD_VALUE,
    NEW_VALUE,
    CHANGE,
    OLD_OUTCOME,
    NEW_OUTCOME,
    REGRESSED,
    LEAST_CHANGE,
    MOST_CHANGE,
    SEEDS,
    COLUMN_COUNT
};

static const struct column columns[COLUMN_COUNT] = {
    [CASE] = {"case", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    [FIGURE] = {"figure", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    [OLD_VALUE] = {"old", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    [NEW_VALUE] = {"new", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    [CHANGE] = {"change", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_SHARE},
    [OLD_OUTCOME] = {"old_outcome", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    [NEW_OUTCOME] = {"new_outcome", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    [REGRESSED] = {"regressed", COLUMN_HEADLINE, VALUE_FLAG, QUANTITY_COUNT},
    [LEAST_CHANGE] = {"change_min", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_SHARE},
    [MOST_CHANGE] = {"change_max", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_SHARE},
    [SEEDS] = {"seeds", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT}};

/* CPU time and memory vary too much from run to run to be judged. */
static const struct figure {
    const char *name;
    enum field field;
    bool is_judged;
    bool is_trouble; /* which is worth a line only where there is some */
    bool is_total;   /* which grows with a timeline's length */
} figures[] = {{"bytes", FIELD_WIRE_BYTES, .is_judged = true, .is_total = true},
               {"requests", FIELD_REQUESTS, .is_judged = true, .is_total = true},
               {"time", FIELD_TIME_MS, .is_judged = true},
               {"monthly egress", FIELD_MONTHLY_EGRESS_BYTES, .is_judged = false},
               {"monthly cost", FIELD_MONTHLY_COST, .is_judged = false},
               {"median delay", FIELD_DELAY_MEDIAN_S, .is_judged = false},
               {"fallback polls", FIELD_FALLBACK_POLLS, .is_trouble = true, .is_total = true},
               {"files out of reach", FIELD_UNREACHABLE_OBJECTS, .is_trouble = true},
               {"CPU", FIELD_CLIENT_CPU_MS, .is_judged = false},
               {"memory", FIELD_CLIENT_PEAK_BYTES, .is_judged = false}};

void case_table_open(struct case_table *table, struct differences *changes, double most_increase)
{
    static const char *const headings[] = {"case", "figure", "old", "new", "change", ""};
    *table = (struct case_table){.changes = changes, .most_increase = most_increase};
    changes->sheet = (struct sheet){.columns = columns, .column_count = COLUMN_COUNT};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        buf_add_text(grid_cell(&table->grid, i < 2 ? ALIGN_LEFT : ALIGN_RIGHT), headings[i]);
    grid_end_row(&table->grid);
    table->grid.label_count = 2;
}

static void add_change(struct buf *out, const struct value *row)
{
    const struct interval change = {row[CHANGE].real, value_number(row[LEAST_CHANGE]),
                                    value_number(row[MOST_CHANGE])};
    /* A rise that fails a limit of 0% must not read as none. */
    if (change.estimate != 0 && fabs(change.estimate) < 0.0005)
        buf_printf(out, "%+.*f%%", (int)ceil(-log10(fabs(100 * change.estimate))),
                   100 * change.estimate);
    else
        buf_printf(out, "%+.1f%%", 100 * change.estimate);
    intervals_add_percents(out, change, 1, true);
}

static void add_line(struct case_table *table, const char *figure, enum field field,
                     const struct value shown[SIDE_COUNT], struct value *row)
{
    struct grid *grid = &table->grid;
    row[FIGURE] = value_text(record_column(field)->name);
    sheet_add_row(&table->changes->sheet, row);
    buf_add_text(grid_cell(grid, ALIGN_LEFT), row[CASE].text);
    buf_add_text(grid_cell(grid, ALIGN_LEFT), figure);
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        format_add_readable(grid_cell(grid, ALIGN_RIGHT), record_column(field), shown[side]);
    struct buf *change = grid_cell(grid, ALIGN_RIGHT);
    if (row[CHANGE].kind != VALUE_NULL)
        add_change(change, row);
    buf_add_text(grid_cell(grid, ALIGN_LEFT), row[REGRESSED].flag ? "worse" : "");
    grid_end_row(grid);
}

static struct value rounded(double number)
{
    return isnan(number) ? (struct value){0} : value_real(round_significant(number, 6));
}

static void set_figures(struct value *row, const struct value shown[SIDE_COUNT],
                        struct interval change)
{
    const bool has_interval = change.least < change.most;
    row[OLD_VALUE] = value_real(value_number(shown[OLD]));
    row[NEW_VALUE] = value_real(value_number(shown[NEW]));
    row[CHANGE] = rounded(change.estimate);
    row[LEAST_CHANGE] = rounded(has_interval ? change.least : NAN);
    row[MOST_CHANGE] = rounded(has_interval ? change.most : NAN);
}

/* Rounding keeps a rise of just the limit from passing it by a last digit. */
static bool rises_past(double before, double after, double most_increase)
{
    return isfinite(most_increase) &&
           round_significant(after, 12) > round_significant(before * (1 + most_increase), 12);
}

static bool is_busy(const struct value *row)
{
    return value_equal(row[FIELD_CPU_LIMITED], value_flag(true));
}

/* A cell that could not be verified is better than one that failed. */
static int rank_of(const struct value *row)
{
    return row_is_ok(row) + row_is_whole(row);
}

/* Two cases, cut down to the seeds that are compared. */
struct seeds {
    struct rows of[SIDE_COUNT];
    bool are_paired; /* so that the same seed has the same place in both */
};

static void seeds_free(struct seeds *seeds)
{
    ARRAY_FREE(&seeds->of[OLD]);
    ARRAY_FREE(&seeds->of[NEW]);
}

static struct seeds choose_seeds(struct case_table *table, struct case_pair pair)
{
    static const struct fields by_seed = {.has[FIELD_SEED] = true};
    struct seeds all = {
        .of = {rows_distinct(pair.of[OLD], &by_seed), rows_distinct(pair.of[NEW], &by_seed)}};
    struct seeds shared = {.are_paired = true};
    for (size_t i = 0; i < all.of[OLD].count; i++) {
        const struct value *old = all.of[OLD].items[i];
        const struct value *partner = rows_find(&all.of[NEW], FIELD_SEED, old[FIELD_SEED]);
        if (partner == NULL)
            continue;
        ARRAY_PUSH(&shared.of[OLD], old);
        ARRAY_PUSH(&shared.of[NEW], partner);
    }
    if (shared.of[OLD].count == 0) {
        table->has_unpaired_case = true;
        return all;
    }
    table->has_lone_seeds |= shared.of[OLD].count < MAX_OF(all.of[OLD].count, all.of[NEW].count);
    seeds_free(&all);
    return shared;
}

static const struct value *lowest_ranked(const struct rows *rows)
{
    const struct value *lowest = rows->items[0];
    for (size_t i = 1; i < rows->count; i++)
        lowest = rank_of(rows->items[i]) < rank_of(lowest) ? rows->items[i] : lowest;
    return lowest;
}

/* It shows a seed that got worse, or else the worst of each side. */
static bool compare_outcomes(struct case_table *table, const struct seeds *seeds, struct value *row)
{
    const struct value *old = lowest_ranked(&seeds->of[OLD]);
    const struct value *new = lowest_ranked(&seeds->of[NEW]);
    for (size_t i = 0;
         seeds->are_paired && i < seeds->of[OLD].count && rank_of(new) >= rank_of(old); i++) {
        if (rank_of(seeds->of[NEW].items[i]) < rank_of(seeds->of[OLD].items[i])) {
            old = seeds->of[OLD].items[i];
            new = seeds->of[NEW].items[i];
        }
    }
    const struct value outcomes[SIDE_COUNT] = {old[FIELD_OUTCOME], new[FIELD_OUTCOME]};
    const bool has_regressed = rank_of(new) < rank_of(old);
    row[OLD_OUTCOME] = outcomes[OLD];
    row[NEW_OUTCOME] = outcomes[NEW];
    row[REGRESSED] = value_flag(has_regressed);
    if (!row_is_whole(old) || !value_equal(outcomes[OLD], outcomes[NEW]))
        add_line(table, "outcome", FIELD_OUTCOME, outcomes, row);
    if (has_regressed && new[FIELD_REASON].kind == VALUE_TEXT)
        buf_printf(&table->changes->notes, "%s: %s\n", row[CASE].text, new[FIELD_REASON].text);
    return has_regressed;
}

static double mean_over(const struct rows *rows, enum field field)
{
    double sum = 0;
    for (size_t i = 0; i < rows->count; i++)
        sum += value_number(rows->items[i][field]);
    return sum / (double)rows->count;
}

/* What brings a new total to the old timeline's length, so that a shorter run is no saving. */
static double length_factor(const struct seeds *seeds)
{
    const double old_s = value_number(seeds->of[OLD].items[0][FIELD_DURATION_S]);
    const double new_s = value_number(seeds->of[NEW].items[0][FIELD_DURATION_S]);
    return old_s > 0 && new_s > 0 ? old_s / new_s : 1;
}

static struct value scaled(struct value figure, double factor)
{
    if (figure.kind == VALUE_INTEGER)
        figure.integer = (uint64_t)llround((double)figure.integer * factor);
    else if (figure.kind == VALUE_REAL)
        figure.real *= factor;
    return figure;
}

/* A client that gives up is cheap and fast, so no limit excuses more of these, in number or share.
 */
static bool compare_failed_polls(struct case_table *table, const struct seeds *seeds,
                                 struct value *row)
{
    struct value counts[SIDE_COUNT];
    double shares[SIDE_COUNT];
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        const double polls = mean_over(&seeds->of[side], FIELD_POLLS);
        counts[side] = value_real(mean_over(&seeds->of[side], FIELD_FAILED_POLLS));
        shares[side] = polls > 0 ? counts[side].real / polls : 0;
    }
    counts[NEW] = scaled(counts[NEW], length_factor(seeds));
    if (counts[OLD].real == 0 && counts[NEW].real == 0)
        return false;
    const bool has_regressed = rises_past(counts[OLD].real, counts[NEW].real, 0) ||
                               rises_past(shares[OLD], shares[NEW], 0);
    set_figures(row, counts, (struct interval){NAN, NAN, NAN});
    row[REGRESSED] = value_flag(has_regressed);
    add_line(table, "failed polls", FIELD_FAILED_POLLS, counts, row);
    if (has_regressed)
        buf_printf(&table->changes->notes, "%s: %s of the polls fail, where %s did\n",
                   row[CASE].text, quantity_format(QUANTITY_SHARE, shares[NEW]).text,
                   quantity_format(QUANTITY_SHARE, shares[OLD]).text);
    return has_regressed;
}

/* Adds a line of one figure, unless a side lacks it. */
static bool compare_figure(struct case_table *table, const struct seeds *seeds,
                           const struct value *const means[SIDE_COUNT], const struct figure *figure,
                           struct value *row)
{
    const enum field field = figure->field;
    const double factor = figure->is_total ? length_factor(seeds) : 1;
    const struct value shown[SIDE_COUNT] = {means[OLD][field], scaled(means[NEW][field], factor)};
    const double before = mean_over(&seeds->of[OLD], field);
    const double after = factor * mean_over(&seeds->of[NEW], field);
    const bool has_both = shown[OLD].kind != VALUE_NULL && shown[NEW].kind != VALUE_NULL;
    if (figure->is_trouble ? before + after == 0 : !has_both)
        return false;
    const bool is_noisy = field == FIELD_TIME_MS && (rows_any(&seeds->of[OLD], is_busy) ||
                                                     rows_any(&seeds->of[NEW], is_busy));
    table->has_unjudged_time |= is_noisy;
    const struct interval ratio = contrast_of(means[NEW], means[OLD], field).ratio;
    set_figures(row, shown,
                change_of_ratio((struct interval){factor * ratio.estimate, factor * ratio.least,
                                                  factor * ratio.most}));
    row[REGRESSED] = value_flag(figure->is_judged && !is_noisy &&
                                rises_past(before, after, table->most_increase));
    add_line(table, figure->name, field, shown, row);
    return row[REGRESSED].flag;
}

static bool compare_figures(struct case_table *table, const struct seeds *seeds, struct value *row)
{
    SCOPED(sheet_free) struct sheet store = record_sheet();
    const struct value *const means[SIDE_COUNT] = {mean_of_seeds(&seeds->of[OLD], &store),
                                                   mean_of_seeds(&seeds->of[NEW], &store)};
    bool has_regressed = false;
    if (!row_is_whole(means[OLD]) || !row_is_whole(means[NEW]))
        return false;
    table->has_means |= row_is_mean(means[OLD]) || row_is_mean(means[NEW]);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        has_regressed |= compare_figure(table, seeds, means, &figures[i], row);
    return has_regressed;
}

bool case_table_add(struct case_table *table, const char *name, struct case_pair pair)
{
    SCOPED(seeds_free) struct seeds seeds = choose_seeds(table, pair);
    struct value row[COLUMN_COUNT] = {
        [CASE] = value_text(name),
        [SEEDS] = value_integer(seeds.are_paired ? seeds.of[OLD].count : 0)};
    table->has_scaled_totals |= length_factor(&seeds) != 1;
    bool has_regressed = compare_outcomes(table, &seeds, row);
    has_regressed |= compare_failed_polls(table, &seeds, row);
    has_regressed |= compare_figures(table, &seeds, row);
    return has_regressed;
}

void case_table_finish(struct case_table *table)
{
    struct buf *notes = &table->changes->notes;
    grid_finish_fitted(&table->grid, &table->changes->table);
    if (table->has_means)
        buf_add_text(notes,
                     "figures are means over seeds; a change's 95% interval is in brackets\n");
    if (table->has_scaled_totals)
        buf_add_text(notes, "the new run's totals are scaled to the old one's duration\n");
    if (table->has_lone_seeds)
        buf_add_text(notes, "seeds that only one of the runs has are left out\n");
    if (table->has_unpaired_case)
        buf_add_text(notes, "the runs share no seed, so a change includes that of the history\n");
    if (table->has_unjudged_time && isfinite(table->most_increase))
        buf_add_text(notes,
                     "a time that the processor limited, as any without a link, is not judged\n");
}
