/* What the records show, in sentences. */
#include "sim/report/sections/sections.h"

#include <math.h>

#include "sim/report/analysis/contrast.h"
#include "sim/report/analysis/crossing.h"
#include "sim/report/analysis/means.h"
#include "sim/report/text/phrase.h"

struct number_range {
    size_t count;
    double least;
    double most;
};

static void extend(struct number_range *range, double number)
{
    range->least = range->count == 0 ? number : fmin(range->least, number);
    range->most = range->count++ == 0 ? number : fmax(range->most, number);
}

static bool is_time(const struct view *view)
{
    return view->measure == FIELD_TIME_MS;
}

static const char *occasion_of(const struct view *view, const struct value *row)
{
    if (!row_is_timeline(row))
        return phrase_occasion(row);
    return is_time(view) ? "in a mean poll" : "in all that a client sends and receives";
}

struct wins {
    struct number_range figures;
    bool is_hypothetical;
};

static struct wins wins_of(const struct view *view, const struct groups *cases,
                           struct value protocol)
{
    struct wins wins = {0};
    for (size_t i = 0; i < cases->count; i++) {
        const struct value *row = rows_find(&cases->items[i], FIELD_PROTOCOL, protocol);
        if (!row_ties_with(row, rows_cheapest(&cases->items[i], view->measure), view->measure))
            continue;
        extend(&wins.figures, value_number(row[view->measure]));
        wins.is_hypothetical |= row_is_hypothetical(row);
    }
    return wins;
}

/* Gives how many protocols it named. */
static size_t name_winners(struct buf *out, const struct view *view, const struct groups *cases)
{
    const enum quantity quantity = record_column(view->measure)->quantity;
    size_t named = 0;
    for (size_t i = 0; i < view->protocols.count; i++) {
        const char *protocol = view->protocols.items[i].text;
        const struct wins wins = wins_of(view, cases, view->protocols.items[i]);
        if (wins.figures.count == 0)
            continue;
        if (named > 0)
            buf_printf(out, ", and %s", protocol);
        else
            buf_printf(out, "%s is the %s", protocol, is_time(view) ? "fastest" : "cheapest");
        if (cases->count > 1 && named > 0)
            buf_printf(out, " in %zu", wins.figures.count);
        else if (wins.figures.count < cases->count)
            buf_printf(out, " in %zu of %zu cases", wins.figures.count, cases->count);
        else if (cases->count > 1)
            buf_add_text(out, " in every case");
        buf_add_text(out, cases->count == 1 && named > 0 ? " ties with it (" : " (");
        phrase_range(out, quantity_format(quantity, wins.figures.least),
                     quantity_format(quantity, wins.figures.most));
        buf_add_text(out, wins.is_hypothetical ? "; hypothetical)" : ")");
        named++;
    }
    return named;
}

static void add_scenario_winners(struct buf *out, const struct view *view, const struct rows *rows)
{
    SCOPED(groups_free) struct groups cases = rows_group(rows, &view->axes);
    size_t close = 0;
    for (size_t i = 0; i < cases.count; i++)
        close += rows_least(&cases.items[i], view->measure) !=
                 rows_cheapest(&cases.items[i], view->measure);
    const char *occasion = occasion_of(view, rows->items[0]);
    buf_printf(out, "%c%s, ", occasion[0] - 'a' + 'A', occasion + 1);
    if (name_winners(out, view, &cases) == 0)
        buf_printf(out, "no protocol is the %s: %s", is_time(view) ? "fastest" : "cheapest",
                   close > 0 ? "the lead is within noise" : "none always succeeded by itself");
    else if (close > 0)
        buf_printf(out, ". In %zu, the lead is within noise", close);
    buf_add_text(out, ".\n");
}

static void add_winners(struct buf *out, const struct view *view)
{
    if (view->protocols.count < 2)
        return;
    static const struct fields by = {.has[FIELD_SCENARIO] = true};
    SCOPED(groups_free) struct groups scenarios = rows_group(&view->rows, &by);
    for (size_t i = 0; i < scenarios.count; i++)
        add_scenario_winners(out, view, &scenarios.items[i]);
}

