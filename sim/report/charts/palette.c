#include "sim/report/charts/palette.h"

#include <math.h>

#include "sim/record/names.h"

enum { COLOUR_BYTES = sizeof "#rrggbb" - 1 };

/* The colours are from Okabe and Ito's palette for colour-blind readers. No grey is so dark as to
 * hide an error bar. */
static const struct style {
    const char *colour;
    const char *grey;
    const char *dashes;
    const char *marker;
} styles[] = {
    {"#e69f00", "#aaaaaa", "none", "m-3-3h6v6h-6z"},
    {"#0072b2", "#666666", "none", "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0"},
    {"#009e73", "#888888", "6 3", "m0-4l4 7h-8z"},
    {"#cc79a7", "#999999", "2 2", "m0-4l4 4-4 4-4-4z"},
    {"#56b4e9", "#777777", "8 2 2 2", "m0 4l4-7h-8z"},
    {"#d55e00", "#999999", "10 4", "m-1.2-4h2.4v2.8h2.8v2.4h-2.8v2.8h-2.4v-2.8h-2.8v-2.4h2.8z"},
};

static const struct style *style_of(struct value protocol)
{
    return &styles[protocol_place(protocol.text) % COUNT_OF(styles)];
}

const char *palette_colour(struct value protocol)
{
    return style_of(protocol)->colour;
}

const char *palette_marker(struct value protocol)
{
    return style_of(protocol)->marker;
}

/* Any other colour keeps its lightness, by the weights of ITU-R BT.601. */
static void add_grey(struct buf *out, struct span colour, bool is_stroke)
{
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        if (!span_equal(colour, span_of_text(styles[i].colour)))
            continue;
        buf_add_text(out, styles[i].grey);
        if (is_stroke)
            buf_printf(out, "\" stroke-dasharray=\"%s", styles[i].dashes);
        return;
    }
    const unsigned long rgb = strtoul((const char *)colour.data + 1, NULL, 16);
    const unsigned grey =
        (unsigned)lround(0.299 * (double)(rgb >> 16U) + 0.587 * (double)(rgb >> 8U & 0xffU) +
                         0.114 * (double)(rgb & 0xffU));
    buf_printf(out, "#%02x%02x%02x", grey, grey, grey);
}

/* A chart escapes each quotation mark in its text, so those that remain stand around attributes. */
void palette_add_print_form(struct buf *out, struct span svg)
{
    double units_per_mm = 0;
    for (bool has_size = false; svg.len > 0;) {
        const struct span before = span_take_until(&svg, '"');
        buf_add(out, before);
        if (svg.len == 0)
            break;
        const struct span value = span_take_until(&svg, '"');
        buf_add_byte(out, '"');
        if (!has_size && span_equal(before, SPAN(" width="))) {
            units_per_mm = strtod((const char *)value.data, NULL) / 85;
            buf_add_text(out, "85mm");
        } else if (!has_size && span_equal(before, SPAN(" height="))) {
            buf_printf(out, "%.1fmm", strtod((const char *)value.data, NULL) / units_per_mm);
            has_size = true;
        } else if (value.len == COLOUR_BYTES && value.data[0] == '#') {
            add_grey(out, value, span_equal(before, SPAN(" stroke=")));
        } else {
            buf_add(out, value);
        }
        buf_add_byte(out, '"');
    }
}
