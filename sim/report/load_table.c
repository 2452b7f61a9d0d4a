#include "sim/report/load_table.h"

#include "sim/report/format.h"
#include "sim/report/labels.h"
#include "sim/report/phrase.h"

enum { MOST_FIGURES = 7 };

struct figure {
    const char *heading; /* NULL past the last */
    enum field field;
};

static bool has_origin(const struct value *row)
{
    return row[FIELD_ORIGIN_BYTES].kind != VALUE_NULL;
}

static bool has_upstream(const struct value *row)
{
    return row[FIELD_UPSTREAM_BYTES].kind != VALUE_NULL;
}

static const struct {
    const char *title;
    const char *note;
    row_test *applies;
    struct figure figures[MOST_FIGURES + 1];
} tables[LOAD_TABLE_COUNT] = {
    [LOAD_OF_CLIENTS] =
        {"Each client",
         "Totals over the timeline. Delay runs from publication to cache. Obsolete: versions "
         "fetched that the server had already replaced. Snapshots: fallbacks from deltas to a "
         "snapshot. Growth is the cache's.",
         row_is_timeline,
         {{"polls", FIELD_POLLS},
          {"bytes", FIELD_WIRE_BYTES},
          {"median delay", FIELD_DELAY_MEDIAN_S},
          {"p95", FIELD_DELAY_P95_S},
          {"obsolete", FIELD_OBSOLETE_BYTES},
          {"snapshots", FIELD_SNAPSHOT_FALLBACKS},
          {"growth", FIELD_CACHE_GROWTH_BYTES}}},
    [LOAD_OF_SERVERS] = {"The servers",
                         "Egress and storage are of all servers. The peaks of bit rate, requests "
                         "and connections are of the busiest server in its busiest minute.",
                         row_is_timeline,
                         {{"egress", FIELD_SERVER_EGRESS_BYTES},
                          {"peak rate", FIELD_SERVER_PEAK_BPS},
                          {"peak req/s", FIELD_SERVER_PEAK_REQUESTS},
                          {"connections", FIELD_SERVER_PEAK_CONNECTIONS},
                          {"storage", FIELD_SERVER_STORAGE_BYTES}}},
    [LOAD_OF_ORIGIN] =
        {"The origin, behind a CDN",
         "What the repositories or the relay still send themselves. Behind a CDN, the servers "
         "above are its edges. Hits: requests that an edge answered alone. Added delay: the mean "
         "age of a notification or index, and the waits for the origin.",
         has_origin,
         {{"origin bytes", FIELD_ORIGIN_BYTES},
          {"requests", FIELD_ORIGIN_REQUESTS},
          {"hits", FIELD_CDN_HIT_RATIO},
          {"added delay", FIELD_CDN_DELAY_S}}},
    [LOAD_OF_RELAY] = {"The relay, upstream",
                       "What the Erik relay fetches from the repositories, once for all its "
                       "clients. No other figure includes it.",
                       has_upstream,
                       {{"upstream bytes", FIELD_UPSTREAM_BYTES},
                        {"requests", FIELD_UPSTREAM_REQUESTS}}},
};

const char *load_table_title(enum load_table table)
{
    return tables[table].title;
}

const char *load_table_note(enum load_table table)
{
    return tables[table].note;
}

static void add_figure(struct buf *out, const struct value *row, enum field field, bool is_first)
{
    if (row[field].kind == VALUE_NULL)
        buf_add_text(out, is_first && !row_is_ok(row) ? row[FIELD_OUTCOME].text : "-");
    else if (field == FIELD_WIRE_BYTES)
        phrase_repeats(out, row, field, FIELD_WIRE_BYTES_MIN, FIELD_WIRE_BYTES_MAX);
    else
        format_add_readable(out, record_column(field), row[field]);
}

bool load_table_fill(struct grid *grid, enum load_table table, const struct rows *rows)
{
    const struct figure *figures = tables[table].figures;
    struct rows chosen = {0};
    struct fields labels = {0};
    if (!rows_any(rows, tables[table].applies))
        return false;
    grid->text.failed |=
        !rows_select(rows, tables[table].applies, &chosen) || !labels_choose(&chosen, &labels);
    labels.has[FIELD_PROTOCOL] = true;
    for (size_t line = 0; line <= chosen.count; line++) {
        const struct value *row = line > 0 ? chosen.items[line - 1] : NULL;
        labels_add(grid, &labels, row);
        for (size_t i = 0; figures[i].heading != NULL; i++) {
            struct buf *text = grid_cell(grid, ALIGN_RIGHT);
            if (row == NULL)
                buf_add_text(text, figures[i].heading);
            else
                add_figure(text, row, figures[i].field, i == 0);
        }
        grid_end_row(grid);
    }
    ARRAY_FREE(&chosen);
    return true;
}
