#include "sim/report/svg.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "protocols/protocol.h"
#include "sim/report/caveats.h"
#include "sim/report/phrase.h"

void charts_free(struct charts *charts)
{
    for (size_t i = 0; i < charts->count; i++)
        buf_free(&charts->items[i].svg);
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

static void add_wrapped(struct canvas *canvas, const char *text, const char *style,
                        size_t most_bytes, double pitch)
{
    struct buf line = {0};
    buf_printf(&canvas->body, "<g%s>", style);
    for (struct span rest = span_of_text(text); rest.len > 0;) {
        buf_printf(&line, "%s", line.len > 0 ? " " : "");
        buf_add(&line, span_take_until(&rest, ' '));
        struct span ahead = rest;
        if (rest.len == 0 || line.len + 1 + span_take_until(&ahead, ' ').len > most_bytes) {
            canvas->y += pitch;
            canvas_text(canvas, SVG_MARGIN, canvas->y, "start", buf_text(&line));
            buf_clear(&line);
        }
    }
    buf_add_text(&canvas->body, "</g>\n");
    buf_free(&line);
}

void canvas_paragraph(struct canvas *canvas, const char *text, bool is_bold)
{
    add_wrapped(canvas, text, is_bold ? " font-weight=\"bold\"" : "", is_bold ? 58 : 68, SVG_LINE);
}

void canvas_note(struct canvas *canvas, const char *text)
{
    add_wrapped(canvas, text, " font-size=\"10\" fill=\"#555\"", 90, 13);
}

static void add_notes(struct canvas *canvas, const struct rows *rows,
                      void (*add)(struct buf *, const struct rows *))
{
    struct buf lines = {0};
    struct buf line = {0};
    add(&lines, rows);
    for (struct span rest = buf_span(&lines); rest.len > 0;) {
        buf_clear(&line);
        buf_add(&line, span_take_until(&rest, '\n'));
        canvas_note(canvas, buf_text(&line));
    }
    canvas->body.failed |= lines.failed || line.failed;
    buf_free(&line);
    buf_free(&lines);
}

void canvas_basis(struct canvas *canvas, const struct rows *rows)
{
    add_notes(canvas, rows, caveats_add_basis);
}

void canvas_caveats(struct canvas *canvas, const struct rows *rows)
{
    add_notes(canvas, rows, caveats_add_marks);
    canvas_basis(canvas, rows);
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
    struct buf subtitle = {0};
    phrase_case(&subtitle, row, fields);
    canvas_paragraph(&canvas, title, true);
    canvas_paragraph(&canvas, buf_text(&subtitle), false);
    buf_printf(&canvas.title, "%s: %s", title, buf_text(&subtitle));
    buf_free(&subtitle);
    canvas.y += 4;
    return canvas;
}

void canvas_finish(struct canvas *canvas, const char *kind, struct charts *charts)
{
    struct chart chart = {0};
    const double height = ceil(canvas->y + SVG_MARGIN);
    (void)snprintf(chart.file_name, sizeof chart.file_name, "%02zu-%s.svg", charts->count + 1,
                   kind);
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
    if (canvas->body.failed || chart.svg.failed || !ARRAY_PUSH(charts, chart)) {
        charts->failed = true;
        buf_free(&chart.svg);
    }
    buf_free(&canvas->body);
    buf_free(&canvas->title);
}

static size_t protocol_place(struct value protocol)
{
    size_t place = 0;
    while (protocol_at(place) != NULL && !value_is(protocol, protocol_at(place)->name))
        place++;
    return place;
}

/* From Okabe and Ito's palette for colour-blind readers. */
const char *svg_protocol_colour(struct value protocol)
{
    static const char *const colours[] = {"#e69f00", "#0072b2", "#009e73",
                                          "#cc79a7", "#56b4e9", "#d55e00"};
    return colours[protocol_place(protocol) % COUNT_OF(colours)];
}

void canvas_marker(struct canvas *canvas, double x, double y, double size, struct value protocol)
{
    static const char *const shapes[] = {"m-3-3h6v6h-6z", "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
                                         "m0-4l4 7h-8z", "m0-4l4 4-4 4-4-4z"};
    buf_printf(&canvas->body,
               "<path transform=\"translate(%.1f %.1f) scale(%g)\" d=\"%s\" fill=\"%s\"/>\n", x, y,
               size, shapes[protocol_place(protocol) % COUNT_OF(shapes)],
               svg_protocol_colour(protocol));
}

static void add_tick(struct scale *scale, double number)
{
    if (number >= scale->least * (1 - 1e-9) && number <= scale->most * (1 + 1e-9) &&
        scale->tick_count < COUNT_OF(scale->ticks))
        scale->ticks[scale->tick_count++] = number;
}

/* The fewer decades there are, the more marks each gets. */
static void mark_logarithmic(struct scale *scale)
{
    const double decades = log10(scale->most / scale->least);
    const int stride = 1 + (int)(decades / 6.5);
    for (int power = (int)floor(log10(scale->least)); pow(10, power) <= scale->most * 1.001;
         power += stride) {
        add_tick(scale, pow(10, power));
        if (decades <= 2.05) {
            add_tick(scale, 2 * pow(10, power));
            add_tick(scale, 5 * pow(10, power));
        } else if (decades < 2.95) {
            add_tick(scale, 3 * pow(10, power));
        }
    }
}

static void mark_linear(struct scale *scale)
{
    const double rough = (scale->most - scale->least) / 5;
    const double unit = pow(10, floor(log10(rough)));
    const double step =
        unit * (rough > 5 * unit ? 10 : (rough > 2 * unit ? 5 : (rough > unit ? 2 : 1)));
    for (int i = 0; i <= 6; i++)
        add_tick(scale, (ceil(scale->least / step - 1e-9) + i) * step);
}

struct scale scale_new(double least, double most, bool is_logarithmic, double start, double end)
{
    struct scale scale = {.is_logarithmic = is_logarithmic && least > 0,
                          .least = least,
                          .most = most > least ? most : least * 2 + 1,
                          .start = start,
                          .end = end};
    (scale.is_logarithmic ? mark_logarithmic : mark_linear)(&scale);
    return scale;
}

void scale_mark_periods(struct scale *scale)
{
    static const double round_s[] = {1, 10, 60, 180, 600, 1800, 3600, 10800, 21600, 86400, 604800};
    const double span_s = scale->most - scale->least;
    scale->tick_count = 0;
    for (size_t i = 0; i < COUNT_OF(round_s); i++) {
        if (scale->is_logarithmic) {
            add_tick(scale, round_s[i]);
        } else if (scale->tick_count == 0 && span_s <= 8 * round_s[i]) {
            for (int step = 0; step <= 8; step++)
                add_tick(scale, (ceil(scale->least / round_s[i]) + step) * round_s[i]);
        }
    }
    if (scale->tick_count < 2) {
        scale->tick_count = 0;
        add_tick(scale, scale->least);
        add_tick(scale, scale->most);
    }
}

double scale_position(const struct scale *scale, double number)
{
    const double along = scale->is_logarithmic
                             ? log(number / scale->least) / log(scale->most / scale->least)
                             : (number - scale->least) / (scale->most - scale->least);
    return scale->start + along * (scale->end - scale->start);
}

struct short_text scale_label(enum quantity quantity, double number)
{
    struct short_text label = quantity_format(quantity, number);
    char *point = strchr(label.text, '.');
    char *unit = strchr(label.text, ' ');
    if (point == NULL || unit == NULL)
        return label;
    char *end = unit;
    while (end > point && (end[-1] == '0' || end[-1] == '.'))
        end--;
    memmove(end, unit, strlen(unit) + 1);
    return label;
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
    canvas->y += 8;
    canvas_rule(canvas, scale->start, canvas->y, scale->end, canvas->y);
    for (size_t i = 0; i < scale->tick_count; i++) {
        const double x = scale_position(scale, scale->ticks[i]);
        const struct short_text label = scale_label(quantity, scale->ticks[i]);
        canvas_rule(canvas, x, canvas->y, x, canvas->y + 4);
        canvas_text(canvas, x, canvas->y + SVG_LINE, "middle", label.text);
    }
    canvas->y += 2 * SVG_LINE;
    canvas_text(canvas, (scale->start + scale->end) / 2, canvas->y, "middle", name);
}
