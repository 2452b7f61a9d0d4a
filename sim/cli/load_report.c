#include "sim/cli/load_report.h"

#include <math.h>

#include "base/statistics.h"
#include "base/utc.h"
#include "sim/cli/cli.h"
#include "sim/report/text/format.h"
#include "sim/report/text/grid.h"

enum { MOST_COLUMNS = AXIS_COUNT + 48 };

/* The table and the record, as they are filled. */
struct summary {
    struct grid grid;
    struct column columns[MOST_COLUMNS];
    struct value row[MOST_COLUMNS];
    size_t count;
    struct arena text;
};

static void add_field(struct summary *summary, const char *name, enum value_kind kind,
                      enum quantity quantity, struct value value)
{
    summary->columns[summary->count] = (struct column){name, COLUMN_HEADLINE, kind, quantity};
    summary->row[summary->count++] = value;
}

static void add_number(struct summary *summary, const char *name, enum quantity quantity,
                       double number)
{
    const bool is_whole = quantity == QUANTITY_COUNT || quantity == QUANTITY_SIZE ||
                          quantity == QUANTITY_RATE || quantity == QUANTITY_PERIOD;
    struct value value = value_real(round(number * 1000) / 1000);
    if (isnan(number))
        value = (struct value){0};
    else if (is_whole)
        value = value_integer((uint64_t)llround(number));
    add_field(summary, name, is_whole ? VALUE_INTEGER : VALUE_REAL, quantity, value);
}

static void add_cell(struct summary *summary, enum quantity quantity, double number)
{
    buf_add_text(grid_cell(&summary->grid, ALIGN_RIGHT),
                 isnan(number) ? "-" : quantity_format(quantity, number).text);
}

/* A figure that is NAN has no value. */
static void add_twins(struct summary *summary, const char *name, enum quantity quantity,
                      double real, double model)
{
    add_number(summary, name, quantity, real);
    add_number(summary, arena_printf(&summary->text, "model_%s", name), quantity, model);
}

/* To the table as well. */
static void add_pair(struct summary *summary, const char *name, const char *words,
                     enum quantity quantity, double real, double model)
{
    add_twins(summary, name, quantity, real, model);
    buf_add_text(grid_cell(&summary->grid, ALIGN_LEFT), words);
    add_cell(summary, quantity, real);
    add_cell(summary, quantity, model);
    if (real > 0 && model > 0)
        buf_printf(grid_cell(&summary->grid, ALIGN_RIGHT), "%.2f", real / model);
    grid_end_row(&summary->grid);
}

static double time_ms(struct load_figures *figures, double share)
{
    if (figures->times_ms.count == 0)
        return NAN;
    if (share == 0.5)
        return median(figures->times_ms.items, figures->times_ms.count);
    return percentile(figures->times_ms.items, figures->times_ms.count, share);
}

static double mean_time_ms(const struct load_figures *figures)
{
    double sum = 0;
    for (size_t i = 0; i < figures->times_ms.count; i++)
        sum += figures->times_ms.items[i];
    return figures->times_ms.count > 0 ? sum / (double)figures->times_ms.count : NAN;
}

static void add_figures(struct summary *summary, bool is_http, struct load_result *result)
{
    static const struct {
        const char *name;
        const char *words;
        double share;
    } times[] = {{"time_p50_ms", "a poll's time, median", 0.5},
                 {"time_p95_ms", "  95th percentile", 0.95},
                 {"time_p99_ms", "  99th percentile", 0.99},
                 {"time_max_ms", "  longest", 1}};
    struct load_figures *real = &result->real;
    struct load_figures *model = &result->model;
    const double real_bytes = (double)traffic_wire_bytes(&real->down);
    const double model_bytes = (double)traffic_wire_bytes(&model->down);
    add_pair(summary, "server_polls", "polls", QUANTITY_COUNT, (double)real->polls,
             (double)model->polls);
    add_pair(summary, "server_failed_polls", "  failed", QUANTITY_COUNT, (double)real->failed_polls,
             (double)model->failed_polls);
    add_pair(summary, "server_refusals", "refusals", QUANTITY_COUNT, (double)real->refusals,
             (double)model->refusals);
    add_pair(summary, "errors", "other errors", QUANTITY_COUNT, (double)result->generator.errors,
             NAN);
    add_pair(summary, "server_requests", "requests", QUANTITY_COUNT, (double)real->requests,
             (double)model->requests);
    if (is_http)
        add_pair(summary, "server_snapshot_fallbacks", "  snapshots in place of deltas",
                 QUANTITY_COUNT, (double)real->snapshot_fallbacks,
                 (double)model->snapshot_fallbacks);
    add_pair(summary, "server_egress_bytes", "egress", QUANTITY_SIZE, real_bytes, model_bytes);
    if (is_http)
        add_pair(summary, "server_body_bytes", "  bodies, as a log counts", QUANTITY_SIZE,
                 (double)real->down.payload, (double)model->down.payload);
    add_pair(summary, "server_mean_bps", "throughput", QUANTITY_RATE,
             8 * real_bytes / real->length_s, 8 * model_bytes / model->length_s);
    add_twins(summary, "time_ms", QUANTITY_DURATION, mean_time_ms(real), mean_time_ms(model));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        add_pair(summary, times[i].name, times[i].words, QUANTITY_DURATION,
                 time_ms(real, times[i].share), time_ms(model, times[i].share));
}

