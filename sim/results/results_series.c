#include "sim/results/results_series.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "sim/record/request_log.h"

static const char *subfolder_of(const struct results *results, uint64_t cell)
{
    const struct value *row = map_get(&results->by_cell, span_of(&cell, sizeof cell));
    return row != NULL && row_is_external(row) ? RESULTS_REQUESTS : RESULTS_SERIES;
}

static void add_path(struct buf *out, const struct results *results, const char *folder,
                     uint64_t cell)
{
    buf_printf(out, "%s/%s/%" PRIu64 ".csv", folder, subfolder_of(results, cell), cell);
}

static bool check_request_log(struct span csv, struct error *err)
{
    struct logged_requests requests = {0};
    const bool ok = request_log_read(csv, &requests, err);
    logged_requests_free(&requests);
    return ok;
}

static bool load_one(struct results *results, const char *folder, const struct value *row,
                     struct error *err)
{
    const uint64_t cell = row[FIELD_CELL].integer;
    struct buf path = {0};
    struct buf csv = {0};
    add_path(&path, results, folder, cell);
    bool ok = true;
    if (access(buf_text(&path), F_OK) == 0)
        ok = fs_read(buf_text(&path), sink_into(&csv), err) &&
             ((row_is_external(row) ? check_request_log : series_check)(buf_span(&csv), err) ||
              fail_in(err, "%s is damaged; remove it to go on without", buf_text(&path)));
    if (ok)
        series_set_add(&results->series, cell, buf_span(&csv));
    buf_free(&csv);
    buf_free(&path);
    return ok;
}

bool results_series_load(struct results *results, const char *folder, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < results->records.rows.count; i++) {
        const struct value *row = results->records.rows.items[i];
        ok = !(row_is_timeline(row) || row_is_external(row)) || load_one(results, folder, row, err);
    }
    return ok;
}

bool results_series_save(const struct results *results, const char *folder, uint64_t cell,
                         struct error *err)
{
    const struct span csv = series_set_find(&results->series, cell);
    struct buf path = {0};
    if (csv.len == 0)
        return true;
    add_path(&path, results, folder, cell);
    const bool ok = fs_write(buf_text(&path), csv, err);
    buf_free(&path);
    return ok;
}

/* Those that are still wanted stay, so that an interruption here loses none. */
static bool remove_if_stale(void *context, const struct fs_entry *entry, struct error *err)
{
    struct span name = span_of_text(entry->relative);
    uint64_t cell = 0;
    const bool is_series = S_ISREG(entry->status->st_mode) &&
                           text_to_uint(span_take_until(&name, '.'), &cell) &&
                           span_equal(name, SPAN("csv"));
    return !is_series || series_set_find(context, cell).len > 0 || fs_remove_tree(entry->path, err);
}

bool results_series_replace(const struct results *results, const char *folder, struct error *err)
{
    struct series_set wanted = results->series; /* borrowed */
    struct buf path = {0};
    static const char *const subfolders[] = {RESULTS_SERIES, RESULTS_REQUESTS};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(subfolders); i++) {
        buf_clear(&path);
        buf_printf(&path, "%s/%s", folder, subfolders[i]);
        if (access(buf_text(&path), F_OK) == 0) {
            ok = fs_walk(buf_text(&path), remove_if_stale, &wanted, err);
            (void)rmdir(buf_text(&path)); /* only if that left it empty */
        }
    }
    for (size_t i = 0; ok && i < results->records.rows.count; i++)
        ok = results_series_save(results, folder,
                                 results->records.rows.items[i][FIELD_CELL].integer, err);
    buf_free(&path);
    return ok;
}
