#include "sim/report/analysis/means.h"

#include <math.h>

#include "base/statistics.h"
#include "sim/record/nested_rows.h"

/* A row's spare values hold the count of samples, and then the margin of each of these. */
static const enum field with_margins[] = {
    FIELD_WIRE_BYTES,     FIELD_PAYLOAD_BYTES,        FIELD_TIME_MS,      FIELD_REQUESTS,
    FIELD_DELAY_MEDIAN_S, FIELD_DELAY_P95_S,          FIELD_ORIGIN_BYTES, FIELD_SERVER_EGRESS_BYTES,
    FIELD_SERVER_P95_BPS, FIELD_MONTHLY_EGRESS_BYTES, FIELD_MONTHLY_COST, FIELD_MONTHLY_REQUESTS};
enum { SAMPLE_COUNT = FIELD_COUNT, FIRST_MARGIN };
_Static_assert(1 + COUNT_OF(with_margins) <= RECORD_SPARE_VALUES, "each margin has a place");

/* 0 for a figure that has no margin. */
static size_t margin_place(enum field field)
{
    for (size_t i = 0; i < COUNT_OF(with_margins); i++) {
        if (with_margins[i] == field)
            return FIRST_MARGIN + i;
    }
    return 0;
}

bool field_has_margin(enum field field)
{
    return margin_place(field) > 0;
}

uint64_t row_sample_count(const struct value *row)
{
    return row[SAMPLE_COUNT].integer;
}

bool row_is_mean(const struct value *row)
{
    return row_sample_count(row) > 1;
}

double row_margin(const struct value *row, enum field field)
{
    return margin_place(field) > 0 ? value_number(row[margin_place(field)]) : 0;
}

bool rows_overlap(const struct value *a, const struct value *b, enum field field)
{
    const double margins = row_margin(a, field) + row_margin(b, field);
    return margins > 0 && fabs(value_number(a[field]) - value_number(b[field])) <= margins;
}

struct rows rows_expand(const struct rows *rows, enum field nest, struct sheet *store)
{
    struct rows parts = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        size_t part = store->rows.count;
        /* Loading has refused any record whose parts are damaged. */
        if (row[nest].kind == VALUE_NULL)
            ARRAY_PUSH(&parts, row);
        else
            (void)nested_rows_expand(store, nest, row, &(struct error){0});
        for (; part < store->rows.count; part++)
            ARRAY_PUSH(&parts, store->rows.items[part]);
    }
    return parts;
}

static int severity(const struct value *row)
{
    if (!row_is_ok(row))
        return 3;
    if (row[FIELD_COLD_START].kind != VALUE_NULL && !value_is(row[FIELD_COLD_START], "ok"))
        return 2;
    return !row_competes(row);
}

static const struct value *worst_of(const struct rows *samples)
{
    const struct value *worst = samples->items[0];
    for (size_t i = 1; i < samples->count; i++) {
        const struct value *row = samples->items[i];
        const int order = ORDER_OF(severity(row), severity(worst));
        if (order > 0 ||
            (order == 0 && value_number(row[FIELD_HEADROOM]) < value_number(worst[FIELD_HEADROOM])))
            worst = row;
    }
    return worst;
}

static bool is_averaged(enum field field)
{
    const struct column *column = record_column(field);
    return field >= FIELD_OUTCOME &&
           (column->kind == VALUE_INTEGER || column->kind == VALUE_REAL) &&
           (field < FIELD_COLD_START || field > FIELD_BREAKS_AT_SCALE_MAX) &&
           field != FIELD_TIME_MIN_MS && field != FIELD_TIME_MAX_MS;
}

/* A record's time is the median of its repeats, but an interval is of their mean. */
static struct value sample_of(const struct value *row, enum field field)
{
    return field == FIELD_TIME_MS && row[FIELD_TIME_MEAN_MS].kind != VALUE_NULL
               ? row[FIELD_TIME_MEAN_MS]
               : row[field];
}

