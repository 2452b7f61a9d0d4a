/* A plan over years: when each cap is passed, and what each year takes. */
#include "sim/report/sections/sections.h"

#include "sim/report/analysis/forecasts.h"
#include "sim/report/analysis/means.h"
#include "sim/report/sections/bill.h"
#include "sim/report/sections/verdict.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/figure_table.h"
#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

static bool is_over_cap(const struct value *month)
{
    return month[FIELD_SNAPSHOT_BYTES].integer > month[FIELD_CAP_BYTES].integer;
}

/* Of one validator's months, without the full stop. */
static void add_crossings(struct buf *out, const struct rows *months)
{
    const struct value *first = months->items[0];
    SCOPED(buf_free) struct buf validator = {0};
    phrase_with_names(&validator, first[FIELD_CLIENT]);
    const char *name = buf_text(&validator);
    if (first[FIELD_CAP_BYTES].kind == VALUE_NULL) {
        buf_printf(out, "%s has no cap", name);
        return;
    }
    const struct short_text cap =
        quantity_format(QUANTITY_SIZE, value_number(first[FIELD_CAP_BYTES]));
    bool has_passed = is_over_cap(first);
    if (has_passed)
        buf_printf(out, "Your snapshot is over %s's cap from the start", name);
    for (size_t i = 1; i < months->count; i++) {
        const struct value *row = months->items[i];
        if (is_over_cap(row) == is_over_cap(months->items[i - 1]))
            continue;
        if (!has_passed)
            buf_printf(out, "Your snapshot passes %s's cap", name);
        else
            buf_add_text(out, is_over_cap(row) ? ", then passes it again"
                                               : ", then falls back under it");
        buf_printf(out, " in month %s", format_count(row[FIELD_MONTH].integer).text);
        has_passed = true;
    }
    if (!has_passed)
        buf_printf(out, "Your snapshot stays under %s's cap through month %s", name,
                   format_count(months->items[months->count - 1][FIELD_MONTH].integer).text);
    buf_printf(out, ". That cap is %s", cap.text);
}

/* Gives how early a validator's cap is passed, for sorting. */
static uint64_t first_month_over(const struct rows *months)
{
    if (!rows_have(months, FIELD_CAP_BYTES))
        return UINT64_MAX;
    for (size_t i = 0; i < months->count; i++) {
        if (is_over_cap(months->items[i]))
            return months->items[i][FIELD_MONTH].integer;
    }
    return UINT64_MAX - 1;
}

static int compare_validators(const void *left, const void *right)
{
    const struct rows *a = left;
    const struct rows *b = right;
    if (first_month_over(a) != first_month_over(b))
        return ORDER_OF(first_month_over(a), first_month_over(b));
    return strcmp(a->items[0][FIELD_CLIENT].text, b->items[0][FIELD_CLIENT].text);
}

/* A row for each plan and validator, with its sentence in place of a reason. */
static struct rows sentences_of(struct forecasts *forecasts)
{
    struct rows sentences = {0};
    for (size_t i = 0; i < forecasts->months.count; i++) {
        SCOPED(groups_free)
        struct groups validators =
            rows_group(&forecasts->months.items[i], &(struct fields){.has[FIELD_CLIENT] = true});
        ARRAY_SORT(&validators, compare_validators);
        for (size_t j = 0; j < validators.count; j++) {
            SCOPED(buf_free) struct buf text = {0};
            struct value *row = sheet_add_row(&forecasts->store, validators.items[j].items[0]);
            add_crossings(&text, &validators.items[j]);
            row[FIELD_REASON] = value_text(arena_text(&forecasts->store.arena, buf_span(&text)));
            ARRAY_PUSH(&sentences, row);
        }
    }
    return sentences;
}

