#include "sim/report/charts/chart.h"

#include "sim/report/sections/bill.h"

enum { MOST_CLUSTERS = 6 };

/* The axis with the most values, of those that `may` allows; FIELD_COUNT if there is none. */
static enum field longest_axis(const struct rows *rows, const struct fields *may, bool continuous)
{
    enum field longest = FIELD_COUNT;
    size_t most = 1;
    for (enum field axis = 0; axis < FIELD_COUNT; axis++) {
        if (!may->has[axis] || (continuous && !axis_is_continuous(axis)))
            continue;
        struct values values = rows_values(rows, axis);
        if (values.count > most) {
            longest = axis;
            most = values.count;
        }
        ARRAY_FREE(&values);
    }
    return longest;
}

/* Groups rows for charts of one kind, and gives how many of the groups there is room for. */
static size_t split(const struct rows *rows, const struct fields *fields, struct groups *groups,
                    struct charts *charts)
{
    *groups = rows_group(rows, fields);
    const size_t drawn = MIN_OF(groups->count, (size_t)MOST_CHARTS_OF_A_KIND);
    charts->left_out += groups->count - drawn;
    return drawn;
}

static bool has_many_cas(const struct value *row)
{
    return row[FIELD_CAS].kind != VALUE_NULL || row[FIELD_SCALE].kind != VALUE_NULL;
}

/* A subtitle names these even where they do not vary, since a chart may stand alone in a paper. */
static struct fields with_essentials(const struct view *view, struct fields fields)
{
    fields.has[FIELD_SCENARIO] = true;
    fields.has[FIELD_SUITE] |= !view->axes.has[FIELD_SUITE];
    fields.has[FIELD_CHURN] |= !view->axes.has[FIELD_CHURN];
    fields.has[FIELD_ROAS] |= !view->axes.has[FIELD_ROAS];
    fields.has[FIELD_SCALE] |= !view->axes.has[FIELD_SCALE];
    fields.has[FIELD_SHAPE] |= !view->axes.has[FIELD_SHAPE] && rows_any(&view->rows, has_many_cas);
    fields.has[FIELD_DURATION_S] |= !view->axes.has[FIELD_DURATION_S];
    fields.has[FIELD_CLIENT_MIX] |= !view->axes.has[FIELD_CLIENT_MIX];
    fields.has[FIELD_CLIENT] |= !view->axes.has[FIELD_CLIENT] &&
                                !value_is(rows_first(&view->rows, FIELD_CLIENT), CLIENT_IDEAL);
    if (view->measure == FIELD_TIME_MS && !view->axes.has[FIELD_LINK]) {
        fields.has[FIELD_RTT_MS] |= !view->axes.has[FIELD_RTT_MS];
        fields.has[FIELD_RATE_BPS] |= !view->axes.has[FIELD_RATE_BPS];
    }
    return fields;
}

static void draw_curves(const struct view *view, const struct rows *rows, enum field axis,
                        struct charts *charts)
{
    struct fields rest = view->axes;
    struct groups groups = {0};
    rest.has[axis] = false;
    const struct fields line_fields = with_essentials(view, rest);
    const enum field second = longest_axis(rows, &rest, false);
    if (second != FIELD_COUNT && view->protocols.count > 1) {
        struct fields map_rest = rest;
        map_rest.has[second] = false;
        const struct fields map_fields = with_essentials(view, map_rest);
        const size_t maps = split(rows, &map_rest, &groups, charts);
        for (size_t i = 0; i < maps; i++)
            chart_winners(view, &groups.items[i], &map_fields, axis, second, charts);
        groups_free(&groups);
    }
    const size_t drawn = split(rows, &rest, &groups, charts);
    for (size_t i = 0; i < drawn; i++)
        chart_lines(view, &groups.items[i], &line_fields, axis, charts);
    groups_free(&groups);
}

/* The axes that are left once the longest has been taken for the clusters of one chart. */
static struct fields take_cluster_axis(const struct view *view, const struct rows *rows,
                                       struct fields *labels)
{
    struct fields rest = view->axes;
    const enum field axis = longest_axis(rows, &rest, false);
    *labels = (struct fields){0};
    if (axis != FIELD_COUNT) {
        labels->has[axis] = true;
        rest.has[axis] = false;
    }
    return rest;
}

static void draw_bars(const struct view *view, const struct rows *rows, struct charts *charts)
{
    struct fields labels;
    struct groups groups = {0};
    const struct fields rest = take_cluster_axis(view, rows, &labels);
    const struct fields fields = with_essentials(view, rest);
    const size_t drawn = split(rows, &rest, &groups, charts);
    for (size_t i = 0; i < drawn; i++)
        chart_bars(view->measure, &groups.items[i], &fields, &labels, charts);
    groups_free(&groups);
}

