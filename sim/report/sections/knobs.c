#include "sim/report/sections/knobs.h"

#include <math.h>

#include "sim/report/analysis/contrast.h"
#include "sim/report/analysis/means.h"
#include "sim/report/analysis/path.h"
#include "sim/report/sections/bill.h"
#include "sim/report/sections/designs.h"
#include "sim/report/sections/sections.h"
#include "sim/report/sections/verdict.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/figure_table.h"
#include "sim/report/text/intervals.h"
#include "sim/report/text/phrase.h"

static void add_change(struct buf *out, struct contrast contrast)
{
    const struct interval change = change_of_ratio(contrast.ratio);
    const double furthest = fmax(fabs(change.least), fabs(change.most));
    if (furthest < 0.0005) {
        buf_add_text(out, "none");
        return;
    }
    if (contrast.is_within_noise) {
        buf_add_text(out, "within noise");
        intervals_add_percents(out, change, furthest < 0.0995 ? 1 : 0, true);
        return;
    }
    const bool saves = change.estimate < 0;
    const struct interval size =
        saves ? (struct interval){-change.estimate, -change.most, -change.least} : change;
    const bool needs_decimal =
        size.estimate < 0.0995 || (saves && size.most > 0.99 && size.estimate < 1);
    buf_printf(out, "%s %.*f%%", saves ? "saves" : "adds", needs_decimal, 100 * size.estimate);
    intervals_add_percents(out, size, needs_decimal, false);
}

static bool lacks_month(const struct value *row, enum field measure)
{
    return measure != FIELD_WIRE_BYTES && row_has_no_month(row);
}

void knob_add_effect(struct buf *out, const struct value *row, const struct value *baseline,
                     enum field measure)
{
    const bool are_comparable =
        row != baseline && row_is_ok(baseline) && !lacks_month(baseline, measure) &&
        value_number(baseline[measure]) > 0 && row[measure].kind != VALUE_NULL;
    if (!row_is_ok(row))
        buf_add_text(out, row[FIELD_OUTCOME].text);
    else if (lacks_month(row, measure))
        buf_add_text(out, "no month");
    else if (are_comparable)
        add_change(out, contrast_of(row, baseline, measure));
    else
        buf_add_byte(out, '-');
}

/* A client that gives up sends little, so a knob that fails or delivers less never leads. */
static int class_of(const struct value *row, const struct value *baseline, enum field measure)
{
    if (row_is_baseline(row))
        return 0;
    if (!row_is_ok(row) || lacks_month(row, measure))
        return 3;
    if (path_objection(row, baseline) != NULL)
        return 2;
    return 1;
}

static bool ranks_before(const struct value *a, const struct value *b, const struct value *baseline,
                         enum field measure)
{
    const int order = ORDER_OF(class_of(a, baseline, measure), class_of(b, baseline, measure));
    return order != 0 ? order < 0 : value_number(a[measure]) < value_number(b[measure]);
}

/* By insertion, which keeps knobs that tie in the order given. They are few. */
static void sort_knobs(struct rows *rows, enum field measure)
{
    for (size_t i = 1; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        size_t at = i;
        for (; at > 0 && ranks_before(row, rows->items[at - 1], rows->items[0], measure); at--)
            rows->items[at] = rows->items[at - 1];
        rows->items[at] = row;
    }
}

/* A search's baseline, each knob alone, and the end of its path. */
static struct rows designs_of(const struct rows *search)
{
    const struct value *baseline = search->items[0];
    SCOPED_MEMORY struct rows alone = path_trials(search, baseline);
    SCOPED_MEMORY struct rows path = path_follow(search, baseline);
    struct rows designs = {0};
    ARRAY_PUSH(&designs, baseline);
    for (size_t i = 0; i < alone.count; i++)
        ARRAY_PUSH(&designs, alone.items[i]);
    if (path.count > 2)
        ARRAY_PUSH(&designs, path.items[path.count - 1]);
    sort_knobs(&designs, path_measure(baseline));
    return designs;
}

static struct ranking rank_searches(const struct groups *searches)
{
    struct ranking ranking = {.measure = path_measure(searches->items[0].items[0])};
    for (size_t i = 0; i < searches->count; i++)
        ARRAY_PUSH(&ranking.cases, designs_of(&searches->items[i]));
    return ranking;
}

