/* An external client's requests, one under another, each from its arrival to its response's end. */
#include "sim/report/charts/chart.h"

#include <inttypes.h>
#include <math.h>

#include "sim/record/request_log.h"
#include "sim/report/sections/external_client.h"

enum {
    BAR_LEFT = 140,
    BAR_RIGHT = SVG_WIDTH - 70,
    BAR_HEIGHT = 11,
    BAR_PITCH = 15,
    MOST_NAMED = 24, /* more requests than this share the height of so many, and have no names */
    MOST_DRAWN = 360,
    MOST_NAME_BYTES = 16,
};

enum bar_kind {
    BAR_COMPRESSED,
    BAR_UNCOMPRESSED,
    BAR_NOT_MODIFIED,
    BAR_RSYNC,
    BAR_FAILED,
    BAR_KIND_COUNT
};

/* From Paul Tol's muted palette. */
static const struct {
    const char *name;
    const char *colour;
} kinds[BAR_KIND_COUNT] = {{"compressed", "#332288"},
                           {"uncompressed", "#ddaa33"},
                           {"not modified", "#44aa99"},
                           {"rsync", "#bbddee"},
                           {"failed", "#cc3311"}};

static enum bar_kind kind_of(const struct logged_request *request)
{
    if (!request->is_whole || request->status >= 400)
        return BAR_FAILED;
    if (logged_request_is_rsync(request))
        return BAR_RSYNC;
    if (request->status == 304)
        return BAR_NOT_MODIFIED;
    return logged_request_is_compressed(request) ? BAR_COMPRESSED : BAR_UNCOMPRESSED;
}

static void name_bar(struct canvas *canvas, const struct logged_request *request, double end_x)
{
    struct span name = request->host;
    for (struct span rest = request->path; rest.len > 0;)
        name = span_take_until(&rest, '/');
    const struct span start = span_take(&name, MOST_NAME_BYTES);
    SCOPED(buf_free) struct buf label = {0};
    buf_printf(&label, "%" PRIu64 ": %.*s%s", request->connection, SPAN_ARGS(start),
               name.len > 0 ? "…" : "");
    canvas_text(canvas, SVG_MARGIN, canvas->y, "start", buf_text(&label));
    canvas_text(canvas, end_x + 4, canvas->y, "start",
                quantity_format(QUANTITY_SIZE, (double)request->body_bytes).text);
}

static void draw_bars(struct canvas *canvas, const struct logged_requests *requests,
                      const struct scale *scale)
{
    const bool has_names = requests->count <= MOST_NAMED;
    const size_t drawn = MIN_OF(requests->count, (size_t)MOST_DRAWN);
    const double pitch = has_names ? BAR_PITCH : (double)(MOST_NAMED * BAR_PITCH) / (double)drawn;
    const double height = has_names ? BAR_HEIGHT : pitch;
    for (size_t i = 0; i < drawn; i++) {
        const struct logged_request *request = &requests->items[i * requests->count / drawn];
        const double x = scale_position(scale, request->start_ms);
        const double width = fmax(scale_position(scale, request->end_ms) - x, 1.5);
        canvas->y += pitch;
        canvas_box(canvas, x, canvas->y - height + 1, width, height,
                   kinds[kind_of(request)].colour);
        if (has_names)
            name_bar(canvas, request, x + width);
    }
}

static void draw_legend(struct canvas *canvas, const struct logged_requests *requests)
{
    bool is_used[BAR_KIND_COUNT] = {false};
    double x = 0;
    for (size_t i = 0; i < requests->count; i++)
        is_used[kind_of(&requests->items[i])] = true;
    for (enum bar_kind kind = 0; kind < BAR_KIND_COUNT; kind++) {
        if (is_used[kind])
            canvas_legend(canvas, &x, kinds[kind].colour, kinds[kind].name);
    }
}

/* A whole run's time, as a bar of its own. */
static void draw_total(struct canvas *canvas, const struct scale *scale, const char *name,
                       struct value time_ms)
{
    const double end = scale_position(scale, value_number(time_ms));
    if (time_ms.kind == VALUE_NULL)
        return;
    canvas->y += BAR_PITCH;
    canvas_text(canvas, SVG_MARGIN, canvas->y, "start", name);
    canvas_box(canvas, scale->start, canvas->y - BAR_HEIGHT + 1, end - scale->start, BAR_HEIGHT,
               "#bbbbbb");
    canvas_text(canvas, end + 4, canvas->y, "start",
                quantity_format(QUANTITY_DURATION, value_number(time_ms)).text);
}

static void draw_waterfall(const struct value *row, const struct fields *fields,
                           const struct logged_requests *requests, struct span csv,
                           struct charts *charts)
{
    double most_ms = fmax(value_number(row[FIELD_TIME_MS]), value_number(row[FIELD_IDEAL_TIME_MS]));
    for (size_t i = 0; i < requests->count; i++)
        most_ms = fmax(most_ms, requests->items[i].end_ms);
    const struct scale scale = scale_new(0, most_ms, false, BAR_LEFT, BAR_RIGHT);
    struct canvas canvas = canvas_start("Requests over time", row, fields);
    draw_legend(&canvas, requests);
    canvas.y += 6;
    draw_bars(&canvas, requests, &scale);
    canvas.y += 6;
    draw_total(&canvas, &scale, "the whole run", row[FIELD_TIME_MS]);
    draw_total(&canvas, &scale, "the ideal client", row[FIELD_IDEAL_TIME_MS]);
    canvas_scale(&canvas, &scale, QUANTITY_DURATION, "time since the command started");
    canvas.y += 4;
    SCOPED(buf_free) struct buf note = {0};
    if (requests->count <= MOST_NAMED)
        buf_add_text(&note, "The number is the connection's. ");
    if (requests->count > MOST_DRAWN)
        buf_printf(&note, "These are %d of %s requests, evenly chosen. ", MOST_DRAWN,
                   format_count(requests->count).text);
    buf_printf(&note,
               "The gaps are handshakes, round trips and the client's own work. The log is "
               "requests/%" PRIu64 ".csv.",
               row[FIELD_CELL].integer);
    canvas_note(&canvas, buf_text(&note));
    buf_add(&canvas.csv, csv);
    canvas_finish(&canvas, "waterfall", charts);
}

void charts_draw_waterfalls(const struct rows *rows, const struct series_set *logs,
                            struct charts *charts)
{
    struct fields fields = external_labels(rows);
    fields.has[FIELD_SUITE] = fields.has[FIELD_CHURN] = fields.has[FIELD_STEP] =
        fields.has[FIELD_RTT_MS] = true;
    for (size_t i = 0; i < rows->count; i++) {
        const struct span csv = series_set_find(logs, rows->items[i][FIELD_CELL].integer);
        SCOPED(logged_requests_free) struct logged_requests requests = {0};
        if (csv.len == 0 || row_is_timeline(rows->items[i]))
            continue;
        if (charts->count == charts_room(charts))
            charts->left_out++;
        else if (request_log_read(csv, &requests, &(struct error){0}))
            draw_waterfall(rows->items[i], &fields, &requests, csv, charts);
    }
}
