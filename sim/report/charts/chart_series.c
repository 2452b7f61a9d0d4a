/* What one poll costs as a timeline goes on, with the protocols together. */
#include "sim/report/charts/chart.h"

#include <math.h>

#include "sim/record/sheet_text.h"
#include "sim/report/charts/palette.h"
#include "sim/report/text/phrase.h"

enum { STRETCHES = 120, MOST_MARKERS = 40, MINUTES_UP_TO_S = 3 * 3600 };

static const struct {
    const char *column;
    const char *kind;
    const char *title;
    struct axis_name name;
} measures[] = {
    {"wire_bytes", "poll-bytes", "Bytes of one poll, over time", {"wire bytes", QUANTITY_SIZE}},
    {"cycle_ms", "poll-cycle", "Time of one cycle, over time", {"cycle", QUANTITY_DURATION}},
};

struct series_extent {
    double least; /* above zero */
    double most;
    double end_s;
};

static void widen(struct series_extent *extent, const struct samples *samples)
{
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample sample = samples->items[i];
        extent->least = sample.value > 0 ? fmin(extent->least, sample.value) : extent->least;
        extent->most = fmax(extent->most, sample.value);
        extent->end_s = fmax(extent->end_s, sample.time_s);
    }
}

static void draw_curve(struct canvas *canvas, const struct samples *samples,
                       const struct value *row, const struct scale scales[2], double unit_s)
{
    SCOPED(buf_free) struct buf line = {0};
    for (size_t i = 0; i < samples->count; i++) {
        const double x = scale_position(&scales[0], samples->items[i].time_s / unit_s);
        /* A logarithmic scale has no zero, so that lies on its floor. */
        const double y = scale_position(&scales[1], fmax(samples->items[i].value, scales[1].least));
        buf_printf(&line, "%c%.1f %.1f", i == 0 ? 'M' : 'L', x, y);
        value_add_csv(&canvas->csv, row[FIELD_PROTOCOL]);
        buf_printf(&canvas->csv, ",%s,%s\n", format_real(samples->items[i].time_s).text,
                   format_real(samples->items[i].value).text);
        if (samples->count <= MOST_MARKERS || i + 1 == samples->count)
            canvas_marker(canvas, x, y, 1, row[FIELD_PROTOCOL]);
    }
    buf_printf(&canvas->body,
               "<path d=\"%s\" fill=\"none\" stroke=\"%s\" stroke-linejoin=\"round\"%s/>\n",
               buf_text(&line), palette_colour(row[FIELD_PROTOCOL]),
               row_competes(row) ? "" : " stroke-opacity=\"0.55\"");
}

/* `curves` has one entry for each row. */
static void draw_plot(const struct rows *rows, const struct fields *fields, size_t measure,
                      const struct samples *curves, struct series_extent extent,
                      struct charts *charts)
{
    struct canvas canvas = canvas_start(measures[measure].title, rows->items[0], fields);
    SCOPED(buf_free) struct buf name = {0};
    double legend_x = 0;
    for (size_t i = 0; i < rows->count; i++) {
        buf_clear(&name);
        phrase_protocol(&name, rows->items[i]);
        if (curves[i].count == 0)
            buf_add_text(&name, " (no series)");
        canvas_protocol_entry(&canvas, &legend_x, rows->items[i][FIELD_PROTOCOL], buf_text(&name));
    }
    const bool is_short = extent.end_s <= MINUTES_UP_TO_S;
    const double unit_s = is_short ? 60 : 3600;
    const struct scale scales[2] = {
        scale_new(0, extent.end_s / unit_s, false, PLOT_LEFT, PLOT_RIGHT),
        canvas_upright_scale(&canvas, extent.least, extent.most)};
    canvas_axes(&canvas, scales,
                (struct axis_name){is_short ? "minutes from the start" : "hours from the start",
                                   QUANTITY_FACTOR},
                measures[measure].name);
    buf_printf(&canvas.csv, "protocol,time_s,%s\n", measures[measure].column);
    for (size_t i = 0; i < rows->count; i++)
        draw_curve(&canvas, &curves[i], rows->items[i], scales, unit_s);
    canvas_note(&canvas, "Each point is the mean of one minute's polls, under one seed.");
    if (measures[measure].name.quantity == QUANTITY_DURATION && rows_any(rows, row_lacks_checks))
        canvas_note(&canvas, "Signature checks are left out.");
    canvas_caveats(&canvas, rows);
    canvas_finish(&canvas, measures[measure].kind, charts);
}

/* A minute in which no poll began has a line only for the servers' load. */
static void read_polled(struct span csv, const char *column, struct samples *samples)
{
    SCOPED_MEMORY struct samples polls = {0};
    if (!series_read(csv, column, samples, &(struct error){0}) ||
        !series_read(csv, "polls", &polls, &(struct error){0}))
        return;
    samples->count = 0;
    for (size_t i = 0; i < polls.count; i++) {
        if (polls.items[i].value > 0)
            samples->items[samples->count++] = samples->items[i];
    }
}

static void draw_measure(const struct rows *rows, const struct fields *fields,
                         const struct series_set *series, size_t measure, struct charts *charts)
{
    SCOPED_MEMORY struct samples *curves = xcalloc(rows->count, sizeof *curves);
    struct series_extent extent = {.least = INFINITY};
    for (size_t i = 0; i < rows->count; i++) {
        const struct span csv = series_set_find(series, rows->items[i][FIELD_CELL].integer);
        if (csv.len > 0)
            read_polled(csv, measures[measure].column, &curves[i]);
        samples_thin(&curves[i], STRETCHES);
        widen(&extent, &curves[i]);
    }
    if (extent.most > 0)
        draw_plot(rows, fields, measure, curves, extent, charts);
    for (size_t i = 0; i < rows->count; i++)
        ARRAY_FREE(&curves[i]);
}

void chart_series(const struct rows *rows, const struct fields *fields,
                  const struct series_set *series, struct charts *charts)
{
    for (size_t i = 0; rows->count > 0 && i < COUNT_OF(measures); i++)
        draw_measure(rows, fields, series, i, charts);
}