struct ranking knobs_rank(const struct analysis *analysis)
{
    if (analysis->searches.count > 0)
        return rank_searches(&analysis->searches);
    const struct rows *knobs = &analysis->knobs;
    struct ranking ranking = {.measure = rows_byte_measure(knobs)};
    const struct value *baseline = rows_find(knobs, FIELD_KNOB, value_text(KNOB_BASELINE));
    if (baseline != NULL && baseline[FIELD_MONTHLY_COST].kind != VALUE_NULL)
        ranking.measure = FIELD_MONTHLY_COST;
    else if (rows_have(knobs, FIELD_MONTHLY_EGRESS_BYTES) || rows_any(knobs, row_has_no_month))
        ranking.measure = FIELD_MONTHLY_EGRESS_BYTES;
    ranking.cases = rows_group(knobs, &(struct fields){.has[FIELD_STEP] = true});
    for (size_t i = 0; i < ranking.cases.count; i++)
        sort_knobs(&ranking.cases.items[i], ranking.measure);
    return ranking;
}

static const struct value *baseline_of(const struct ranking *ranking, const struct value *row)
{
    for (size_t i = 0; i < ranking->cases.count; i++) {
        const struct value *first = ranking->cases.items[i].items[0];
        if (value_equal(first[FIELD_STEP], row[FIELD_STEP]) && row_is_baseline(first))
            return first;
    }
    return row;
}

const struct value *knobs_best(const struct rows *ranked, enum field measure, row_test *qualifies)
{
    const struct value *baseline = ranked->items[0];
    for (size_t i = 1; i < ranked->count; i++) {
        const struct value *row = ranked->items[i];
        if (class_of(row, baseline, measure) > 1 || (qualifies != NULL && !qualifies(row)))
            continue;
        const struct contrast contrast = contrast_of(row, baseline, measure);
        if (!contrast.is_within_noise && contrast.ratio.estimate <= 1 - PATH_LEAST_SAVING)
            return row;
    }
    return NULL;
}

static void add_effect(struct buf *out, const struct value *row, const void *context)
{
    const struct ranking *ranking = context;
    knob_add_effect(out, row, baseline_of(ranking, row), ranking->measure);
}

/* It is zero unless both have a median delay, and those differ by over 1%. */
static struct interval added_delay_s(const struct value *row, const struct value *baseline)
{
    const enum field delay = FIELD_DELAY_MEDIAN_S;
    const struct interval added_s = contrast_of(row, baseline, delay).difference;
    const bool differ = baseline[delay].kind != VALUE_NULL && row[delay].kind != VALUE_NULL &&
                        fabs(added_s.estimate) > 0.01 * value_number(baseline[delay]);
    return differ ? added_s : (struct interval){0};
}

static struct short_text format_delay(double delay_s)
{
    return quantity_format(QUANTITY_PERIOD, round(delay_s));
}

void knob_add_delay(struct buf *out, const struct value *row, const struct value *baseline)
{
    if (row == baseline || baseline[FIELD_DELAY_MEDIAN_S].kind == VALUE_NULL) {
        phrase_figure(out, baseline, FIELD_DELAY_MEDIAN_S);
        return;
    }
    const struct interval added_s = added_delay_s(row, baseline);
    if (!knob_changes_delay(row, baseline)) {
        buf_add_text(out, added_s.estimate == 0 ? "the same" : "within noise");
        return;
    }
    const double size_s = fabs(added_s.estimate);
    const double margin_s = added_s.most - added_s.estimate;
    buf_printf(out, "%c%s", added_s.estimate > 0 ? '+' : '-', format_delay(size_s).text);
    if (margin_s >= 0.5)
        buf_printf(out, " ±%s", format_delay(margin_s).text);
}

bool knob_changes_delay(const struct value *row, const struct value *baseline)
{
    const struct interval added_s = added_delay_s(row, baseline);
    return added_s.estimate != 0 && !interval_allows(added_s, 0);
}

static void add_delay(struct buf *out, const struct value *row, const void *context)
{
    knob_add_delay(out, row, baseline_of(context, row));
}

/* Without a CDN, the origin sends everything. */
static void add_origin_share(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    const double share = value_number(row[FIELD_ORIGIN_BYTES]) /
                         fmax(value_number(row[FIELD_SERVER_EGRESS_BYTES]), 1);
    buf_add_text(out, quantity_format(QUANTITY_SHARE, round_significant(share, 2)).text);
}

static void add_intro(struct buf *out, const struct ranking *ranking, const struct value *baseline)
{
    static const struct fields named = {.has = {[FIELD_SUITE] = true, [FIELD_PROTOCOL] = true}};
    buf_add_text(out, "Each line changes one thing from the baseline (");
    phrase_case(out, baseline, &named);
    buf_printf(out, "). Its effect is on the %s", field_words(ranking->measure));
    if (row_is_timeline(baseline))
        buf_add_text(out,
                     " of all servers. Delay is the median, from publication to cache, and the "
                     "snapshot is the largest one.");
    else
        buf_printf(out, " %s.", phrase_occasion(baseline));
}

