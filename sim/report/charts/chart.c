#include "sim/report/charts/chart.h"

#include "sim/report/analysis/defaults.h"
#include "sim/report/analysis/forecasts.h"

enum { MOST_CLUSTERS = 6, MOST_BARS = 16 };

size_t charts_room(const struct charts *charts)
{
    return charts->has_details ? MOST_CHARTS_OF_A_KIND : FEW_CHARTS_OF_A_KIND;
}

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
    const size_t drawn = MIN_OF(groups->count, charts_room(charts));
    charts->left_out += groups->count - drawn;
    return drawn;
}

/* Without details, one case stands for all: that in the middle, under the usual workload. */
static struct rows usual_case(const struct view *view, struct fields axes,
                              const struct charts *charts)
{
    SCOPED_MEMORY struct rows rows = rows_select(&view->rows, row_is_ok);
    SCOPED_MEMORY struct rows usual = rows_select(&rows, row_has_usual_workload);
    SCOPED(groups_free) struct groups cases = rows_group(usual.count > 0 ? &usual : &rows, &axes);
    if (charts->has_details || cases.count == 0)
        return rows_having(&view->rows, FIELD_OUTCOME);
    return rows_having(&cases.items[cases.count / 2], FIELD_OUTCOME);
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

/* Whether the workloads are the three that bound the real RPKI's, and every row has a figure. */
static bool has_workload_range(const struct rows *rows)
{
    SCOPED_MEMORY struct values workloads = rows_values(rows, FIELD_WORKLOAD);
    SCOPED_MEMORY struct rows competing = rows_select(rows, row_competes);
    return workloads.count == 3 && competing.count == rows->count &&
           rows_any(rows, row_has_usual_workload) &&
           rows_find(rows, FIELD_WORKLOAD, value_text("quiet")) != NULL &&
           rows_find(rows, FIELD_WORKLOAD, value_text("busy")) != NULL;
}

/* All cases share a chart if they are few. Otherwise the longest axis makes the clusters of each.
 */
static void draw_bars(const struct view *view, const struct rows *rows, bool in_parts,
                      struct charts *charts)
{
    struct fields labels = {0};
    struct fields rest = view->axes;
    const bool is_range = !in_parts && has_workload_range(rows);
    rest.has[FIELD_WORKLOAD] &= !is_range;
    const enum field axis = longest_axis(rows, &rest, false);
    if (!in_parts && rows->count <= (size_t)(is_range ? 3 : 1) * MOST_BARS) {
        const struct fields varying = rows_varying_axes(rows);
        for (enum field field = 0; field < FIELD_COUNT; field++) {
            labels.has[field] = rest.has[field] && varying.has[field];
            rest.has[field] &= !varying.has[field];
        }
    } else if (axis != FIELD_COUNT) {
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
    SCOPED_MEMORY struct rows usual = usual_case(view, view->axes, charts);
    SCOPED_MEMORY struct rows timelines = rows_select(&usual, row_is_timeline);
    SCOPED(groups_free) struct groups cases = {0};
    const struct fields fields = with_essentials(view, view->axes);
    const size_t drawn = split(&timelines, &view->axes, &cases, charts);
    for (size_t i = 0; i < drawn; i++)
        chart_series(&cases.items[i], &fields, series, charts);
    charts->left_out += cases.count - drawn; /* each case has two */
}

/* Timelines in which something happens come first. The others are details. */
static void draw_loads(const struct view *view, const struct series_set *series,
                       struct charts *charts)
{
    struct fields fields = with_essentials(view, view->axes);
    fields.has[FIELD_PROTOCOL] = true;
    size_t count = 0;
    for (int pass = 0; pass < 1 + charts->has_details; pass++) {
        for (size_t i = 0; i < view->rows.count; i++) {
            const struct value *row = view->rows.items[i];
            const struct span csv = series_set_find(series, row[FIELD_CELL].integer);
            const bool has_event =
                row[FIELD_EVENT].kind != VALUE_NULL && !value_is(row[FIELD_EVENT], "none");
            if (has_event != (pass == 0) || !row_is_timeline(row) || !series_has_load(csv))
                continue;
            fields.has[FIELD_EVENT] = has_event || view->axes.has[FIELD_EVENT];
            if (count++ < charts_room(charts))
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

static void draw_month(const struct analysis *analysis, enum field measure, struct charts *charts)
{
    struct view view = analysis->views[0];
    SCOPED_MEMORY struct rows bills = rows_having(&analysis->timelines, measure);
    view.measure = measure;
    if (bills.count > 0)
        draw_bars(&view, &bills, false, charts);
}

static void draw_plans(struct view view, const struct groups *plans, enum field axis,
                       struct charts *charts)
{
    struct fields fields = with_essentials(&view, view.axes);
    /* A month's client is only the owner of a cap. */
    fields.has[FIELD_CLIENT] &= axis != FIELD_MONTH || view.axes.has[FIELD_CLIENT];
    const size_t drawn = MIN_OF(plans->count, charts_room(charts));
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

static bool is_one_roa(const struct value *row)
{
    return value_is(row[FIELD_SCENARIO], "one-roa");
}

/* The change of one ROA shows best what each protocol adds to it. */
static void draw_parts(struct view view, struct charts *charts)
{
    SCOPED_MEMORY struct rows one_roa = rows_select(&view.rows, is_one_roa);
    struct fields axes = view.axes;
    axes.has[FIELD_SUITE] = false;
    if (!charts->has_details && one_roa.count > 0)
        view.rows = one_roa;
    SCOPED_MEMORY struct rows usual = usual_case(&view, axes, charts);
    view.rows = usual;
    draw_each_scenario(&view, true, charts);
}

/* An experiment over links is about time. The measure that it is not about is a detail. */
static void draw_measures(const struct analysis *analysis, struct charts *charts)
{
    const bool is_of_time = analysis_is_about_time(analysis);
    draw_each_scenario(&analysis->views[is_of_time], false, charts);
    if (charts->has_details && analysis->view_count > 1)
        draw_each_scenario(&analysis->views[!is_of_time], false, charts);
}

static void draw_all(const struct analysis *analysis, const struct series_set *series,
                     struct charts *charts)
{
    draw_forecasts(analysis, charts);
    chart_knobs(analysis, charts);
    if (!charts->has_details && (analysis->is_plan || analysis->searches.count > 0))
        return;
    if (!analysis->is_plan) {
        chart_snapshots(analysis, charts);
        draw_month(analysis, FIELD_MONTHLY_COST, charts);
        draw_month(analysis, FIELD_MONTHLY_EGRESS_BYTES, charts);
    }
    if (!charts->has_details && analysis->knobs.count > 0)
        return;
    draw_measures(analysis, charts);
    if (series->by_cell.count > 0) {
        draw_series(&analysis->views[0], series, charts);
        draw_loads(&analysis->views[0], series, charts);
    }
    draw_parts(analysis->views[0], charts);
}

void charts_draw(const struct analysis *analysis, const struct series_set *series,
                 struct charts *charts)
{
    if (analysis->is_external)
        charts_draw_waterfalls(&analysis->records, series, charts);
    else
        draw_all(analysis, series, charts);
    charts_name(charts);
}
