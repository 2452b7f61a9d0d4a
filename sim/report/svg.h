/* What every chart is drawn with: a canvas, text, scales and colours. */
#pragma once

#include "base/buf.h"
#include "sim/report/view.h"

enum { SVG_WIDTH = 480, SVG_MARGIN = 12, SVG_LINE = 16 };
enum { PLOT_LEFT = 78, PLOT_RIGHT = SVG_WIDTH - 34, PLOT_HEIGHT = 230 };
/* Figures that differ by more than this are plotted by their logarithms. */
enum { PLOT_WIDE_RATIO = 5 };

struct chart {
    char file_name[64];
    struct buf svg;
};

struct charts {
    ARRAY_MEMBERS(struct chart);
    bool failed;
    size_t left_out; /* for want of room */
};

void charts_free(struct charts *charts);

/* A chart in the making, filled from the top: `y` is how far down it has got. */
struct canvas {
    struct buf body;
    struct buf title;
    double y;
};

/* Draws the title, and under it the case that `row` has in `fields`. */
struct canvas canvas_start(const char *title, const struct value *row, const struct fields *fields);
/* Adds the chart to `charts` as KIND-N.svg, and frees the canvas. */
void canvas_finish(struct canvas *canvas, const char *kind, struct charts *charts);

/* `anchor` is start, middle or end. The text is escaped. */
void canvas_text(struct canvas *canvas, double x, double y, const char *anchor, const char *text);
/* Text over as many lines as it needs, from `y` on. */
void canvas_paragraph(struct canvas *canvas, const char *text, bool is_bold);
/* The same in small print. */
void canvas_note(struct canvas *canvas, const char *text);
/* Notes on the rows' marks and basis, since a chart may stand alone in a paper. */
void canvas_caveats(struct canvas *canvas, const struct rows *rows);
/* Only those on the basis, for a chart that shows no marks. */
void canvas_basis(struct canvas *canvas, const struct rows *rows);
void canvas_box(struct canvas *canvas, double x, double y, double width, double height,
                const char *colour);
void canvas_rule(struct canvas *canvas, double x1, double y1, double x2, double y2);
/* Adds one entry to a legend that flows from `y` on. `x` starts at 0, and keeps its place. */
void canvas_legend(struct canvas *canvas, double *x, const char *colour, const char *name);
void canvas_protocol_entry(struct canvas *canvas, double *x, struct value protocol,
                           const char *name);
void canvas_protocol_legend(struct canvas *canvas, const struct values *protocols);
/* About how wide text is drawn. */
double svg_text_width(const char *text);

/* Each protocol has one colour in every chart, and one shape of marker, for print in grey. */
void canvas_marker(struct canvas *canvas, double x, double y, double size, struct value protocol);
const char *svg_protocol_colour(struct value protocol);

/* Maps numbers to positions from `start` to `end`, with round numbers to mark. */
struct scale {
    bool is_logarithmic;
    double least;
    double most;
    double start;
    double end;
    double ticks[16];
    size_t tick_count;
};

struct scale scale_new(double least, double most, bool is_logarithmic, double start, double end);
/* Marks a scale of seconds again, at times that are round on a clock. */
void scale_mark_periods(struct scale *scale);
double scale_position(const struct scale *scale, double number);
/* A tick's number with its unit, without needless zeros. */
struct short_text scale_label(enum quantity quantity, double number);

/* `text` is not escaped. */
struct axis_name {
    const char *text;
    enum quantity quantity;
};

/* Draws a plot's grid and labels, and moves `y` below them. The horizontal scale comes first. */
void canvas_axes(struct canvas *canvas, const struct scale scales[2], struct axis_name across,
                 struct axis_name up);
/* Draws a horizontal scale alone, at `y`, and moves below it. */
void canvas_scale(struct canvas *canvas, const struct scale *scale, enum quantity quantity,
                  const char *name);
