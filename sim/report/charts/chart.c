#include "sim/report/charts/chart.h"

#include "sim/report/analysis/defaults.h"
#include "sim/report/analysis/forecasts.h"

enum { MOST_CLUSTERS = 6 };

/* The axis with the most values, of those that `may` allows; FIELD_COUNT if there is none. */
static enum field longest_axis(const struct rows *rows, const struct fields *may, bool continuous)
{
    enum field longest = FIELD_COUNT;
    size_t most = 1;
    for (enum field axis = 0; axis < FIELD_COUNT; axis++) {
        if (!may->has[axis])
            continue;
        if (continuous && (!axis_is_continuous(axis) || rows_have_default(rows, axis)))
            continue;
        SCOPED_MEMORY struct values values = rows_cases(rows, axis);
        if (values.count > most) {
            longest = axis;
            most = values.count;
        }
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

/* A subtitle names these even where they do not vary, since a chart may stand alone in a paper. */
static struct fields with_essentials(const struct view *view, struct fields fields)
{
    static const enum field essentials[] = {FIELD_SUITE, FIELD_CHURN,      FIELD_ROAS,
                                            FIELD_SCALE, FIELD_DURATION_S, FIELD_CLIENT_MIX};
    for (size_t i = 0; i < COUNT_OF(essentials); i++)
        fields.has[essentials[i]] |= !view->axes.has[essentials[i]];
    const bool has_many_cas =
        rows_have(&view->rows, FIELD_CAS) || rows_have(&view->rows, FIELD_SCALE);
    fields.has[FIELD_SCENARIO] = true;
    fields.has[FIELD_SHAPE] |= !view->axes.has[FIELD_SHAPE] && has_many_cas;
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
    SCOPED(groups_free) struct groups groups = {0};
    rest.has[axis] = false;
    const struct fields line_fields = with_essentials(view, rest);
    const enum field second = longest_axis(rows, &rest, false);
    if (second != FIELD_COUNT && view->protocols.count > 1) {
        struct fields map_rest = rest;
        map_rest.has[second] = false;
        const struct fields map_fields = with_essentials(view, map_rest);
        SCOPED(groups_free) struct groups maps = {0};
        const size_t drawn = split(rows, &map_rest, &maps, charts);
        for (size_t i = 0; i < drawn; i++)
            chart_winners(view, &maps.items[i], &map_fields, axis, second, charts);
    }
    const size_t drawn = split(rows, &rest, &groups, charts);
    for (size_t i = 0; i < drawn; i++) {
        if (rows_have(&groups.items[i], axis))
            chart_lines(view, &groups.items[i], &line_fields, axis, charts);
        else
            chart_bars(view->measure, &groups.items[i], &line_fields, &(struct fields){0}, charts);
    }
}

/* A few cases stand for many: the first, the middle and the last. */
static void draw_some_parts(const struct rows *rows, const struct fields *fields,
                            const struct fields *labels, struct charts *charts)
{
    SCOPED(groups_free) struct groups cases = rows_group(rows, labels);
    SCOPED_MEMORY struct rows chosen = {0};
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
}

/* Bars of the measure, or of the bytes' parts. The longest axis makes the clusters of one chart. */
static void draw_bars(const struct view *view, const struct rows *rows, bool in_parts,
                      struct charts *charts)
{
    struct fields labels = {0};
    struct fields rest = view->axes;
    const enum field axis = longest_axis(rows, &rest, false);
    if (axis != FIELD_COUNT) {
        labels.has[axis] = true;
        rest.has[axis] = false;
    }
    const struct fields fields = with_essentials(view, rest);
    SCOPED(groups_free) struct groups groups = {0};
    const size_t drawn = split(rows, &rest, &groups, charts);
    for (size_t i = 0; i < drawn; i++) {
        if (in_parts)
            draw_some_parts(&groups.items[i], &fields, &labels, charts);
        else
            chart_bars(view->measure, &groups.items[i], &fields, &labels, charts);
    }
}

/* Which axes apply depends on the scenario, the shape and the mode, so those are drawn apart. */
static void draw_each_scenario(const struct view *view, bool in_parts, struct charts *charts)
{
    SCOPED(groups_free) struct groups scenarios = {0};
    struct fields apart = {.has[FIELD_SCENARIO] = true};
    apart.has[FIELD_SHAPE] = view->axes.has[FIELD_CAS];
    apart.has[FIELD_MODE] = view->axes.has[FIELD_SHAPER] || view->axes.has[FIELD_REPEAT];
    const size_t count = split(&view->rows, &apart, &scenarios, charts);
    for (size_t i = 0; i < count; i++) {
        const struct rows *rows = &scenarios.items[i];
        const enum field axis = longest_axis(rows, &view->axes, true);
        if (in_parts || axis == FIELD_COUNT)
            draw_bars(view, rows, in_parts, charts);
        else
            draw_curves(view, rows, axis, charts);
    }
}

static void draw_series(const struct view *view, const struct series_set *series,
                        struct charts *charts)
{
    SCOPED_MEMORY struct rows timelines = rows_select(&view->rows, row_is_timeline);
    SCOPED(groups_free) struct groups cases = {0};
    const struct fields fields = with_essentials(view, view->axes);
    const size_t drawn = split(&timelines, &view->axes, &cases, charts);
    for (size_t i = 0; i < drawn; i++)
        chart_series(&cases.items[i], &fields, series, charts);
    charts->left_out += cases.count - drawn; /* each case has two */
}

/* Timelines in which something happens come first. */
static void draw_loads(const struct view *view, const struct series_set *series,
                       struct charts *charts)
{
    struct fields fields = with_essentials(view, view->axes);
    fields.has[FIELD_PROTOCOL] = true;
    size_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < view->rows.count; i++) {
            const struct value *row = view->rows.items[i];
            const struct span csv = series_set_find(series, row[FIELD_CELL].integer);
            const bool has_event =
                row[FIELD_EVENT].kind != VALUE_NULL && !value_is(row[FIELD_EVENT], "none");
            if (has_event != (pass == 0) || !row_is_timeline(row) || !series_has_load(csv))
                continue;
            fields.has[FIELD_EVENT] = has_event || view->axes.has[FIELD_EVENT];
            if (count++ < MOST_CHARTS_OF_A_KIND)
                chart_load(row, &fields, csv, charts);
            else
                charts->left_out++;
        }
    }
}