static void set_mean(struct value *mean, const struct rows *samples, enum field field)
{
    struct moments moments = {0};
    for (size_t i = 0; i < samples->count; i++) {
        const struct value sample = sample_of(samples->items[i], field);
        if (sample.kind != VALUE_NULL)
            moments_add(&moments, value_number(sample));
    }
    if (moments.count == 0)
        return;
    /* Rounding must not hide the one seed that left a file out of reach. */
    const double whole =
        field == FIELD_UNREACHABLE_OBJECTS ? ceil(moments.mean) : round(moments.mean);
    mean[field] = record_column(field)->kind == VALUE_REAL ? value_real(moments.mean)
                                                           : value_integer((uint64_t)whole);
    if (margin_place(field) > 0)
        mean[margin_place(field)] =
            value_real(margin_of_mean(sqrt(moments_variance(&moments)), moments.count));
}

/* Makes `least` and `most` span every sample's range, or its figure if it has no range. */
static void set_range(struct value *mean, const struct rows *samples, enum field figure,
                      enum field least, enum field most)
{
    for (size_t i = 0; i < samples->count; i++) {
        const struct value *row = samples->items[i];
        const struct value low = row[row[least].kind != VALUE_NULL ? least : figure];
        const struct value high = row[row[most].kind != VALUE_NULL ? most : figure];
        if (low.kind == VALUE_NULL)
            continue;
        if (mean[least].kind == VALUE_NULL || value_number(low) < value_number(mean[least]))
            mean[least] = low;
        if (mean[most].kind == VALUE_NULL || value_number(high) > value_number(mean[most]))
            mean[most] = high;
    }
}

static void set_means(struct value *mean, const struct rows *samples)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (is_averaged(field))
            set_mean(mean, samples, field);
    }
    if (samples->count == 1) {
        const uint64_t repeats = mean[FIELD_REPEAT].integer;
        mean[SAMPLE_COUNT] = value_integer(repeats);
        mean[margin_place(FIELD_TIME_MS)] =
            value_real(margin_of_mean(value_number(mean[FIELD_TIME_SD_MS]), repeats));
        return;
    }
    mean[SAMPLE_COUNT] = value_integer(samples->count);
    set_range(mean, samples, FIELD_TIME_MS, FIELD_TIME_MIN_MS, FIELD_TIME_MAX_MS);
    set_range(mean, samples, FIELD_HEADROOM, FIELD_HEADROOM_MIN, FIELD_HEADROOM_MAX);
    set_range(mean, samples, FIELD_BREAKS_AT_SCALE, FIELD_BREAKS_AT_SCALE_MIN,
              FIELD_BREAKS_AT_SCALE_MAX);
}

static const struct value *mean_of(const struct rows *samples, struct sheet *store)
{
    const struct value *worst = worst_of(samples);
    if (samples->count == 1 && worst[FIELD_TIME_MEAN_MS].kind == VALUE_NULL)
        return worst;
    struct value *mean = sheet_add_row(store, worst);
    if (samples->count > 1)
        mean[FIELD_SEED] = (struct value){0};
    if (row_is_ok(worst))
        set_means(mean, samples);
    return mean;
}

/* The repeats of neighbouring seeds run some seeds twice, and a second run is no new sample. */
static const struct value *mean_of_seeds(const struct rows *runs, struct sheet *store)
{
    struct groups seeds = rows_group(runs, &(struct fields){.has[FIELD_SEED] = true});
    struct rows samples = {0};
    for (size_t i = 0; i < seeds.count; i++)
        ARRAY_PUSH(&samples, worst_of(&seeds.items[i]));
    const struct value *mean = samples.count > 0 ? mean_of(&samples, store) : NULL;
    ARRAY_FREE(&samples);
    groups_free(&seeds);
    return mean;
}

struct rows rows_means(const struct rows *rows, struct sheet *store)
{
    struct fields same = {.has[FIELD_REPOSITORY] = true};
    for (enum field field = 0; field < FIELD_COUNT; field++)
        same.has[field] |= record_column(field)->role == COLUMN_AXIS && field != FIELD_SEED;
    struct rows runs = rows_expand(rows, FIELD_BY_SEED, store);
    struct groups cases = rows_group(&runs, &same);
    struct rows means = {0};
    for (size_t i = 0; i < cases.count; i++) {
        const struct value *mean = mean_of_seeds(&cases.items[i], store);
        ARRAY_PUSH(&means, mean);
    }
    groups_free(&cases);
    ARRAY_FREE(&runs);
    return means;
}
