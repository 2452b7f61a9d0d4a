#include "sim/report/charts/svg.h"

#include <math.h>

#include "base/text.h"
#include "sim/report/charts/palette.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/format.h"
#include "sim/report/text/phrase.h"

void charts_free(struct charts *charts)
{
    for (size_t i = 0; i < charts->count; i++) {
        buf_free(&charts->items[i].kind);
        buf_free(&charts->items[i].subtitle);
        buf_free(&charts->items[i].svg);
        buf_free(&charts->items[i].csv);
    }
    ARRAY_FREE(charts);
}

double svg_text_width(const char *text)
{
    return 6.9 * (double)text_width(text);
}

void canvas_text(struct canvas *canvas, double x, double y, const char *anchor, const char *text)
{
    buf_printf(&canvas->body, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    text_add_markup(&canvas->body, text);
    buf_add_text(&canvas->body, "</text>\n");
}

static void add_wrapped(struct canvas *canvas, struct span rest, const char *style,
                        size_t most_bytes, double pitch)
{
    SCOPED(buf_free) struct buf line = {0};
    buf_printf(&canvas->body, "<g%s>", style);
    while (rest.len > 0) {
        buf_add_text(&line, line.len > 0 ? " " : "");
        buf_add(&line, span_take_until(&rest, ' '));
        struct span ahead = rest;
        if (rest.len == 0 || line.len + 1 + span_take_until(&ahead, ' ').len > most_bytes) {
            canvas->y += pitch;
            canvas_text(canvas, SVG_MARGIN, canvas->y, "start", buf_text(&line));
            buf_clear(&line);
        }
    }
    buf_add_text(&canvas->body, "</g>\n");
}

void canvas_paragraph(struct canvas *canvas, const char *text, bool is_bold)
{
    add_wrapped(canvas, span_of_text(text), is_bold ? " font-weight=\"bold\"" : "",
                is_bold ? 54 : 60, SVG_LINE);
}

void canvas_note(struct canvas *canvas, const char *text)
{
    for (struct span rest = span_of_text(text); rest.len > 0;)
        add_wrapped(canvas, span_take_until(&rest, '\n'), " font-size=\"10\" fill=\"#555\"", 70,
                    13);
}

void canvas_caveats(struct canvas *canvas, const struct rows *rows)
{
    SCOPED(buf_free) struct buf notes = {0};
    caveats_add_marks(&notes, rows);
    caveats_add_basis(&notes, rows);
    canvas_note(canvas, buf_text(&notes));
}

void canvas_box(struct canvas *canvas, double x, double y, double width, double height,
                const char *colour)
{
    buf_printf(&canvas->body,
               "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n", x, y,
               width, height, colour);
}

void canvas_rule(struct canvas *canvas, double x1, double y1, double x2, double y2)
{
    buf_printf(&canvas->body, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"#ddd\"/>\n", x1, y1, x2,
               y2);
}

/* Writes an entry's name, and gives the place of its swatch. */
static double add_legend_name(struct canvas *canvas, double *x, const char *name)
{
    const double width = 16 + svg_text_width(name);
    if (*x == 0 || *x + width > SVG_WIDTH - SVG_MARGIN) {
        *x = SVG_MARGIN;
        canvas->y += SVG_LINE + 4;
    }
    const double start = *x;
    canvas_text(canvas, start + 16, canvas->y, "start", name);
    *x += width + 14;
    return start;
}

void canvas_legend(struct canvas *canvas, double *x, const char *colour, const char *name)
{
    const double start = add_legend_name(canvas, x, name);
    canvas_box(canvas, start, canvas->y - 10, 11, 11, colour);
}

void canvas_protocol_entry(struct canvas *canvas, double *x, struct value protocol,
                           const char *name)
{
    const double start = add_legend_name(canvas, x, name);
    canvas_marker(canvas, start + 6, canvas->y - 4, 1.7, protocol);
}

void canvas_protocol_legend(struct canvas *canvas, const struct values *protocols)
{
    double x = 0;
    for (size_t i = 0; i < protocols->count; i++)
        canvas_protocol_entry(canvas, &x, protocols->items[i], protocols->items[i].text);
}

struct canvas canvas_start(const char *title, const struct value *row, const struct fields *fields)
{
    struct canvas canvas = {.y = 4};
    phrase_case(&canvas.subtitle, row, fields);
    canvas_paragraph(&canvas, title, true);
    canvas_paragraph(&canvas, buf_text(&canvas.subtitle), false);
    buf_printf(&canvas.title, "%s: %s", title, buf_text(&canvas.subtitle));
    canvas.y += 4;
    return canvas;
}

void canvas_finish(struct canvas *canvas, const char *kind, struct charts *charts)
{
    struct chart chart = {.subtitle = canvas->subtitle, .csv = canvas->csv};
    const double height = ceil(canvas->y + SVG_MARGIN);
    buf_add_text(&chart.kind, kind);
    buf_printf(
        &chart.svg,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d "
        "%.0f\" role=\"img\" "
        "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#222\">\n<title>",
        SVG_WIDTH, height, SVG_WIDTH, height);
    text_add_markup(&chart.svg, buf_text(&canvas->title));
    buf_add_text(&chart.svg, "</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    buf_add(&chart.svg, buf_span(&canvas->body));
    buf_add_text(&chart.svg, "</svg>\n");
    ARRAY_PUSH(charts, chart);
    buf_free(&canvas->body);
    buf_free(&canvas->title);
}

void canvas_marker(struct canvas *canvas, double x, double y, double size, struct value protocol)
{
    buf_printf(&canvas->body,
               "<path transform=\"translate(%.1f %.1f) scale(%g)\" d=\"%s\" fill=\"%s\"/>\n", x, y,
               size, palette_marker(protocol), palette_colour(protocol));
}

void canvas_interval(struct canvas *canvas, const char *colour, double x1, double y1, double x2,
                     double y2)
{
    /* The caps stand across the bar. A colour that is not the stroke gets no dashes in print. */
    const int cap_x = x1 == x2 ? 3 : 0;
    const int cap_y = 3 - cap_x;
    if (x1 == x2 && y1 == y2)
        return;
    buf_printf(
        &canvas->body,
        "<path class=\"interval\" d=\"M%.1f %.1fL%.1f %.1fm%d %dl%d %dM%.1f %.1fm%d %dl%d %d\" "
        "color=\"%s\" stroke=\"currentColor\"/>\n",
        x1, y1, x2, y2, -cap_x, -cap_y, 2 * cap_x, 2 * cap_y, x1, y1, -cap_x, -cap_y, 2 * cap_x,
        2 * cap_y, colour);
}

void canvas_data(struct canvas *canvas, const struct rows *rows, enum field measure,
                 struct fields figures)
{
    const struct fields varying = rows_varying_axes(rows);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        figures.has[field] |= varying.has[field];
    figures.has[measure] = true;
    figures.has[FIELD_SUITE] = figures.has[FIELD_PROTOCOL] = figures.has[FIELD_OUTCOME] = true;
    format_add_rows_csv(&canvas->csv, rows, &figures);
}

struct scale canvas_upright_scale(const struct canvas *canvas, double least, double most)
{
    const double top = canvas->y + SVG_LINE;
    const bool is_wide = least > 0 && most > PLOT_WIDE_RATIO * least;
    return scale_new(is_wide ? least / 1.2 : 0, most * 1.1, is_wide, top + PLOT_HEIGHT, top);
}

void canvas_axes(struct canvas *canvas, const struct scale scales[2], struct axis_name across,
                 struct axis_name up)
{
    const struct scale *x = &scales[0];
    const struct scale *y = &scales[1];
    double free_from = 0;
    for (size_t i = 0; i < x->tick_count; i++) {
        const double at = scale_position(x, x->ticks[i]);
        const struct short_text label = scale_label(across.quantity, x->ticks[i]);
        if (across.quantity == QUANTITY_COUNT && x->ticks[i] != floor(x->ticks[i]))
            continue;
        canvas_rule(canvas, at, y->start, at, y->end);
        if (at - svg_text_width(label.text) / 2 < free_from)
            continue;
        canvas_text(canvas, at, y->start + SVG_LINE, "middle", label.text);
        free_from = at + svg_text_width(label.text) / 2 + 4;
    }
    for (size_t i = 0; i < y->tick_count; i++) {
        const double at = scale_position(y, y->ticks[i]);
        const struct short_text label = scale_label(up.quantity, y->ticks[i]);
        canvas_rule(canvas, x->start, at, x->end, at);
        canvas_text(canvas, x->start - 8, at + 4, "end", label.text);
    }
    canvas->y = y->start + 2 * SVG_LINE + 2;
    buf_printf(
        &canvas->body,
        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%s%s</text>\n"
        "<text transform=\"translate(18 %.1f) rotate(-90)\" text-anchor=\"middle\">%s%s</text>\n",
        (x->start + x->end) / 2, canvas->y, across.text, x->is_logarithmic ? " (log scale)" : "",
        (y->start + y->end) / 2, up.text, y->is_logarithmic ? " (log scale)" : "");
}

void canvas_scale(struct canvas *canvas, const struct scale *scale, enum quantity quantity,
                  const char *name)
{
    double free_from = 0;
    canvas->y += 8;
    canvas_rule(canvas, scale->start, canvas->y, scale->end, canvas->y);
    for (size_t i = 0; i < scale->tick_count; i++) {
        const double x = scale_position(scale, scale->ticks[i]);
        const struct short_text label = scale_label(quantity, scale->ticks[i]);
        canvas_rule(canvas, x, canvas->y, x, canvas->y + 4);
        if (x - svg_text_width(label.text) / 2 < free_from)
            continue;
        canvas_text(canvas, x, canvas->y + SVG_LINE, "middle", label.text);
        free_from = x + svg_text_width(label.text) / 2;
    }
    canvas->y += 2 * SVG_LINE;
    canvas_text(canvas, (scale->start + scale->end) / 2, canvas->y, "middle", name);
}