const char *chart_kind(enum field measure)
{
    if (measure == FIELD_MONTHLY_EGRESS_BYTES)
        return "egress";
    if (measure == FIELD_SNAPSHOT_BYTES || measure == FIELD_SERVER_STORAGE_BYTES ||
        measure == FIELD_MONTHLY_COST)
        return field_words(measure);
    return measure == FIELD_TIME_MS ? "time" : "bytes";
}

/* By suite, since that is what an operator asks. */
static void draw_month(const struct analysis *analysis, enum field measure, struct charts *charts)
{
    struct view view = analysis->views[0];
    SCOPED_MEMORY struct rows bills = rows_having(&analysis->timelines, measure);
    SCOPED(groups_free) struct groups groups = {0};
    struct fields rest = view.axes;
    view.measure = measure;
    view.axes.has[FIELD_SUITE] = true;
    rest.has[FIELD_SUITE] = false;
    const struct fields fields = with_essentials(&view, rest);
    const size_t drawn = split(&bills, &rest, &groups, charts);
    for (size_t i = 0; i < drawn; i++)
        chart_bars(view.measure, &groups.items[i], &fields,
                   &(struct fields){.has[FIELD_SUITE] = true}, charts);
}

static void draw_plans(struct view view, const struct groups *plans, enum field axis,
                       struct charts *charts)
{
    struct fields fields = with_essentials(&view, view.axes);
    /* A month's client is only the owner of a cap. */
    fields.has[FIELD_CLIENT] &= axis != FIELD_MONTH || view.axes.has[FIELD_CLIENT];
    const size_t drawn = MIN_OF(plans->count, (size_t)MOST_CHARTS_OF_A_KIND);
    charts->left_out += plans->count - drawn;
    for (size_t i = 0; i < drawn; i++) {
        SCOPED_MEMORY struct values protocols = rows_values(&plans->items[i], FIELD_PROTOCOL);
        view.protocols = protocols;
        chart_lines(&view, &plans->items[i], &fields, axis, charts);
    }
}

static void draw_forecasts(const struct analysis *analysis, struct charts *charts)
{
    SCOPED(forecasts_free) struct forecasts forecasts = forecasts_find(analysis);
    struct view view = {
        .measure = FIELD_SNAPSHOT_BYTES, .rows = analysis->rows, .axes = forecasts.axes};
    view.axes.has[FIELD_SEED] = rows_varying_axes(&analysis->samples).has[FIELD_SEED];
    draw_plans(view, &forecasts.months, FIELD_MONTH, charts);
    view.axes = forecasts.axes;
    view.measure = FIELD_SERVER_STORAGE_BYTES;
    draw_plans(view, &forecasts.years, FIELD_YEAR, charts);
    const bool has_cost = rows_have(&analysis->rows, FIELD_MONTHLY_COST);
    view.measure = has_cost ? FIELD_MONTHLY_COST : FIELD_MONTHLY_EGRESS_BYTES;
    draw_plans(view, &forecasts.years, FIELD_YEAR, charts);
}

void charts_draw(const struct analysis *analysis, const struct series_set *series,
                 struct charts *charts)
{
    if (analysis->is_external) {
        charts_draw_waterfalls(&analysis->records, series, charts);
        return;
    }
    draw_forecasts(analysis, charts);
    chart_knobs(analysis, charts);
    if (!analysis->is_plan) {
        draw_month(analysis, FIELD_MONTHLY_COST, charts);
        draw_month(analysis, FIELD_MONTHLY_EGRESS_BYTES, charts);
    }
    /* An experiment over links is about time. */
    const size_t first =
        analysis->view_count > 1 && analysis->views[1].rows.count > analysis->views[0].rows.count;
    for (size_t i = 0; i < analysis->view_count; i++)
        draw_each_scenario(&analysis->views[(first + i) % analysis->view_count], false, charts);
    if (series->by_cell.count > 0) {
        draw_series(&analysis->views[0], series, charts);
        draw_loads(&analysis->views[0], series, charts);
    }
    draw_each_scenario(&analysis->views[0], true, charts);
}