/* Under these names, run's records give the mean of one client. */
static void add_means(struct summary *summary, double clients, const struct load_result *result)
{
    const struct load_figures *real = &result->real;
    const struct load_figures *model = &result->model;
    const struct {
        enum field field;
        uint64_t real;
        uint64_t model;
    } totals[] = {
        {FIELD_POLLS, real->polls, model->polls},
        {FIELD_FAILED_POLLS, real->failed_polls, model->failed_polls},
        {FIELD_REFUSALS, real->refusals, model->refusals},
        {FIELD_REQUESTS, real->requests, model->requests},
        {FIELD_SNAPSHOT_FALLBACKS, real->snapshot_fallbacks, model->snapshot_fallbacks},
        {FIELD_WIRE_DOWN, traffic_wire_bytes(&real->down), traffic_wire_bytes(&model->down)}};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        add_twins(summary, field_columns[totals[i].field].name, QUANTITY_FACTOR,
                  (double)totals[i].real / clients, (double)totals[i].model / clients);
}

static void add_axes(struct summary *summary, const struct cell *cell)
{
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (!(option_of(id)->commands & COMMAND_LOAD) && id != OPTION_PROTOCOL)
            continue;
        summary->columns[summary->count] = field_columns[option_of(id)->field];
        summary->row[summary->count++] = cell->written[id];
    }
}

static void add_notes(struct buf *out, const struct cell *cell,
                      const struct generator_report *report, const char *limit)
{
    SCOPED(buf_free) struct buf notes = {0};
    struct link link;
    cell_link(cell, &link);
    if (limit != NULL)
        buf_printf(&notes, "The generator was the limit: %s.", limit);
    else
        buf_printf(&notes,
                   "The generator was not the limit: %.0f%% of the syncs' time was its own.",
                   100 * report->own_share);
    buf_printf(&notes,
               " Times are of the polls that succeeded. The model gives each client %s and a round "
               "trip of %s; --rate, --rtt, --server-rate and --rsync-slots tell it of your server.",
               quantity_format(QUANTITY_RATE, (double)link.rate_bps).text,
               quantity_format(QUANTITY_DURATION, link.rtt_ms).text);
    buf_add_byte(out, '\n');
    paragraph_add(out, buf_text(&notes), 0);
}

static void add_text(struct summary *summary, const char *name, const char *text)
{
    add_field(summary, name, VALUE_TEXT, QUANTITY_COUNT,
              value_text(text != NULL && *text != '\0' ? text : NULL));
}

static bool has_failed(const struct load_result *result)
{
    return 2 * result->real.failed_polls > result->real.polls;
}

bool check_load_outcome(const struct load_result *result, struct error *err)
{
    if (!has_failed(result) || result->generator.refusals > result->generator.errors)
        return true;
    return fail(err, "most polls failed, and not because the server refused them");
}

bool print_load(const struct cell *cell, const char *url, struct load_result *result,
                struct error *err)
{
    static const char *const headings[] = {"your server", "model", "ratio"};
    const struct generator_report *report = &result->generator;
    struct summary summary = {0};
    const char *limit = generator_limit(report, &summary.text);
    grid_cell(&summary.grid, ALIGN_LEFT);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        buf_add_text(grid_cell(&summary.grid, ALIGN_RIGHT), headings[i]);
    grid_end_row(&summary.grid);
    add_text(&summary, "url", url);
    add_axes(&summary, cell);
    add_number(&summary, "speed", QUANTITY_FACTOR, cell_speed(cell));
    add_text(&summary, "outcome", has_failed(result) ? "failed" : "ok");
    add_means(&summary, (double)cell->clients, result);
    add_figures(&summary, protocol_is_http(cell->protocol), result);
    add_number(&summary, "generator_share", QUANTITY_SHARE, report->own_share);
    add_text(&summary, "generator_limit", limit);
    add_text(&summary, "first_refusal", report->first_refusal.message);
    add_text(&summary, "first_error", report->first_error.message);
    if (report->first_refusal.message[0] != '\0')
        print_notice("the first refusal: ", report->first_refusal.message);
    if (report->errors > 0)
        print_notice("the first error: ", report->first_error.message);

    struct buf table = {0};
    struct sheet sheet = {.columns = summary.columns, .column_count = summary.count};
    grid_finish(&summary.grid, &table);
    add_notes(&table, cell, report, limit);
    sheet_add_row(&sheet, summary.row);
    const bool ok = settings_format(cell->settings) == FORMAT_TABLE
                        ? print_text(&table, err)
                        : print_sheet(cell->settings, &sheet, err);
    buf_free(&table);
    sheet_free(&sheet);
    arena_free(&summary.text);
    return ok;
}
