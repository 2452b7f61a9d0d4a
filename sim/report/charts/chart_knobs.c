/* What each knob saves or adds, as bars to either side of the baseline, with its floor and delay.
 */
#include "sim/report/charts/chart.h"

#include <math.h>

#include "sim/report/analysis/contrast.h"
#include "sim/report/analysis/path.h"
#include "sim/report/sections/designs.h"
#include "sim/report/text/phrase.h"

enum { BAR_LEFT = SVG_MARGIN + 14, BAR_RIGHT = SVG_WIDTH - SVG_MARGIN - 14, BAR_HEIGHT = 7 };

#define SAVES "#44aa77"
#define ADDS "#cc9988"
#define NEITHER "#bbbbbb" /* it changes nothing, or cannot win */
#define INK "#222"

/* One chart: a panel of bars for each case, all on one scale. */
struct plot {
    struct canvas canvas;
    struct scale scale;
    enum field measure;
    bool is_search;
};

/* A bar stops at the end of the scale. */
static double position_of(const struct plot *plot, double figure)
{
    return scale_position(&plot->scale, fmin(figure, plot->scale.most));
}

static bool has_figure(const struct value *row, enum field measure)
{
    return row_is_ok(row) && value_number(row[measure]) > 0;
}

/* Its interval is that of the contrast, so it leaves out what a seed does to both alike. */
static struct interval figure_of(const struct value *row, const struct value *baseline,
                                 enum field measure)
{
    const double base = value_number(baseline[measure]);
    if (!row_is_ok(row) || row[measure].kind == VALUE_NULL)
        return (struct interval){base, base, base};
    const struct interval ratio = contrast_of(row, baseline, measure).ratio;
    return (struct interval){base * ratio.estimate, base * ratio.least, base * ratio.most};
}

static void add_label(struct buf *out, const struct plot *plot, const struct value *row,
                      const struct value *baseline)
{
    design_add_name(out, row);
    buf_add_text(out, ": ");
    if (row == baseline)
        phrase_figure(out, row, plot->measure);
    else
        design_add_effect(out, row, baseline, plot->measure);
    if (knob_changes_delay(row, baseline)) {
        buf_add_text(out, ", delay ");
        knob_add_delay(out, row, baseline);
    }
}

static bool has_floor(const struct plot *plot, const struct value *row)
{
    return plot->measure == FIELD_WIRE_BYTES && has_figure(row, FIELD_FLOOR_BYTES);
}

/* A design's bar starts at nothing, and its dark part is its floor. */
static void draw_bar(struct plot *plot, const struct value *row, const struct value *baseline)
{
    struct canvas *canvas = &plot->canvas;
    const struct interval figure = figure_of(row, baseline, plot->measure);
    const double origin = position_of(plot, value_number(baseline[plot->measure]));
    const double end = position_of(plot, figure.estimate);
    const double start = plot->is_search && has_figure(row, plot->measure) ? BAR_LEFT : origin;
    const double top = canvas->y + 4;
    const char *colour = end < origin ? SAVES : ADDS;
    if (fabs(end - origin) < 0.5 || path_objection(row, baseline) != NULL)
        colour = NEITHER;
    canvas_box(canvas, fmin(start, end), top, fabs(end - start), BAR_HEIGHT, colour);
    if (plot->is_search && has_floor(plot, row))
        canvas_box(canvas, BAR_LEFT, top + 2,
                   position_of(plot, value_number(row[FIELD_FLOOR_BYTES])) - BAR_LEFT,
                   BAR_HEIGHT - 4, INK);
    canvas_box(canvas, origin - 0.5, top - 2, 1, BAR_HEIGHT + 4, INK);
    if (figure.estimate > plot->scale.most)
        canvas_text(canvas, end + 2, top + BAR_HEIGHT, "start", "»");
    canvas_interval(canvas, INK, position_of(plot, figure.least), top + BAR_HEIGHT / 2.0,
                    position_of(plot, figure.most), top + BAR_HEIGHT / 2.0);
    canvas->y += BAR_HEIGHT + 3;
}

