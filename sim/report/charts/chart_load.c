/* What each transport asks of the servers as one timeline goes on, in a panel for each measure. */
#include "sim/report/charts/chart.h"

#include <math.h>

#include "base/utc.h"
#include "sim/report/charts/palette.h"
#include "sim/report/text/caveats.h"

enum { MOST_POINTS = 288, PANEL_HEIGHT = 96, MINUTES_UP_TO_S = 3 * HOUR_S };
enum { TRANSPORTS = 3, MEASURES = 4 };

static const char *const transports[TRANSPORTS] = {"rsync", "rrdp", "erik"};

static const struct {
    const char *column;  /* after the transport's name */
    double factor;       /* from a minute's figure to what is plotted */
    const char *plotted; /* its heading in the chart's data */
    struct axis_name name;
} measures[MEASURES] = {
    {"bytes", 8.0 / MINUTE_S, "sent_bps", {"sent", QUANTITY_RATE}},
    {"requests", 1, "requests_per_minute", {"requests a minute", QUANTITY_FACTOR}},
    {"connections", 1, "connections", {"open connections", QUANTITY_FACTOR}},
    {"refusals", 1, "refusals_per_minute", {"refusals a minute", QUANTITY_FACTOR}},
};

struct load_curves {
    double means[TRANSPORTS][MEASURES][MOST_POINTS];
    double most[TRANSPORTS][MEASURES];
    bool is_used[TRANSPORTS];
    size_t count;   /* of points */
    size_t minutes; /* that each is the mean of */
};

/* Few enough points that the swings between one poll and the next do not hide the trend. */
static void choose_points(struct load_curves *curves, double duration_s)
{
    enum { USUAL_MINUTES = 10 };
    const size_t minutes = (size_t)fmax(ceil(fmin(duration_s, 1e9) / MINUTE_S), 1);
    const size_t grain = duration_s > MINUTES_UP_TO_S ? USUAL_MINUTES : 1;
    curves->minutes = grain * ((minutes + grain * MOST_POINTS - 1) / (grain * MOST_POINTS));
    curves->count = minutes / curves->minutes;
}

/* A minute without a line had no load. Polls that run on past the end are left out. */
static void read_curve(struct load_curves *curves, struct span csv, size_t transport,
                       size_t measure)
{
    SCOPED(buf_free) struct buf column = {0};
    SCOPED_MEMORY struct samples samples = {0};
    double *means = curves->means[transport][measure];
    buf_printf(&column, "%s_%s", transports[transport], measures[measure].column);
    (void)series_read(csv, buf_text(&column), &samples, &(struct error){0});
    for (size_t i = 0; i < samples.count; i++) {
        const size_t point = (size_t)(samples.items[i].time_s / MINUTE_S) / curves->minutes;
        if (point >= curves->count)
            break;
        means[point] += samples.items[i].value * measures[measure].factor / (double)curves->minutes;
        curves->most[transport][measure] = fmax(curves->most[transport][measure], means[point]);
        curves->is_used[transport] |= means[point] > 0;
    }
}

static bool is_short(const struct load_curves *curves)
{
    return curves->count * curves->minutes * MINUTE_S <= MINUTES_UP_TO_S;
}

/* The highest peak of a measure that is below this; 0 if there is none. */
static double peak_below(const struct load_curves *curves, size_t measure, double limit)
{
    double most = 0;
    for (size_t transport = 0; transport < TRANSPORTS; transport++) {
        if (curves->most[transport][measure] < limit)
            most = fmax(most, curves->most[transport][measure]);
    }
    return most;
}

