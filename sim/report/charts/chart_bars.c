/* Horizontal bars, which leave room for long names: one measure, or the parts of the bytes. */
#include "sim/report/charts/chart.h"

#include <math.h>

#include "sim/report/analysis/contrast.h"
#include "sim/report/charts/palette.h"
#include "sim/report/text/phrase.h"

enum { BAR_LEFT = 100, BAR_RIGHT = SVG_WIDTH - 70, BAR_HEIGHT = 12, BAR_PITCH = 15 };

/* Starts a bar's line, with the name of its case above it if that is not the previous bar's. */
static void start_bar(struct canvas *canvas, const struct value *row, const struct fields *labels,
                      struct buf *last_case)
{
    struct buf name = {0};
    phrase_case(&name, row, labels);
    if (!span_equal(buf_span(&name), buf_span(last_case))) {
        canvas->y += 4;
        canvas_paragraph(canvas, buf_text(&name), true);
    }
    buf_free(last_case);
    *last_case = name;
    canvas->y += BAR_PITCH;
    SCOPED(buf_free) struct buf protocol = {0};
    phrase_protocol(&protocol, row);
    canvas_text(canvas, BAR_LEFT - 6, canvas->y, "end", buf_text(&protocol));
}

/* The rows of one bar. Those of several workloads stand under the usual one. */
static const struct value *main_row(const struct rows *bar)
{
    SCOPED_MEMORY struct rows usual = rows_select(bar, row_has_usual_workload);
    return usual.count > 0 ? usual.items[0] : bar->items[0];
}

/* One row's confidence interval, or the range of several. */
static struct interval extent_of(const struct rows *bar, enum field measure)
{
    const struct value *row = main_row(bar);
    if (!row_is_ok(row))
        return (struct interval){0};
    const double figure = value_number(row[measure]);
    const double margin = bar->count == 1 ? row[measure].margin : 0;
    struct interval extent = {figure, fmax(figure - margin, 0), figure + margin};
    for (size_t i = 0; i < bar->count; i++) {
        extent.least = fmin(extent.least, value_number(bar->items[i][measure]));
        extent.most = fmax(extent.most, value_number(bar->items[i][measure]));
    }
    return extent;
}

static void draw_bar(struct canvas *canvas, const struct scale *scale, const struct rows *bar,
                     enum field measure)
{
    SCOPED(buf_free) struct buf label = {0};
    const struct value *row = main_row(bar);
    const struct interval extent = extent_of(bar, measure);
    const double most_x = scale_position(scale, extent.most);
    phrase_amount(&label, row, measure);
    canvas_box(canvas, BAR_LEFT, canvas->y - BAR_HEIGHT + 2,
               scale_position(scale, extent.estimate) - BAR_LEFT, BAR_HEIGHT,
               palette_colour(row[FIELD_PROTOCOL]));
    canvas_interval(canvas, "#222", scale_position(scale, extent.least), canvas->y - 4, most_x,
                    canvas->y - 4);
    canvas_text(canvas, most_x + 5, canvas->y, "start",
                row_is_ok(row) ? buf_text(&label) : row[FIELD_OUTCOME].text);
}

void chart_bars(enum field measure, const struct rows *rows, const struct fields *fields,
                const struct fields *labels, struct charts *charts)
{
    const enum quantity quantity = record_column(measure)->quantity;
    struct fields apart = rows_free_axes(rows);
    apart.has[FIELD_PROTOCOL] = true;
    apart.has[FIELD_WORKLOAD] = labels->has[FIELD_WORKLOAD];
    SCOPED(groups_free) struct groups bars = rows_group(rows, &apart);
    double most = 0;
    for (size_t i = 0; i < bars.count; i++)
        most = fmax(most, extent_of(&bars.items[i], measure).most);
    SCOPED(buf_free) struct buf unit = {0};
    phrase_currency(&unit, rows->items[0]);
    const double unit_width = quantity == QUANTITY_MONEY ? svg_text_width(buf_text(&unit)) : 0;
    const struct scale scale =
        scale_new(0, most, false, BAR_LEFT, BAR_RIGHT - fmin(unit_width, BAR_LEFT));
    struct canvas canvas =
        canvas_start(phrase_measure(rows->items[0], measure), rows->items[0], fields);
    SCOPED(buf_free) struct buf last_case = {0};
    for (size_t i = 0; i < bars.count; i++) {
        start_bar(&canvas, main_row(&bars.items[i]), labels, &last_case);
        draw_bar(&canvas, &scale, &bars.items[i], measure);
    }
    canvas_scale(&canvas, &scale, quantity, field_words(measure));
    if (bars.count < rows->count)
        canvas_note(&canvas, "Each bar and figure is for the measured workload. Its line runs "
                             "across the quiet, measured and busy workloads.");
    canvas_caveats(&canvas, rows);
    canvas_data(&canvas, rows, measure, (struct fields){0});
    canvas_finish(&canvas, chart_kind(measure), charts);
}

void chart_parts(const struct rows *rows, const struct fields *fields, const struct fields *labels,
                 struct charts *charts)
{
    /* From Paul Tol's muted palette, unlike any protocol's colour, and each of its own lightness.
     */
    static const char *const colours[PART_COUNT] = {"#332288", "#cc6677", "#ddcc77",
                                                    "#117733", "#aaaaaa", "#e8e8e8"};
    const struct scale scale = scale_new(0, 1, false, BAR_LEFT, BAR_RIGHT);
    struct canvas canvas = canvas_start("Where the bytes go", rows->items[0], fields);
    SCOPED(buf_free) struct buf last_case = {0};
    double legend_x = 0;
    for (enum part part = 0; part < PART_COUNT; part++)
        canvas_legend(&canvas, &legend_x, colours[part], part_name(part));
    canvas.y += 4;
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        const double total = fmax(value_number(row[FIELD_WIRE_BYTES]), 1);
        const struct short_text label = quantity_format(QUANTITY_SIZE, total);
        double x = BAR_LEFT;
        start_bar(&canvas, row, labels, &last_case);
        for (enum part part = 0; part < PART_COUNT; part++) {
            const double width = row_part(row, part) / total * (BAR_RIGHT - BAR_LEFT);
            canvas_box(&canvas, x, canvas.y - BAR_HEIGHT + 2, width, BAR_HEIGHT, colours[part]);
            x += width;
        }
        canvas_text(&canvas, BAR_RIGHT + 5, canvas.y, "start", label.text);
    }
    canvas_scale(&canvas, &scale, QUANTITY_SHARE, "share of wire bytes");
    canvas_caveats(&canvas, rows);
    struct fields figures = {.has = {[FIELD_PAYLOAD_BYTES] = true}};
    fields_set_topic(&figures, TOPIC_PURPOSES, true);
    canvas_data(&canvas, rows, FIELD_WIRE_BYTES, figures);
    canvas_finish(&canvas, "parts", charts);
}