/* The axes that make a difference to one validator's sentences. */
static struct fields telling_axes(const struct rows *all, const struct value *row,
                                  struct fields axes)
{
    static const struct fields sentence = {.has[FIELD_REASON] = true};
    SCOPED_MEMORY struct rows own = {0};
    for (size_t i = 0; i < all->count; i++) {
        if (value_equal(all->items[i][FIELD_CLIENT], row[FIELD_CLIENT]))
            ARRAY_PUSH(&own, all->items[i]);
    }
    axes.has[FIELD_SEED] = true;
    for (enum field axis = FIELD_COUNT; axis-- > 0;) {
        if (!axes.has[axis])
            continue;
        axes.has[axis] = false;
        axes.has[axis] = !rows_settle(&own, &axes, &sentence);
    }
    return axes;
}

void forecast_caps(struct section *section, const struct analysis *analysis)
{
    SCOPED(forecasts_free) struct forecasts forecasts = forecasts_find(analysis);
    SCOPED_MEMORY struct rows sentences = sentences_of(&forecasts);
    SCOPED(buf_free) struct buf line = {0};
    for (size_t i = 0; i < sentences.count; i++) {
        const struct value *row = sentences.items[i];
        const struct fields axes = telling_axes(&sentences, row, forecasts.axes);
        SCOPED(buf_free) struct buf label = {0};
        phrase_case(&label, row, &axes);
        buf_clear(&line);
        if (label.len > 0)
            buf_printf(&line, "With %s: ", buf_text(&label));
        buf_printf(&line, "%s.\n", row[FIELD_REASON].text);
        if (strstr(buf_text(&section->lines), buf_text(&line)) == NULL)
            buf_add(&section->lines, buf_span(&line));
    }
}

static bool has_retired(const struct value *row)
{
    return row[FIELD_RETIRE_YEAR].kind != VALUE_NULL &&
           value_number(row[FIELD_YEAR]) >= value_number(row[FIELD_RETIRE_YEAR]);
}

static void add_migrated(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    if (has_retired(row))
        buf_add_text(out, "RSA retired");
    else if (row[FIELD_MIGRATED].kind == VALUE_NULL)
        buf_add_byte(out, '-');
    else
        buf_printf(out, "%.3g%%", 100 * value_number(row[FIELD_MIGRATED]));
}

static bool is_billed_on_fallback(const struct value *row)
{
    return row_fell_back(row) && !row_has_no_month(row);
}

void forecast_table(struct section *section, const struct analysis *analysis)
{
    static const struct figure_column columns[] = {{"size", FIELD_GROWTH_FACTOR, NULL},
                                                   {"migrated", FIELD_MIGRATED, add_migrated},
                                                   {"snapshot", FIELD_LARGEST_SNAPSHOT_BYTES, NULL},
                                                   {"storage", FIELD_SERVER_STORAGE_BYTES, NULL},
                                                   {"egress", FIELD_MONTHLY_EGRESS_BYTES, NULL},
                                                   {"cost", FIELD_MONTHLY_COST, NULL},
                                                   {"verdict", FIELD_COLD_START, verdict_add_cell},
                                                   {0}};
    SCOPED(forecasts_free) struct forecasts forecasts = forecasts_find(analysis);
    SCOPED_MEMORY struct rows all = groups_flatten(&forecasts.years);
    SCOPED_MEMORY struct rows rows = rows_select(&all, row_is_timeline);
    if (rows.count == 0)
        return;
    struct fields labels = rows_free_axes(&rows);
    labels.has[FIELD_MIGRATED] = false;
    labels.has[FIELD_SUITE] = labels.has[FIELD_PROTOCOL] = true;
    buf_add_text(
        &section->intro,
        "Size is the multiple of year 0's. Storage is the rsync tree, and the snapshots and "
        "deltas that are still kept. Egress and cost are for 30 days.");
    figure_table_fill(&section->grid, &rows, &labels, columns, NULL);
    bill_add_missing_months(&section->lines, &rows);
    if (rows_any(&rows, is_billed_on_fallback))
        buf_add_text(&section->lines,
                     "Each year's clients start on RRDP, so a bill beyond a cap is "
                     "that of the first month beyond it.\n");
    if (!rows_any(&rows, row_is_mean))
        buf_add_text(&section->lines,
                     "These figures are from one seed. --seed 1..5 shows how much is chance.\n");
    caveats_add_marks(&section->lines, &rows);
}
