#include "sim/results/series.h"

#include "base/csv_rows.h"
#include "base/text.h"

#define LARGEST_FIGURE 1e18

/* clang-format off */
#define LOAD_COLUMNS(transport)                                                                    \
    {transport "_bytes", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_SIZE},                             \
    {transport "_requests", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},                            \
    {transport "_connections", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},                         \
    {transport "_refusals", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT}
/* clang-format on */

const struct column series_columns[SERIES_COLUMN_COUNT] = {
    {"time_s", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_PERIOD},
    {"polls", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"wire_bytes", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_SIZE},
    {"requests", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"obsolete_bytes", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_SIZE},
    {"snapshot_fallbacks", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"fallback_polls", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"failed_polls", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"cycle_ms", COLUMN_DETAIL, VALUE_REAL, QUANTITY_DURATION},
    LOAD_COLUMNS("rsync"),
    LOAD_COLUMNS("rrdp"),
    LOAD_COLUMNS("erik")};

struct cell_series {
    uint64_t cell;
    struct span csv;
};

struct span series_set_find(const struct series_set *set, uint64_t cell)
{
    const struct cell_series *entry = map_get(&set->by_cell, span_of(&cell, sizeof cell));
    return entry != NULL ? entry->csv : (struct span){0};
}

void series_set_add(struct series_set *set, uint64_t cell, struct span csv)
{
    if (csv.len == 0 || series_set_find(set, cell).len > 0)
        return;
    struct cell_series *entry = arena_alloc(&set->arena, 1, sizeof *entry);
    entry->cell = cell;
    entry->csv = span_of(arena_copy(&set->arena, csv.data, csv.len, 1), csv.len);
    map_put(&set->by_cell, span_of(&entry->cell, sizeof entry->cell), entry);
}

void series_set_free(struct series_set *set)
{
    map_free(&set->by_cell);
    arena_free(&set->arena);
}

static bool read_figure(struct span text, double *figure)
{
    char digits[40];
    char *end = NULL;
    if (!text_copy(digits, sizeof digits, text) || digits[0] < '0' || digits[0] > '9')
        return false;
    *figure = strtod(digits, &end);
    return end == digits + text.len && *figure <= LARGEST_FIGURE;
}

struct series_reader {
    const char *column;
    struct samples *samples;
    size_t columns; /* 0 before the heading */
    size_t wanted;
    double last_s;
};

static bool read_heading(struct series_reader *reader, const struct csv_row *row, struct error *err)
{
    if (!span_equal(row->fields[0], SPAN("time_s")))
        return fail(err, "line %zu does not start with time_s", row->line);
    reader->columns = row->count;
    for (reader->wanted = 0; reader->wanted < row->count; reader->wanted++) {
        if (span_equal(row->fields[reader->wanted], span_of_text(reader->column)))
            return true;
    }
    return fail(err, "line %zu has no %s", row->line, reader->column);
}

static bool take_sample(void *context, const struct csv_row *row, struct error *err)
{
    struct series_reader *reader = context;
    if (row->is_first)
        return read_heading(reader, row, err);
    struct sample sample = {0};
    for (size_t i = 0; i < row->count; i++) {
        double figure = 0;
        if (row->count != reader->columns || !read_figure(row->fields[i], &figure))
            return fail(err, "line %zu is not %zu numbers", row->line, reader->columns);
        if (i == 0)
            sample.time_s = figure;
        if (i == reader->wanted)
            sample.value = figure;
    }
    if (sample.time_s <= reader->last_s)
        return fail(err, "line %zu is no later than the one before", row->line);
    ARRAY_PUSH(reader->samples, sample);
    reader->last_s = sample.time_s;
    return true;
}

bool series_read(struct span csv, const char *column, struct samples *samples, struct error *err)
{
    struct series_reader reader = {.column = column, .samples = samples, .last_s = -1};
    if (!csv_rows_read(csv, take_sample, &reader, err))
        return false;
    return reader.columns > 0 || fail(err, "it has no heading");
}

bool series_has_load(struct span csv)
{
    const struct span heading = span_take_until(&csv, '\n');
    SCOPED_MEMORY struct samples none = {0};
    return series_read(heading, series_columns[SERIES_COLUMN_COUNT - 1].name, &none,
                       &(struct error){0});
}

void samples_thin(struct samples *samples, size_t stretches)
{
    struct sample *items = samples->items;
    const size_t count = samples->count;
    if (stretches == 0 || count / 2 <= stretches)
        return;
    const size_t length = (count + stretches - 1) / stretches;
    size_t kept = 0;
    for (size_t start = 0; start < count; start += length) {
        const size_t end = MIN_OF(start + length, count);
        size_t lowest = start;
        size_t highest = start;
        for (size_t i = start; i < end; i++) {
            lowest = items[i].value < items[lowest].value ? i : lowest;
            highest = items[i].value > items[highest].value ? i : highest;
        }
        for (size_t i = start; i < end; i++) {
            if (i == lowest || i == highest || i == 0 || i + 1 == count)
                items[kept++] = items[i];
        }
    }
    samples->count = kept;
}

bool series_check(struct span csv, struct error *err)
{
    static const char *const columns[] = {"wire_bytes", "cycle_ms"};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        struct samples samples = {0};
        const bool ok = series_read(csv, columns[i], &samples, err);
        ARRAY_FREE(&samples);
        if (!ok)
            return false;
    }
    return true;
}
