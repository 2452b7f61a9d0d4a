#include "sim/report/charts/chart.h"

#include <math.h>

#include "sim/report/analysis/contrast.h"
#include "sim/report/charts/palette.h"
#include "sim/report/sections/bill.h"
#include "sim/report/text/intervals.h"
#include "sim/report/text/phrase.h"

struct plot {
    const struct view *view;
    const struct rows *rows;
    enum field axis;
    struct values xs;
    bool is_relative; /* to the best protocol at each x */
    bool omits_zero;
    double least; /* of the heights */
    double most;  /* with its error bar */
};

/* What servers hold does not depend on how their clients fare. */
static bool is_held(const struct plot *plot)
{
    return plot->view->measure == FIELD_SNAPSHOT_BYTES ||
           plot->view->measure == FIELD_SERVER_STORAGE_BYTES;
}

/* With its error bar; NAN where the protocol has no point. */
static struct interval height_at(const struct plot *plot, struct value protocol, struct value x)
{
    const struct view *view = plot->view;
    const enum field measure = view->measure;
    const struct value *row = rows_at(plot->rows, protocol, plot->axis, x);
    if (row == NULL || row[measure].kind == VALUE_NULL ||
        !(plot->is_relative ? row_competes(row) : row_is_ok(row) || is_held(plot)))
        return (struct interval){NAN, NAN, NAN};
    const double own = value_number(row[measure]);
    if (!plot->is_relative)
        return (struct interval){own, own - row[measure].margin, own + row[measure].margin};
    const struct value *best = row;
    for (size_t i = 0; i < view->protocols.count; i++) {
        const struct value *other = rows_point(plot->rows, view->protocols.items[i], plot->axis, x);
        if (other != NULL && value_number(other[measure]) < value_number(best[measure]))
            best = other;
    }
    return best == row ? (struct interval){0}
                       : change_of_ratio(contrast_of(row, best, measure).ratio);
}

static void find_extent(struct plot *plot)
{
    plot->least = INFINITY;
    plot->most = 0;
    for (size_t i = 0; i < plot->view->protocols.count; i++) {
        const struct value protocol = plot->view->protocols.items[i];
        for (size_t j = 0; j < plot->xs.count; j++) {
            const struct interval height = height_at(plot, protocol, plot->xs.items[j]);
            plot->least = fmin(plot->least, height.estimate);
            plot->most = fmax(plot->most, height.most);
        }
    }
}

static void draw_curve(struct canvas *canvas, const struct plot *plot, struct value protocol,
                       const struct scale scales[2])
{
    SCOPED(buf_free) struct buf line = {0};
    char command = 'M';
    for (size_t i = 0; i < plot->xs.count; i++) {
        const struct interval height = height_at(plot, protocol, plot->xs.items[i]);
        bool is_joined = !isnan(height.estimate);
        if (is_joined) {
            const struct value *row = rows_at(plot->rows, protocol, plot->axis, plot->xs.items[i]);
            const double x = scale_position(&scales[0], value_number(plot->xs.items[i]));
            const double y = scale_position(&scales[1], height.estimate);
            canvas_interval(canvas, palette_colour(protocol), x,
                            scale_position(&scales[1], fmax(height.least, scales[1].least)), x,
                            scale_position(&scales[1], height.most));
            /* Joined to the curve, a point that does not compete would draw a false crossing. */
            is_joined = row_competes(row) || is_held(plot);
            if (is_joined)
                buf_printf(&line, "%c%.1f %.1f", command, x, y);
            else
                canvas_text(canvas, x + 4, y - 2, "start", phrase_mark(row));
            if (plot->xs.count <= 40 || !is_joined)
                canvas_marker(canvas, x, y, 1, protocol);
        }
        command = is_joined ? 'L' : 'M';
    }
    buf_printf(&canvas->body, "<path d=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.6\"/>\n",
               buf_text(&line), palette_colour(protocol));
}

/* A level for each validator's cap that is on the scale. Those that lie close share a label. */
static void draw_caps(struct canvas *canvas, const struct plot *plot, const struct scale *up)
{
    SCOPED_MEMORY struct values caps = rows_sorted_values(plot->rows, FIELD_CAP_BYTES);
    SCOPED(buf_free) struct buf label = {0};
    for (size_t i = 0; i < caps.count && value_number(caps.items[i]) <= up->most; i++) {
        const double bytes = value_number(caps.items[i]);
        const double y = scale_position(up, bytes);
        if (bytes < up->least)
            continue;
        buf_printf(&canvas->body,
                   "<path d=\"M%d %.1fH%d\" stroke=\"#555\" stroke-dasharray=\"4 3\"/>\n",
                   PLOT_LEFT, y, PLOT_RIGHT);
        buf_add_text(&label, label.len > 0 ? ", " : "cap: ");
        phrase_with_names(&label,
                          rows_find(plot->rows, FIELD_CAP_BYTES, caps.items[i])[FIELD_CLIENT]);
        const double next = i + 1 < caps.count ? value_number(caps.items[i + 1]) : INFINITY;
        if (next <= up->most && y - scale_position(up, next) < SVG_LINE)
            continue;
        canvas_text(canvas, PLOT_LEFT + 4, y - 4, "start", buf_text(&label));
        buf_clear(&label);
    }
}

