#include "sim/report/sections/designs.h"

#include "base/text.h"
#include "sim/record/remedy.h"
#include "sim/report/analysis/path.h"
#include "sim/report/sections/bill.h"
#include "sim/report/sections/sections.h"
#include "sim/report/text/figure_table.h"
#include "sim/report/text/phrase.h"

/* The lines of a table, a group for each search. */
struct lines {
    const struct groups *cases;
    enum field measure;
    bool are_steps; /* each is set against the one before, and not against the baseline */
};

static bool is_combination(const struct value *row)
{
    return !row_is_baseline(row) && row[FIELD_ON_TOP_OF].kind == VALUE_TEXT &&
           !value_is(row[FIELD_ON_TOP_OF], KNOB_BASELINE);
}

void design_add_name(struct buf *out, const struct value *row)
{
    if (is_combination(row))
        buf_add_text(out, "the cheapest design");
    else
        remedy_add_words(out, row[FIELD_KNOB].text);
}

void design_add_effect(struct buf *out, const struct value *row, const struct value *baseline,
                       enum field measure)
{
    const char *objection = path_objection(row, baseline);
    if (objection == NULL) {
        knob_add_effect(out, row, baseline, measure);
        return;
    }
    if (row != baseline && row_is_ok(row) && row_is_ok(baseline) &&
        row[measure].kind != VALUE_NULL && baseline[measure].kind != VALUE_NULL) {
        knob_add_effect(out, row, baseline, measure);
        buf_add_text(out, ", but ");
    }
    buf_add_text(out, objection);
}

/* Whether a later one of the knobs has the same key, and so replaced this one. */
static bool is_replaced(struct span knob, struct span later)
{
    const struct span key = span_take_until(&knob, '=');
    while (later.len > 0) {
        struct span other = span_take_until(&later, ' ');
        if (span_equal(span_take_until(&other, '='), key))
            return true;
    }
    return false;
}

/* What the knobs that are left in a design come to. */
struct summary {
    struct buf names; /* each after a space */
    struct buf losses;
    unsigned parties;
};

static void summary_free(struct summary *summary)
{
    buf_free(&summary->names);
    buf_free(&summary->losses);
}

static struct summary summarise(const struct value *row)
{
    SCOPED(buf_free) struct buf path = {0};
    SCOPED(buf_free) struct buf knob = {0};
    struct summary summary = {0};
    path_add_name(&path, row);
    for (struct span rest = buf_span(&path); rest.len > 0;) {
        buf_clear(&knob);
        buf_add(&knob, span_take_until(&rest, ' '));
        if (is_replaced(buf_span(&knob), rest) || text_ends_with(buf_text(&knob), REMEDY_UNDONE))
            continue;
        /* The search drops a knob that a later one has left idle. */
        if (rest.len > 0 && !remedy_holds_in(row, buf_text(&knob)))
            continue;
        buf_printf(&summary.names, " %s", buf_text(&knob));
        const struct remedy *remedy = remedy_find(buf_text(&knob));
        if (remedy == NULL)
            continue;
        summary.parties |= remedy->parties;
        if (remedy->gives_up != NULL && strcmp(remedy->gives_up, REMEDY_NO_LOSS) != 0)
            buf_printf(&summary.losses, "%s%s", summary.losses.len > 0 ? "; " : "",
                       remedy->gives_up);
    }
    return summary;
}

unsigned design_parties(const struct value *row)
{
    SCOPED(summary_free) struct summary summary = summarise(row);
    return summary.parties;
}

static const struct value *reference_of(const struct lines *lines, const struct value *row)
{
    for (size_t i = 0; i < lines->cases->count; i++) {
        const struct rows *rows = &lines->cases->items[i];
        for (size_t j = 1; j < rows->count; j++) {
            if (rows->items[j] == row)
                return rows->items[lines->are_steps ? j - 1 : 0];
        }
    }
    return row;
}

/* Each of these writes one cell. */

static void add_design(struct buf *out, const struct value *row, const void *context)
{
    const struct lines *lines = context;
    if (!lines->are_steps || row_is_baseline(row)) {
        design_add_name(out, row);
        return;
    }
    const char *knob = row[FIELD_KNOB].text;
    if (text_ends_with(knob, REMEDY_UNDONE)) {
        buf_printf(out, "+ %.*s as in the baseline", (int)strcspn(knob, "="), knob);
        return;
    }
    buf_add_text(out, "+ ");
    remedy_add_words(out, knob);
}

static void add_effect(struct buf *out, const struct value *row, const void *context)
{
    const struct lines *lines = context;
    design_add_effect(out, row, reference_of(lines, row), lines->measure);
}

static void add_floor_ratio(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    phrase_floor_ratio(out, row);
}

static void add_parties(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    if (is_combination(row) || remedy_find(row[FIELD_KNOB].text) != NULL)
        remedy_add_parties(out, design_parties(row));
    else
        buf_add_byte(out, '-');
}

static void add_loss(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    const struct remedy *remedy = remedy_find(row[FIELD_KNOB].text);
    SCOPED(summary_free) struct summary summary = summarise(row);
    if (summary.losses.len > 0)
        buf_add(out, buf_span(&summary.losses));
    else
        buf_add_text(out, remedy != NULL && remedy->gives_up != NULL ? remedy->gives_up : "-");
}

static bool is_not_a_day(const struct value *row)
{
    return value_number(row[FIELD_DURATION_S]) != 24 * 3600;
}