struct growth {
    struct number_range ratios;
    struct number_range ends; /* of their intervals */
};

/* Over the rows of one suite and scenario, each against the row that differs only in having
 * today's. */
static struct growth growth_over(const struct view *view, const struct groups *by_rest,
                                 struct value today, struct value suite, struct value scenario)
{
    struct growth growth = {0};
    for (size_t i = 0; i < by_rest->count; i++) {
        const struct value *before = rows_find(&by_rest->items[i], FIELD_SUITE, today);
        const struct value *row = rows_find(&by_rest->items[i], FIELD_SUITE, suite);
        const bool are_comparable = before != NULL && row != NULL && row != before &&
                                    row_competes(before) && row_competes(row) &&
                                    value_equal(row[FIELD_SCENARIO], scenario) &&
                                    value_number(before[view->measure]) > 0;
        if (!are_comparable)
            continue;
        const struct interval ratio = contrast_of(row, before, view->measure).ratio;
        extend(&growth.ratios, ratio.estimate);
        extend(&growth.ends, ratio.least);
        extend(&growth.ends, ratio.most);
    }
    return growth;
}

static void add_multiple(struct buf *out, struct growth growth)
{
    const double least = round_significant(growth.ratios.least, 2);
    const double most = round_significant(growth.ratios.most, 2);
    const double lowest_end = round_significant(growth.ends.least, 2);
    const double highest_end = round_significant(growth.ends.most, 2);
    if (lowest_end == 1 && highest_end == 1) {
        buf_add_text(out, "just");
        return;
    }
    phrase_range(out, format_real(least), format_real(most));
    buf_add_text(out, " times");
    if (lowest_end < least || highest_end > most)
        buf_printf(out, " (95%% %s %s to %s)",
                   growth.ratios.count > 1 ? "intervals: within" : "interval:",
                   format_real(lowest_end).text, format_real(highest_end).text);
}

/* One sentence, with a clause for each scenario in which the suite can be set against today's. */
static void add_suite_growth(struct buf *out, const struct view *view, const struct groups *by_rest,
                             const struct values *scenarios, struct value suite)
{
    const struct value today = rows_suite_of_today(&view->rows);
    size_t clauses = 0;
    for (size_t i = 0; i < scenarios->count; i++)
        clauses += growth_over(view, by_rest, today, suite, scenarios->items[i]).ratios.count > 0;
    for (size_t i = 0, named = 0; i < scenarios->count; i++) {
        const struct growth growth = growth_over(view, by_rest, today, suite, scenarios->items[i]);
        if (growth.ratios.count == 0)
            continue;
        if (named++ == 0)
            buf_printf(out, "Compared with %s, %s takes ", today.text, suite.text);
        else
            buf_add_text(out, named == clauses ? ", and " : ", ");
        add_multiple(out, growth);
        const char *bytes = named == 1 ? "many bytes" : "many";
        buf_printf(out, " as %s %s%s", is_time(view) ? "long" : bytes,
                   occasion_of(view, rows_find(&view->rows, FIELD_SCENARIO, scenarios->items[i])),
                   named == clauses ? ".\n" : "");
    }
}

static void add_growth(struct buf *out, const struct view *view)
{
    struct fields rest = view->axes;
    rest.has[FIELD_SUITE] = false;
    rest.has[FIELD_PROTOCOL] = true;
    SCOPED(groups_free) struct groups by_rest = rows_group(&view->rows, &rest);
    SCOPED_MEMORY struct values suites = rows_values(&view->rows, FIELD_SUITE);
    SCOPED_MEMORY struct values scenarios = rows_values(&view->rows, FIELD_SCENARIO);
    for (size_t i = 0; i < suites.count; i++)
        add_suite_growth(out, view, &by_rest, &scenarios, suites.items[i]);
}