static void draw_plot(const struct plot *plot, const struct fields *fields, struct charts *charts)
{
    const enum field measure = plot->view->measure;
    const struct values *xs = &plot->xs;
    SCOPED(buf_free) struct buf title = {0};
    buf_printf(&title, "%s%s by %s", phrase_measure(plot->rows->items[0], measure),
               plot->is_relative ? " above the best," : "", field_words(plot->axis));
    buf_add_text(&title, plot->omits_zero ? " (zero not shown)" : "");
    struct canvas canvas = canvas_start(buf_text(&title), plot->rows->items[0], fields);
    canvas_protocol_legend(&canvas, &plot->view->protocols);
    /* Growth over time is read from zero. */
    const bool is_over_time = plot->axis == FIELD_YEAR || plot->axis == FIELD_MONTH;
    struct scale scales[2] = {
        scale_new(value_number(xs->items[0]), value_number(xs->items[xs->count - 1]),
                  values_are_logarithmic(xs), PLOT_LEFT, PLOT_RIGHT),
        canvas_upright_scale(&canvas, is_over_time ? 0 : plot->least, plot->most)};
    const struct axis_name across = {field_words(plot->axis), record_column(plot->axis)->quantity};
    if (across.quantity == QUANTITY_PERIOD)
        scale_mark_periods(&scales[0]);
    const struct axis_name own = {field_words(measure), record_column(measure)->quantity};
    const struct axis_name gap = {"more than the best protocol", QUANTITY_SHARE};
    canvas_axes(&canvas, scales, across, plot->is_relative ? gap : own);
    for (size_t i = 0; i < plot->view->protocols.count; i++)
        draw_curve(&canvas, plot, plot->view->protocols.items[i], scales);
    draw_caps(&canvas, plot, &scales[1]);
    struct fields figures = {.has[FIELD_CAP_BYTES] = rows_have(plot->rows, FIELD_CAP_BYTES)};
    figures.has[plot->axis] = true;
    if (!is_held(plot))
        canvas_caveats(&canvas, plot->rows);
    if (measure == FIELD_MONTHLY_COST || measure == FIELD_MONTHLY_EGRESS_BYTES) {
        SCOPED(buf_free) struct buf note = {0};
        bill_add_missing_months(&note, plot->rows);
        canvas_note(&canvas, buf_text(&note));
    }
    canvas_data(&canvas, plot->rows, measure, figures);
    buf_clear(&title);
    buf_printf(&title, "%s%s by %s", chart_kind(measure), plot->is_relative ? " gap" : "",
               field_words(plot->axis));
    canvas_finish(&canvas, buf_text(&title), charts);
}

void chart_lines(const struct view *view, const struct rows *rows, const struct fields *fields,
                 enum field axis, struct charts *charts)
{
    struct plot plot = {.view = view, .rows = rows, .axis = axis};
    plot.xs = rows_sorted_values(rows, axis);
    /* A logarithmic axis has no zero. One more point is not worth crowding all the others for. */
    if (axis != FIELD_MONTH && plot.xs.count > 3 && value_number(plot.xs.items[0]) == 0 &&
        values_are_logarithmic(
            &(struct values){.items = plot.xs.items + 1, .count = plot.xs.count - 1})) {
        memmove(plot.xs.items, plot.xs.items + 1, --plot.xs.count * sizeof *plot.xs.items);
        plot.omits_zero = true;
    }
    find_extent(&plot);
    if (plot.xs.count > 0 && plot.most > 0)
        draw_plot(&plot, fields, charts);
    /* On a logarithmic scale, curves that stay within twice each other are hard to tell apart. */
    if (plot.xs.count > 0 && !is_held(&plot) && plot.least > 0 &&
        plot.most > PLOT_WIDE_RATIO * plot.least) {
        plot.is_relative = true;
        find_extent(&plot);
        if (plot.most > 0 && plot.most < 1)
            draw_plot(&plot, fields, charts);
    }
    ARRAY_FREE(&plot.xs);
}
