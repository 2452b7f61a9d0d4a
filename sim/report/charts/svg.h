/* What every chart is drawn with: a canvas, text, scales and colours. */
#pragma once

#include "base/buf.h"
#include "sim/report/analysis/view.h"
#include "sim/report/charts/scale.h"

/* At this width, the text is 7 points high in a column of 85 mm. */
enum { SVG_WIDTH = 400, SVG_MARGIN = 12, SVG_LINE = 16 };
enum { PLOT_LEFT = 78, PLOT_RIGHT = SVG_WIDTH - 34, PLOT_HEIGHT = 200 };
/* Figures that differ by more than this are plotted by their logarithms. */
enum { PLOT_WIDE_RATIO = 5 };

struct chart {
    char name[64]; /* of its files; charts_name gives it */
    struct buf kind;
    struct buf subtitle;
    struct buf svg;
    struct buf csv; /* what it plots */
};

struct charts {
    ARRAY_MEMBERS(struct chart);
    bool has_details; /* whether it takes charts of many cases, or only the few that answer */
    size_t left_out;
};

/* Names each after its kind, and whatever in its subtitle tells it from the others of that kind. */
void charts_name(struct charts *charts);
void charts_free(struct charts *charts);

/* A chart in the making, filled from the top: `y` is how far down it has got. */
struct canvas {
    struct buf body;
    struct buf title;
    struct buf subtitle;
    struct buf csv;
    double y;
};

/* Draws the title, and under it the case that `row` has in `fields`. */
struct canvas canvas_start(const char *title, const struct value *row, const struct fields *fields);
/* Gives the chart its data: each row's measure and other figures, beside the axes that vary. */
void canvas_data(struct canvas *canvas, const struct rows *rows, enum field measure,
                 struct fields figures);
/* Adds the chart to `charts`, and frees the canvas. */
void canvas_finish(struct canvas *canvas, const char *kind, struct charts *charts);

/* `anchor` is start, middle or end. The text is escaped. */
void canvas_text(struct canvas *canvas, double x, double y, const char *anchor, const char *text);
/* Text over as many lines as it needs, from `y` on. */
void canvas_paragraph(struct canvas *canvas, const char *text, bool is_bold);
/* Each line of `text` as such a paragraph, in small print. */
void canvas_note(struct canvas *canvas, const char *text);
/* Notes on the rows' marks and basis, since a chart may stand alone in a paper. */
void canvas_caveats(struct canvas *canvas, const struct rows *rows);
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

void canvas_marker(struct canvas *canvas, double x, double y, double size, struct value protocol);
/* An error bar, upright or level. It draws nothing if the ends are one point. */
void canvas_interval(struct canvas *canvas, const char *colour, double x1, double y1, double x2,
                     double y2);

/* The upright scale of a plot that starts below `y`, for figures from `least` to `most`. */
struct scale canvas_upright_scale(const struct canvas *canvas, double least, double most);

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