/* A few cases stand for many: the first, the middle and the last. */
static void draw_some_parts(const struct rows *rows, const struct fields *fields,
                            const struct fields *labels, struct charts *charts)
{
    struct groups cases = rows_group(rows, labels);
    struct rows chosen = {0};
    for (size_t i = 0; i < cases.count; i++) {
        const bool stands =
            cases.count <= MOST_CLUSTERS || i == 0 || i == cases.count / 2 || i + 1 == cases.count;
        for (size_t j = 0; stands && j < cases.items[i].count; j++) {
            const struct value *row = cases.items[i].items[j];
            if (row_is_ok(row) && row[FIELD_PAYLOAD_METADATA].kind != VALUE_NULL)
                ARRAY_PUSH(&chosen, row);
        }
    }
    if (chosen.count > 0)
        chart_parts(&chosen, fields, labels, charts);
    ARRAY_FREE(&chosen);
    groups_free(&cases);
}

static void draw_parts(const struct view *view, const struct rows *rows, struct charts *charts)
{
    struct fields labels;
    struct groups groups = {0};
    const struct fields rest = take_cluster_axis(view, rows, &labels);
    const struct fields fields = with_essentials(view, rest);
    const size_t drawn = split(rows, &rest, &groups, charts);
    for (size_t i = 0; i < drawn; i++)
        draw_some_parts(&groups.items[i], &fields, &labels, charts);
    groups_free(&groups);
}

static void draw_measure(const struct view *view, const struct rows *rows, struct charts *charts)
{
    const enum field axis = longest_axis(rows, &view->axes, true);
    if (axis != FIELD_COUNT)
        draw_curves(view, rows, axis, charts);
    else
        draw_bars(view, rows, charts);
}

/* Which axes apply depends on the scenario, the shape and the mode, so those are drawn apart. */
static void draw_each_scenario(const struct view *view,
                               void (*draw)(const struct view *, const struct rows *,
                                            struct charts *),
                               struct charts *charts)
{
    struct groups scenarios = {0};
    struct fields apart = {.has[FIELD_SCENARIO] = true};
    apart.has[FIELD_SHAPE] = view->axes.has[FIELD_CAS];
    apart.has[FIELD_MODE] = view->axes.has[FIELD_SHAPER] || view->axes.has[FIELD_REPEAT];
    const size_t count = split(&view->rows, &apart, &scenarios, charts);
    for (size_t i = 0; i < count; i++)
        draw(view, &scenarios.items[i], charts);
    groups_free(&scenarios);
}

static void draw_series(const struct view *view, const struct series_set *series,
                        struct charts *charts)
{
    struct rows timelines = rows_select(&view->rows, row_is_timeline);
    struct groups cases = {0};
    const struct fields fields = with_essentials(view, view->axes);
    const size_t drawn = split(&timelines, &view->axes, &cases, charts);
    for (size_t i = 0; i < drawn; i++)
        chart_series(&cases.items[i], &fields, series, charts);
    charts->left_out += cases.count - drawn; /* each case has two */
    groups_free(&cases);
    ARRAY_FREE(&timelines);
}

const char *chart_kind(enum field measure)
{
    if (measure == FIELD_MONTHLY_EGRESS_BYTES)
        return "egress";
    return measure == FIELD_TIME_MS ? "time" : "bytes";
}

/* By suite, since that is what an operator asks. */
static void draw_egress(const struct analysis *analysis, struct charts *charts)
{
    struct view view = analysis->views[0];
    struct rows bills = rows_select(&analysis->timelines, row_has_bill);
    struct groups groups = {0};
    struct fields rest = view.axes;
    view.measure = FIELD_MONTHLY_EGRESS_BYTES;
    view.axes.has[FIELD_SUITE] = true;
    rest.has[FIELD_SUITE] = false;
    const struct fields fields = with_essentials(&view, rest);
    const size_t drawn = split(&bills, &rest, &groups, charts);
    for (size_t i = 0; i < drawn; i++)
        chart_bars(view.measure, &groups.items[i], &fields,
                   &(struct fields){.has[FIELD_SUITE] = true}, charts);
    groups_free(&groups);
    ARRAY_FREE(&bills);
}

void charts_draw(const struct analysis *analysis, const struct series_set *series,
                 struct charts *charts)
{
    if (analysis->is_external) {
        charts_draw_waterfalls(&analysis->records, series, charts);
        return;
    }
    chart_knobs(analysis, charts);
    draw_egress(analysis, charts);
    /* An experiment over links is about time. */
    const size_t first =
        analysis->view_count > 1 && analysis->views[1].rows.count > analysis->views[0].rows.count;
    for (size_t i = 0; i < analysis->view_count; i++)
        draw_each_scenario(&analysis->views[(first + i) % analysis->view_count], draw_measure,
                           charts);
    if (series->by_cell.count > 0)
        draw_series(&analysis->views[0], series, charts);
    draw_each_scenario(&analysis->views[0], draw_parts, charts);
}