static void draw_panel(struct plot *plot, const struct rows *rows, const struct fields *heading)
{
    SCOPED(buf_free) struct buf text = {0};
    const struct value *baseline = rows->items[0];
    if (plot->is_search) {
        phrase_case(&text, baseline, heading);
        plot->canvas.y += 6;
        canvas_paragraph(&plot->canvas, buf_text(&text), true);
    }
    for (size_t i = plot->is_search ? 0 : 1; i < rows->count; i++) {
        buf_clear(&text);
        add_label(&text, plot, rows->items[i], baseline);
        canvas_paragraph(&plot->canvas, buf_text(&text), false);
        draw_bar(plot, rows->items[i], baseline);
    }
}

/* A knob that more than doubles its baseline would leave the others no room, so it is left out. */
static double largest_figure(const struct groups *cases, enum field measure)
{
    double largest = 0;
    for (const struct rows *rows = cases->items; rows < cases->items + cases->count; rows++) {
        for (size_t i = 0; i < rows->count; i++) {
            const double figure = figure_of(rows->items[i], rows->items[0], measure).most;
            if (figure <= 2 * value_number(rows->items[0][measure]))
                largest = fmax(largest, figure);
        }
    }
    return 1.1 * largest;
}

static void draw(const struct analysis *analysis, const struct groups *cases, enum field measure,
                 struct charts *charts)
{
    struct plot plot = {.measure = measure, .is_search = analysis->searches.count > 0};
    SCOPED_MEMORY struct rows rows = groups_flatten(cases);
    struct fields named = {.has = {[FIELD_SUITE] = true,
                                   [FIELD_SCENARIO] = true,
                                   [FIELD_STEP] = true,
                                   [FIELD_SHAPE] = plot.is_search,
                                   [FIELD_DURATION_S] = plot.is_search,
                                   [FIELD_PROTOCOL] = true}};
    for (enum field field = 0; field < FIELD_COUNT; field++)
        named.has[field] &= !analysis->search_axes.has[field];
    plot.scale = scale_new(0, largest_figure(cases, measure), false, BAR_LEFT, BAR_RIGHT);
    plot.canvas = canvas_start("What each change saves", rows.items[0], &named);
    for (size_t i = 0; i < cases->count; i++)
        draw_panel(&plot, &cases->items[i], &analysis->search_axes);
    canvas_scale(&plot.canvas, &plot.scale, record_column(measure)->quantity,
                 measure == FIELD_WIRE_BYTES ? "bytes of one client" : field_words(measure));
    canvas_note(&plot.canvas, "The upright mark is the baseline, in which nothing changes.");
    if (plot.is_search && has_floor(&plot, rows.items[0]))
        canvas_note(&plot.canvas, "The dark line in a bar is that design's floor: the keys and "
                                  "signatures that no encoding can shrink.");
    canvas_caveats(&plot.canvas, &rows);
    canvas_data(&plot.canvas, &rows, measure,
                (struct fields){.has = {[FIELD_DELAY_MEDIAN_S] = true,
                                        [FIELD_ON_TOP_OF] = plot.is_search,
                                        [FIELD_FLOOR_BYTES] = plot.is_search}});
    canvas_finish(&plot.canvas, "knobs", charts);
}

void chart_knobs(const struct analysis *analysis, struct charts *charts)
{
    struct ranking ranking = knobs_rank(analysis);
    SCOPED_MEMORY struct groups drawn = {0};
    for (size_t i = 0; i < ranking.cases.count && i < MOST_CHARTS_OF_A_KIND; i++) {
        const struct rows *rows = &ranking.cases.items[i];
        if (row_is_baseline(rows->items[0]) && has_figure(rows->items[0], ranking.measure))
            ARRAY_PUSH(&drawn, *rows);
    }
    /* Searches share a chart, so that one suite's designs can be set against another's. */
    const size_t panels = analysis->searches.count > 0 ? drawn.count : 1;
    for (size_t i = 0; i < drawn.count; i += panels)
        draw(analysis, &(struct groups){.items = drawn.items + i, .count = panels}, ranking.measure,
             charts);
    groups_free(&ranking.cases);
}