static void fill(struct section *section, const struct analysis *analysis, struct lines lines)
{
    SCOPED_MEMORY struct rows rows = groups_flatten(lines.cases);
    /* Each knob's facts stand in the ranking, so that the path fits a terminal. */
    const enum field facts = lines.are_steps ? FIGURE_LEFT_OUT : FIELD_KNOB;
    const struct figure_column columns[] = {
        {"design", FIELD_KNOB, add_design},
        {"effect", FIELD_OUTCOME, add_effect},
        {rows_any(&rows, is_not_a_day) ? "bytes" : "bytes a day", FIELD_WIRE_BYTES, NULL},
        {"to floor", FIELD_FLOOR_BYTES, add_floor_ratio},
        {"cost", FIELD_MONTHLY_COST, NULL},
        {"snapshot", FIELD_LARGEST_SNAPSHOT_BYTES, NULL},
        {"delay", FIELD_DELAY_MEDIAN_S, NULL},
        {"who must change", facts, add_parties},
        {"what is given up", facts, add_loss},
        {0}};
    figure_table_fill(&section->grid, &rows, &analysis->search_axes, columns, &lines);
    section->grid.label_count++;
    if (rows_have(&rows, FIELD_MONTHLY_COST))
        buf_add_text(&section->intro, " The effect is on the servers' monthly cost.");
    buf_add_text(&section->intro, " The bytes are those that one client sends and receives.");
    buf_add_text(&section->lines, "\"to floor\" gives the bytes as a multiple of the keys and "
                                  "signatures that the client lacked under that design.");
    if (rows_any(&rows, row_is_timeline))
        buf_add_text(&section->lines, " The snapshot is the largest one, and the delay is the "
                                      "median time from publication to the client's cache.");
    buf_add_byte(&section->lines, '\n');
    knobs_add_seed_note(&section->lines, &rows);
}

void designs_rank(struct section *section, const struct analysis *analysis)
{
    struct ranking ranking = knobs_rank(analysis);
    buf_add_text(&section->intro, "Each line changes one thing from the baseline, but for the "
                                  "cheapest design, at which the search ended. Those that fail or "
                                  "deliver less come last.");
    fill(section, analysis, (struct lines){.cases = &ranking.cases, .measure = ranking.measure});
    groups_free(&ranking.cases);
}

static void add_delay(struct buf *out, const struct value *row, const void *context)
{
    knob_add_delay(out, row, reference_of(context, row));
}

void designs_in_words(struct section *section, const struct analysis *analysis)
{
    if (analysis->knobs.count == 0)
        return;
    const struct ranking ranking = knobs_rank(analysis);
    SCOPED(groups_free) struct groups cases = ranking.cases;
    SCOPED_MEMORY struct rows rows = groups_flatten(&cases);
    const bool is_cost = ranking.measure == FIELD_MONTHLY_COST;
    const struct figure_column columns[] = {
        {"change", FIELD_KNOB, add_design},
        {"effect", FIELD_OUTCOME, add_effect},
        {is_cost ? "cost" : field_words(ranking.measure), ranking.measure, NULL},
        {"to floor", ranking.measure == FIELD_WIRE_BYTES ? FIELD_FLOOR_BYTES : FIGURE_LEFT_OUT,
         add_floor_ratio},
        {"delay", FIELD_DELAY_MEDIAN_S, add_delay},
        {"who must change", FIELD_KNOB, add_parties},
        {"what is given up", FIELD_KNOB, add_loss},
        {0}};
    figure_table_fill(&section->grid, &rows, &(struct fields){.has[FIELD_STEP] = cases.count > 1},
                      columns, &(struct lines){.cases = &cases, .measure = ranking.measure});
    buf_add_text(&section->intro, "Each line changes one thing from the baseline (");
    phrase_case(&section->intro, rows.items[0],
                &(struct fields){.has = {[FIELD_SUITE] = true, [FIELD_PROTOCOL] = true}});
    buf_add_text(&section->intro, "), so the effects do not add up.");
    if (rows_have(&rows, FIELD_DELAY_MEDIAN_S))
        buf_add_text(&section->intro, " Delay is the median, from publication to cache.");
    bill_add_edge_note(&section->lines, &rows);
    knobs_add_seed_note(&section->lines, &rows);
}

static void add_ending(struct buf *out, const struct rows *path, const struct fields *axes)
{
    const struct value *last = path->items[path->count - 1];
    buf_add_text(out, "For ");
    phrase_case(out, last, axes);
    if (path->count == 1) {
        buf_add_text(out, ", no change improves on the baseline.\n");
        return;
    }
    SCOPED(summary_free) struct summary summary = summarise(last);
    buf_printf(out, ", the cheapest design found is%s", buf_text(&summary.names));
    if (path_objection(path->items[0], path->items[0]) == NULL) {
        buf_add_text(out, ". It ");
        design_add_effect(out, last, path->items[0], path_measure(path->items[0]));
    }
    buf_add_text(out, ". Who must change: ");
    remedy_add_parties(out, summary.parties);
    buf_add_text(out, ".\n");
}

void designs_path(struct section *section, const struct analysis *analysis)
{
    SCOPED(groups_free) struct groups paths = {0};
    for (size_t i = 0; i < analysis->searches.count; i++) {
        const struct rows *rows = &analysis->searches.items[i];
        ARRAY_PUSH(&paths, path_follow(rows, rows->items[0]));
        add_ending(&section->lines, &paths.items[i], &analysis->search_axes);
    }
    if (paths.count == 0)
        return;
    buf_printf(&section->intro,
               "Each line adds one change to the line above, until none saves %g%% beyond noise.",
               100 * PATH_LEAST_SAVING);
    fill(section, analysis,
         (struct lines){
             .cases = &paths, .measure = path_measure(paths.items[0].items[0]), .are_steps = true});
}
