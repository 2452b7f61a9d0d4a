#include "sim/results/series.h"

#include "base/text.h"

#define LARGEST_FIGURE 1e18

const struct column series_columns[SERIES_COLUMN_COUNT] = {
    {"time_s", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_PERIOD},
    {"polls", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"wire_bytes", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_SIZE},
    {"requests", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"obsolete_bytes", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_SIZE},
    {"snapshot_fallbacks", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"fallback_polls", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"failed_polls", COLUMN_DETAIL, VALUE_REAL, QUANTITY_COUNT},
    {"cycle_ms", COLUMN_DETAIL, VALUE_REAL, QUANTITY_DURATION}};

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

static bool read_sample(struct span line, size_t columns, size_t wanted, struct sample *sample)
{
    for (size_t i = 0; i < columns; i++) {
        double figure = 0;
        if (!read_figure(span_take_until(&line, ','), &figure))
            return false;
        if (i == 0)
            sample->time_s = figure;
        if (i == wanted)
            sample->value = figure;
    }
    return line.len == 0;
}

bool series_read(struct span csv, const char *column, struct samples *samples, struct error *err)
{
    struct span heading = text_trim(span_take_until(&csv, '\n'));
    size_t columns = 0;
    size_t wanted = SIZE_MAX;
    if (!span_starts_with(heading, SPAN("time_s,")))
        return fail(err, "line 1 does not start with time_s");
    for (; heading.len > 0; columns++) {
        if (span_equal(span_take_until(&heading, ','), span_of_text(column)))
            wanted = columns;
    }
    if (wanted == SIZE_MAX)
        return fail(err, "line 1 has no %s", column);
    double last_s = -1;
    for (size_t line = 2; csv.len > 0; line++) {
        struct sample sample = {0};
        if (!read_sample(text_trim(span_take_until(&csv, '\n')), columns, wanted, &sample))
            return fail(err, "line %zu is not %zu numbers", line, columns);
        if (sample.time_s <= last_s)
            return fail(err, "line %zu is no later than the one before", line);
        ARRAY_PUSH(samples, sample);
        last_s = sample.time_s;
    }
    return true;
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