/* With the curves that peak at `most`, or not so far below that they could not be read. */
static void draw_panel(struct canvas *canvas, const struct load_curves *curves, size_t measure,
                       double most)
{
    const double period_s = (double)curves->minutes * MINUTE_S;
    const double end_s = period_s * (double)curves->count;
    const double unit_s = is_short(curves) ? MINUTE_S : HOUR_S;
    const double top = canvas->y + SVG_LINE;
    const struct scale scales[2] = {
        scale_new(0, end_s / unit_s, false, PLOT_LEFT + SVG_LINE, PLOT_RIGHT),
        scale_new(0, most * 1.1, false, top + PANEL_HEIGHT, top)};
    canvas_axes(canvas, scales, (struct axis_name){"", QUANTITY_FACTOR}, measures[measure].name);
    canvas->y -= SVG_LINE;
    /* rsync comes last, so that no other curve hides it. */
    for (size_t transport = TRANSPORTS; transport-- > 0;) {
        const double peak = curves->most[transport][measure];
        if (peak > most || peak < most / PLOT_WIDE_RATIO)
            continue;
        buf_printf(&canvas->body, "<path d=\"M%.1f ", scales[0].start);
        for (size_t i = 0; i < curves->count; i++)
            buf_printf(&canvas->body, "%s%.1fH%.1f", i == 0 ? "" : "V",
                       scale_position(&scales[1], curves->means[transport][measure][i]),
                       scale_position(&scales[0], (double)(i + 1) * period_s / unit_s));
        buf_printf(&canvas->body, "\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\"/>\n",
                   palette_colour(value_text(transports[transport])));
    }
}

static void add_data(struct buf *csv, const struct load_curves *curves)
{
    buf_add_text(csv, "transport,time_s");
    for (size_t measure = 0; measure < MEASURES; measure++)
        buf_printf(csv, ",%s", measures[measure].plotted);
    buf_add_byte(csv, '\n');
    for (size_t transport = 0; transport < TRANSPORTS; transport++) {
        for (size_t i = 0; curves->is_used[transport] && i < curves->count; i++) {
            buf_printf(csv, "%s,%zu", transports[transport], i * curves->minutes * MINUTE_S);
            for (size_t measure = 0; measure < MEASURES; measure++)
                buf_printf(csv, ",%.6g", curves->means[transport][measure][i]);
            buf_add_byte(csv, '\n');
        }
    }
}

static void add_notes(struct canvas *canvas, const struct load_curves *curves,
                      const struct value *row)
{
    SCOPED(buf_free) struct buf note = {0};
    SCOPED_MEMORY struct rows rows = {0};
    buf_printf(&note, "All servers together. Each step is the mean of %zu min, under one seed.",
               curves->minutes);
    if (peak_below(curves, MEASURES - 1, INFINITY) == 0)
        buf_add_text(&note, " No connection was refused.");
    buf_add_byte(&note, '\n');
    ARRAY_PUSH(&rows, row);
    caveats_add_basis(&note, &rows);
    canvas_note(canvas, buf_text(&note));
}

void chart_load(const struct value *row, const struct fields *fields, struct span csv,
                struct charts *charts)
{
    SCOPED_MEMORY struct load_curves *curves = xcalloc(1, sizeof *curves);
    choose_points(curves, value_number(row[FIELD_DURATION_S]));
    bool has_load = false;
    for (size_t transport = 0; transport < TRANSPORTS; transport++) {
        for (size_t measure = 0; measure < MEASURES; measure++)
            read_curve(curves, csv, transport, measure);
        has_load |= curves->is_used[transport];
    }
    if (!has_load)
        return;
    struct canvas canvas = canvas_start("Load of each transport, over time", row, fields);
    double legend_x = 0;
    for (size_t i = 0; i < TRANSPORTS; i++) {
        if (curves->is_used[i])
            canvas_legend(&canvas, &legend_x, palette_colour(value_text(transports[i])),
                          transports[i]);
    }
    for (size_t measure = 0; measure < MEASURES; measure++) {
        double most = peak_below(curves, measure, INFINITY);
        while (most > 0) {
            draw_panel(&canvas, curves, measure, most);
            most = peak_below(curves, measure, most / PLOT_WIDE_RATIO);
        }
    }
    canvas.y += SVG_LINE;
    canvas_text(&canvas, (PLOT_LEFT + SVG_LINE + PLOT_RIGHT) / 2.0, canvas.y, "middle",
                is_short(curves) ? "minutes from the start" : "hours from the start");
    canvas.y += 4;
    add_data(&canvas.csv, curves);
    add_notes(&canvas, curves, row);
    canvas_finish(&canvas, "load", charts);
}