static void add_crossing(struct buf *out, const struct view *view, const struct crossing *crossing)
{
    const struct column *axis = record_column(crossing->axis);
    const size_t start = out->len;
    phrase_case(out, crossing->row, &crossing->context);
    buf_printf(out, "%s%s is %s than %s up to a %s ", out->len > start ? ": " : "",
               crossing->better_below, is_time(view) ? "faster" : "cheaper", crossing->better_above,
               field_words(crossing->axis));
    /* Points this far apart say too little about what lies between them. */
    const bool is_located = crossing->above <= 5 * crossing->below;
    const bool has_interval = is_located && crossing->earliest < crossing->latest;
    if (is_located)
        buf_printf(out, "of about %s%s",
                   quantity_format(axis->quantity, round_significant(crossing->at, 2)).text,
                   has_interval ? " (95% interval: " : ", ");
    if (has_interval) {
        phrase_range(out, quantity_format(axis->quantity, round_significant(crossing->earliest, 2)),
                     quantity_format(axis->quantity, round_significant(crossing->latest, 2)));
        buf_add_byte(out, ')');
    } else {
        buf_printf(out, "between %s and %s",
                   quantity_format(axis->quantity, fmin(crossing->below, crossing->earliest)).text,
                   quantity_format(axis->quantity, fmax(crossing->above, crossing->latest)).text);
    }
    buf_printf(out, ", and %s beyond.\n", is_time(view) ? "slower" : "more expensive");
}

static void add_crossings(struct buf *out, const struct view *view)
{
    SCOPED_MEMORY struct crossings crossings = {0};
    bool has_curves = false;
    for (enum field axis = 0; axis < FIELD_COUNT; axis++)
        has_curves |= view->axes.has[axis] && axis_is_continuous(axis) && axis != FIELD_STEP;
    crossings_find(view, &crossings);
    for (size_t i = 0; i < crossings.count; i++)
        add_crossing(out, view, &crossings.items[i]);
    if (crossings.count == 0 && has_curves && view->protocols.count > 1)
        buf_printf(out,
                   "No two protocols change places in %s, by more than 1%%%s, over the range that "
                   "was run.\n",
                   is_time(view) ? "time" : "bytes",
                   rows_any(&view->rows, row_is_mean) ? " and beyond noise" : "");
}

void findings_byte_crossings(struct section *section, const struct analysis *analysis)
{
    add_crossings(&section->lines, &analysis->views[0]);
}

void findings_time_crossings(struct section *section, const struct analysis *analysis)
{
    if (analysis->view_count > 1)
        add_crossings(&section->lines, &analysis->views[1]);
}

/* What limits the comparison: failures, files out of reach, and runs that the processor limited. */
static void add_caveats(struct buf *out, const struct rows *records)
{
    size_t failed = 0;
    size_t unsupported = 0;
    size_t marked = 0;
    size_t short_of_files = 0;
    size_t limited = 0;
    for (size_t i = 0; i < records->count; i++) {
        const struct value *row = records->items[i];
        failed += value_is(row[FIELD_OUTCOME], "failed");
        unsupported += value_is(row[FIELD_OUTCOME], "unsupported");
        marked += row_is_ok(row) && !row_competes(row);
        short_of_files += row_delivers_less(row);
        limited += value_equal(row[FIELD_CPU_LIMITED], value_flag(true));
    }
    const size_t total = records->count;
    if (failed > 0)
        buf_printf(out,
                   "%zu of %zu syncs failed. They never win, and are left out of the charts.\n",
                   failed, total);
    if (unsupported > 0)
        buf_printf(out, "%zu of %zu syncs are unsupported, and have no figures.\n", unsupported,
                   total);
    if (marked > 0)
        buf_printf(out,
                   "%zu of %zu syncs fell back to rsync or had polls that failed. They never win, "
                   "and are left out of ratios and crossings.\n",
                   marked, total);
    if (short_of_files > 0)
        buf_printf(
            out,
            "%zu of %zu syncs could not reach files that no current manifest lists. They never "
            "win against one that delivered everything.\n",
            short_of_files, total);
    if (limited > 0)
        buf_printf(out, "In %zu of %zu syncs the processor, not the link, limited the time.\n",
                   limited, total);
}

void findings_summary(struct section *section, const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->view_count; i++)
        add_winners(&section->lines, &analysis->views[i]);
    for (size_t i = 0; i < analysis->view_count; i++)
        add_growth(&section->lines, &analysis->views[i]);
    add_caveats(&section->lines, &analysis->samples);
}
