/* The largest snapshot of each case as a bar, across which run the validators' caps. */
#include "sim/report/charts/chart.h"

#include <math.h>

#include "sim/report/analysis/caps.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/phrase.h"

enum { BAR_LEFT = SVG_MARGIN + 14, BAR_RIGHT = SVG_WIDTH - SVG_MARGIN - 20, BAR_HEIGHT = 9 };
/* A bar of more than this many times the highest cap would crowd the caps together. */
enum { MOST_TIMES_CAP = 3 };

#define FITS "#44aa77"
#define TOO_LARGE "#cc9988"

static double snapshot_bytes(const struct value *row)
{
    return value_number(row[FIELD_LARGEST_SNAPSHOT_BYTES]);
}

static double cap_bytes(const struct value *row)
{
    return value_number(row[FIELD_CAP_BYTES]);
}

static void draw_mark(struct canvas *canvas, double x, double top, double height)
{
    canvas_box(canvas, x - 0.6, top, 1.2, height, "#222");
}

/* The names stand in steps, each to the right of its own line, which passes none of the others. */
static void draw_cap_names(struct canvas *canvas, const struct rows *caps,
                           const struct scale *scale)
{
    const double bottom = canvas->y + SVG_LINE * (double)caps->count + 6;
    for (size_t i = 0; i < caps->count; i++) {
        SCOPED(buf_free) struct buf label = {0};
        const double x = scale_position(scale, cap_bytes(caps->items[i]));
        phrase_with_names(&label, caps->items[i][FIELD_CLIENT]);
        buf_add_text(&label, " stops at ");
        phrase_amount(&label, caps->items[i], FIELD_CAP_BYTES);
        const double room_x = SVG_WIDTH - svg_text_width(buf_text(&label));
        canvas->y += SVG_LINE;
        canvas_text(canvas, fmax(fmin(x + 4, room_x), 0), canvas->y, "start", buf_text(&label));
        const double top = x + 4 <= room_x ? canvas->y - 9 : canvas->y + 3;
        draw_mark(canvas, x, top, bottom - top);
    }
    canvas->y = bottom;
}

static void draw_case(struct canvas *canvas, const struct caps *caps, const struct value *row,
                      const struct scale *scale)
{
    SCOPED(buf_free) struct buf label = {0};
    phrase_case(&label, row, &caps->axes);
    buf_add_text(&label, ": ");
    phrase_figure(&label, row, FIELD_LARGEST_SNAPSHOT_BYTES);
    canvas_paragraph(canvas, buf_text(&label), false);
    const double top = canvas->y + 6;
    const double end = scale_position(scale, fmin(snapshot_bytes(row), scale->most));
    const bool fits = snapshot_bytes(row) <= cap_bytes(caps->broken.items[0]);
    canvas_box(canvas, BAR_LEFT, top, end - BAR_LEFT, BAR_HEIGHT, fits ? FITS : TOO_LARGE);
    if (snapshot_bytes(row) > scale->most)
        canvas_text(canvas, end + 2, top + BAR_HEIGHT - 1, "start", "»");
    for (size_t i = 0; i < caps->broken.count; i++)
        draw_mark(canvas, scale_position(scale, cap_bytes(caps->broken.items[i])), top - 3,
                  BAR_HEIGHT + 6);
    canvas->y = top + BAR_HEIGHT + 2;
}

void chart_snapshots(const struct analysis *analysis, struct charts *charts)
{
    SCOPED(caps_free) struct caps caps = caps_find(analysis);
    if (caps.broken.count == 0)
        return;
    SCOPED_MEMORY struct rows all = groups_flatten(&caps.cases);
    SCOPED_MEMORY struct rows rows = rows_distinct(&all, &caps.axes);
    double most = 0;
    for (size_t i = 0; i < rows.count; i++)
        most = fmax(most, snapshot_bytes(rows.items[i]));
    most = fmin(most, MOST_TIMES_CAP * cap_bytes(caps.broken.items[caps.broken.count - 1]));
    const struct scale scale = scale_new(0, most, false, BAR_LEFT, BAR_RIGHT);
    struct fields named = {0};
    named.has[FIELD_SHAPE] = !caps.axes.has[FIELD_SHAPE];
    named.has[FIELD_SCALE] = !caps.axes.has[FIELD_SCALE];
    struct canvas canvas =
        canvas_start("The largest RRDP snapshot, and validators' caps", rows.items[0], &named);
    draw_cap_names(&canvas, &caps.broken, &scale);
    for (size_t i = 0; i < rows.count; i++)
        draw_case(&canvas, &caps, rows.items[i], &scale);
    canvas_scale(&canvas, &scale, QUANTITY_SIZE, "size of the snapshot, uncompressed");
    canvas_note(&canvas, "The upright marks are the caps that some snapshot exceeds.");
    SCOPED(buf_free) struct buf basis = {0};
    caveats_add_basis(&basis, &rows);
    canvas_note(&canvas, buf_text(&basis));
    canvas_data(&canvas, &all, FIELD_LARGEST_SNAPSHOT_BYTES,
                (struct fields){.has[FIELD_COLD_START] = true});
    canvas_finish(&canvas, "snapshot", charts);
}