/* Gives the verdict that every row has, in `verdict`; empty if they differ. */
static void find_common_verdict(struct buf *verdict, const struct rows *rows)
{
    SCOPED(buf_free) struct buf own = {0};
    for (size_t i = 0; i < rows->count && (i == 0 || verdict->len > 0); i++) {
        buf_clear(&own);
        verdict_add_cell(i == 0 ? verdict : &own, rows->items[i], NULL);
        if (rows->items[i][FIELD_COLD_START].kind == VALUE_NULL ||
            (i > 0 && !span_equal(buf_span(&own), buf_span(verdict))))
            buf_clear(verdict);
    }
}

static void add_notes(struct buf *out, const struct rows *rows, bool is_short)
{
    if (!is_short && rows_have(rows, FIELD_ORIGIN_BYTES))
        buf_add_text(out,
                     "\"origin\" is the share of the egress that passes no CDN's cache. The other "
                     "figures are of what clients get, from wherever.\n");
    caveats_add_nonstandard(out, rows);
    if (rows_any(rows, row_is_hypothetical))
        buf_add_text(out, "(h) marks a hypothetical case: no validator shipped Erik or rrdp-patch "
                          "in September 2026.\n");
    bill_add_missing_months(out, rows);
    bill_add_edge_note(out, rows);
    caveats_add_marks(out, rows);
    knobs_add_seed_note(out, rows);
}

void knobs_add_seed_note(struct buf *out, const struct rows *rows)
{
    if (rows_any(rows, row_is_timeline) && !rows_any(rows, row_is_mean))
        buf_add_text(out,
                     "These figures are from one seed. --seed 1..5 shows how much is chance.\n");
    if (rows_any(rows, row_is_mean))
        buf_add_text(out,
                     "Effects are taken seed by seed, with their 95% intervals in brackets.\n");
}

static void add_table(struct section *section, const struct ranking *ranking,
                      const struct rows *ranked, bool is_short)
{
    const bool has_cost = ranking->measure == FIELD_MONTHLY_COST;
    SCOPED(buf_free) struct buf verdict = {0};
    find_common_verdict(&verdict, ranked);
    const struct figure_column of_timelines[] = {
        {"effect", FIELD_OUTCOME, add_effect},
        {"egress", is_short && has_cost ? FIGURE_LEFT_OUT : FIELD_MONTHLY_EGRESS_BYTES, NULL},
        {"cost", FIELD_MONTHLY_COST, NULL},
        {"delay", FIELD_DELAY_MEDIAN_S, add_delay},
        {"requests", is_short ? FIGURE_LEFT_OUT : FIELD_MONTHLY_REQUESTS, NULL},
        {"snapshot", FIELD_LARGEST_SNAPSHOT_BYTES, NULL},
        {"origin", is_short ? FIGURE_LEFT_OUT : FIELD_ORIGIN_BYTES, add_origin_share},
        {"verdict", verdict.len > 0 ? FIGURE_LEFT_OUT : FIELD_COLD_START, verdict_add_cell},
        {0}};
    static const struct figure_column of_syncs[] = {{"effect", FIELD_OUTCOME, add_effect},
                                                    {"bytes", FIELD_WIRE_BYTES, NULL},
                                                    {"requests", FIELD_REQUESTS, NULL},
                                                    {"time", FIELD_TIME_MS, NULL},
                                                    {0}};
    struct fields labels = {.has[FIELD_KNOB] = true};
    labels.has[FIELD_STEP] = ranking->cases.count > 1;
    add_intro(&section->intro, ranking, ranked->items[0]);
    figure_table_fill(&section->grid, ranked, &labels,
                      row_is_timeline(ranked->items[0]) ? of_timelines : of_syncs, ranking);
    if (verdict.len > 0)
        buf_printf(&section->lines, "The verdict is the same for all: %s.\n", buf_text(&verdict));
}

static void fill(struct section *section, const struct analysis *analysis, bool is_short)
{
    struct ranking ranking = knobs_rank(analysis);
    SCOPED_MEMORY struct rows ranked = groups_flatten(&ranking.cases);
    if (ranked.count > 0)
        add_table(section, &ranking, &ranked, is_short);
    add_notes(&section->lines, &ranked, is_short);
    groups_free(&ranking.cases);
}

void knobs_table(struct section *section, const struct analysis *analysis)
{
    if (analysis->searches.count > 0)
        designs_rank(section, analysis);
    else
        fill(section, analysis, false);
}

struct section knobs_in_short(const struct analysis *analysis)
{
    struct section section = {.title = "What each change saves"};
    fill(&section, analysis, true);
    return section;
}
