#include "sim/report/charts/chart.h"

#include <math.h>

#include "sim/report/analysis/means.h"
#include "sim/report/charts/palette.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/format.h"

enum { MAP_LEFT = 110, MAP_RIGHT = SVG_WIDTH - 24 };

static void draw_column_label(struct canvas *canvas, double x, double y, enum field axis,
                              struct value value)
{
    SCOPED(buf_free) struct buf label = {0};
    format_add_readable(&label, record_column(axis), value);
    canvas_text(canvas, x, y, "middle", buf_text(&label));
}

/* A name that the margin would cut, such as a path, becomes a number that `key` explains. */
static void draw_row_label(struct canvas *canvas, double y, enum field axis, struct value value,
                           size_t number, struct buf *key)
{
    SCOPED(buf_free) struct buf label = {0};
    format_add_readable(&label, record_column(axis), value);
    if (svg_text_width(buf_text(&label)) > MAP_LEFT - 6) {
        buf_printf(key, "(%zu) %s\n", number, buf_text(&label));
        buf_clear(&label);
        buf_printf(&label, "(%zu)", number);
    }
    canvas_text(canvas, MAP_LEFT - 6, y, "end", buf_text(&label));
}

/* Protocols that tie share the cell, as stripes. It stays empty if there is no winner. */
static void draw_cell(struct canvas *canvas, const struct rows *rows, enum field measure, double x,
                      double y, double width, double height)
{
    const struct value *best = rows_cheapest(rows, measure);
    double winners = 0;
    for (size_t i = 0; i < rows->count; i++)
        winners += row_ties_with(rows->items[i], best, measure);
    for (size_t i = 0; i < rows->count; i++) {
        if (!row_ties_with(rows->items[i], best, measure))
            continue;
        canvas_box(canvas, x, y, width, height / winners,
                   palette_colour(rows->items[i][FIELD_PROTOCOL]));
        /* In grey, the marker says whose cell it is. */
        if (fmin(width, height / winners) >= 10)
            buf_printf(&canvas->body,
                       "<path transform=\"translate(%.1f %.1f)\" d=\"%s\" fill=\"#fff\"/>\n",
                       x + width / 2, y + height / winners / 2,
                       palette_marker(rows->items[i][FIELD_PROTOCOL]));
        y += height / winners;
    }
}

static double index_of(const struct values *values, struct value value)
{
    size_t at = 0;
    while (at < values->count && !value_equal(values->items[at], value))
        at++;
    return (double)at;
}

void chart_winners(const struct view *view, const struct rows *rows, const struct fields *fields,
                   enum field across, enum field down, struct charts *charts)
{
    struct fields both = {0};
    both.has[across] = both.has[down] = true;
    SCOPED(groups_free) struct groups cells = rows_group(rows, &both);
    SCOPED_MEMORY struct values xs = rows_sorted_values(rows, across);
    SCOPED_MEMORY struct values ys = rows_cases(rows, down);
    if (xs.count == 0 || ys.count == 0)
        return;
    const bool is_time = view->measure == FIELD_TIME_MS;
    struct canvas canvas = canvas_start(is_time ? "The fastest protocol" : "The cheapest protocol",
                                        rows->items[0], fields);
    canvas_protocol_legend(&canvas, &view->protocols);
    const double top = canvas.y + 2 * SVG_LINE;
    const double width = (MAP_RIGHT - MAP_LEFT) / (double)xs.count;
    const double height = fmin(30, 300 / (double)ys.count);
    const double gap = fmin(width, height) > 6 ? 1 : 0;
    canvas_text(&canvas, MAP_LEFT - 6, top - 6, "end", field_words(down));
    for (size_t i = 0; i < cells.count; i++) {
        const struct rows *cell = &cells.items[i];
        draw_cell(&canvas, cell, view->measure,
                  MAP_LEFT + width * index_of(&xs, rows_first(cell, across)),
                  top + height * index_of(&ys, rows_first(cell, down)), width - gap, height - gap);
    }
    SCOPED(buf_free) struct buf key = {0};
    for (size_t i = 0; i < ys.count; i += (size_t)ceil(14 / height))
        draw_row_label(&canvas, top + height * ((double)i + 0.5) + 4, down, ys.items[i], i + 1,
                       &key);
    canvas.y = top + height * (double)ys.count + SVG_LINE;
    for (size_t i = 0; i < xs.count; i += (size_t)ceil(60 / width))
        draw_column_label(&canvas, MAP_LEFT + width * ((double)i + 0.5), canvas.y, across,
                          xs.items[i]);
    canvas.y += SVG_LINE + 2;
    canvas_text(&canvas, (MAP_LEFT + MAP_RIGHT) / 2.0, canvas.y, "middle", field_words(across));
    canvas_note(&canvas, buf_text(&key));
    if (rows_any(rows, row_fell_back) || rows_any(rows, row_missed_polls))
        canvas_note(&canvas, "A protocol never wins where it fell back, or polls failed.");
    if (rows_any(rows, row_is_mean))
        canvas_note(&canvas, "A box is empty where the lead is within noise.");
    SCOPED(buf_free) struct buf basis = {0};
    caveats_add_basis(&basis, rows);
    canvas_note(&canvas, buf_text(&basis));
    canvas_data(&canvas, rows, view->measure, both);
    canvas_finish(&canvas, is_time ? "fastest" : "cheapest", charts);
}
