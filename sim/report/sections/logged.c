/* The model beside the server's log, by kind of response, so that a gap can be traced. */
#include "sim/report/sections/sections.h"

#include <math.h>

#include "sim/report/text/format.h"

static void add_pair(struct grid *grid, enum quantity quantity, struct value log,
                     struct value model)
{
    buf_add_text(grid_cell(grid, ALIGN_RIGHT), quantity_format(quantity, value_number(log)).text);
    buf_add_text(grid_cell(grid, ALIGN_RIGHT), quantity_format(quantity, value_number(model)).text);
    struct buf *gap = grid_cell(grid, ALIGN_RIGHT);
    const double ratio = value_number(model) / value_number(log);
    if (!isfinite(ratio))
        buf_add_byte(gap, '-');
    else if (ratio >= 10)
        buf_printf(gap, "%.0f×", ratio);
    else
        buf_printf(gap, "%+ld%%", lround(100 * (ratio - 1)));
}

static double mean_bytes(const struct value *fields, size_t bytes_at, size_t requests_at)
{
    return value_number(fields[bytes_at]) / value_number(fields[requests_at]);
}

/* Deltas and snapshots come in the wrong size mostly for one of two reasons. */
static void add_advice(struct buf *lines, const struct value *row)
{
    const struct value *snapshots = &row[FIELD_LOGGED_SNAPSHOT_REQUESTS];
    const struct value *deltas = &row[FIELD_LOGGED_DELTA_REQUESTS];
    const double size_ratio = mean_bytes(snapshots, MODEL_BYTES_AT, MODEL_REQUESTS_AT) /
                              mean_bytes(snapshots, LOGGED_BYTES_AT, LOGGED_REQUESTS_AT);
    const double count_ratio =
        value_number(deltas[MODEL_REQUESTS_AT]) / value_number(deltas[LOGGED_REQUESTS_AT]);
    if (fabs(size_ratio - 1) > 0.2)
        buf_add_text(lines, "The model's snapshot has another size. Give your own repository with "
                            "--from, and --compression none if your server does not compress.\n");
    if (fabs(count_ratio - 1) > 0.2)
        buf_add_text(lines, "The model publishes at another pace. Run fit on your RRDP files, and "
                            "give its file as --workload.\n");
}

void logged_table(struct section *section, const struct analysis *analysis)
{
    static const char *const headings[] = {"response",     "logged requests", "model", "gap",
                                           "logged bytes", "model",           "gap"};
    static const char *const names[] = {"notifications", "304s",  "deltas",
                                        "snapshots",     "rsync", "all"};
    SCOPED_MEMORY struct rows rows = rows_having(&analysis->rows, FIELD_LOGGED_BYTES);
    if (rows.count == 0)
        return;
    const struct value today = rows_suite_of_today(&rows);
    const struct value *row = rows_find(&rows, FIELD_SUITE, today);
    if (row == NULL)
        return;
    struct grid *grid = &section->grid;
    grid->label_count = 1;
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        buf_add_text(grid_cell(grid, i == 0 ? ALIGN_LEFT : ALIGN_RIGHT), headings[i]);
    grid_end_row(grid);
    const struct value *fields = &row[FIELD_LOGGED_NOTIFICATION_REQUESTS];
    for (size_t i = 0; i < COUNT_OF(names); i++, fields += LOGGED_FIELD_COUNT) {
        if (value_number(fields[LOGGED_REQUESTS_AT]) + value_number(fields[MODEL_REQUESTS_AT]) == 0)
            continue;
        buf_add_text(grid_cell(grid, ALIGN_LEFT), names[i]);
        add_pair(grid, QUANTITY_COUNT, fields[LOGGED_REQUESTS_AT], fields[MODEL_REQUESTS_AT]);
        add_pair(grid, QUANTITY_SIZE, fields[LOGGED_BYTES_AT], fields[MODEL_BYTES_AT]);
        grid_end_row(grid);
    }
    const bool has_headers = value_number(row[FIELD_LOGGED_UNMODIFIED_BYTES]) > 0;
    buf_printf(&section->intro,
               "This counts validators only, over the log's %s. The model is the first case with "
               "suite %s, scaled "
               "to that time. Bytes are %s.",
               quantity_format(QUANTITY_PERIOD, value_number(row[FIELD_LOGGED_SPAN_S])).text,
               today.text,
               has_headers ? "bodies as sent, and what the log counts for a 304"
                           : "bodies as sent, without headers or TLS");
    add_advice(&section->lines, row);
}
