#include "sim/report/analysis/means.h"

#include <math.h>

#include "base/statistics.h"
#include "sim/record/grade.h"

uint64_t row_sample_count(const struct value *row)
{
    size_t most = 0;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (row[field].samples != NULL)
            most = MAX_OF(most, row[field].samples->count);
    }
    return most;
}

bool row_is_mean(const struct value *row)
{
    return row_sample_count(row) > 1;
}

static void add_children(struct rows *parts, const struct value *record,
                         const struct child_rows *children, enum table table, struct sheet *store)
{
    struct value row[FIELD_COUNT];
    memcpy(row, record, sizeof row);
    /* The verdict's ranges over seeds are of the whole mix. */
    for (enum field field = 0; table == TABLE_PROFILES && field < FIELD_COUNT; field++) {
        if (field_is_range(field) &&
            field_traits(field_traits(field)->range_of)->over_seeds == SEEDS_WORST)
            row[field] = (struct value){0};
    }
    for (size_t i = 0; i < children->count[table]; i++) {
        child_rows_get(children, table, i, row);
        ARRAY_PUSH(parts, sheet_add_row(store, row));
    }
}

/*
 * A row for each child of a record in `table`, with the record's values where it has none of its
 * own. A record that has no such child gives its seeds, or itself.
 */
static struct rows expand(const struct rows *records, enum table table, struct sheet *store)
{
    struct rows parts = {0};
    for (size_t i = 0; i < records->count; i++) {
        const struct value *record = records->items[i];
        const struct child_rows *children =
            child_set_find(store->children, record[FIELD_CELL].integer);
        if (children->count[table] > 0)
            add_children(&parts, record, children, table, store);
        else if (children->count[TABLE_SEEDS] > 0)
            add_children(&parts, record, children, TABLE_SEEDS, store);
        else
            ARRAY_PUSH(&parts, record);
    }
    return parts;
}

struct rows rows_of_seeds(const struct rows *records, struct sheet *store)
{
    return expand(records, TABLE_SEEDS, store);
}

bool row_is_whole(const struct value *row)
{
    return row_is_ok(row) || value_is(row[FIELD_OUTCOME], OUTCOME_NOT_VERIFIED);
}

static int severity(const struct value *row)
{
    if (!row_is_whole(row))
        return 2;
    return !row_is_ok(row);
}

/* Positive if the first did worse. */
static int compare_fates(const struct value *a, const struct value *b)
{
    if (severity(a) != severity(b))
        return ORDER_OF(severity(a), severity(b));
    if (row_grade(a) != row_grade(b))
        return ORDER_OF(row_grade(a), row_grade(b));
    if (row_competes(a) != row_competes(b))
        return row_competes(b) - row_competes(a);
    return ORDER_OF(value_number(b[FIELD_HEADROOM]), value_number(a[FIELD_HEADROOM]));
}

static const struct value *worst_of(const struct rows *samples)
{
    const struct value *worst = samples->items[0];
    for (size_t i = 1; i < samples->count; i++) {
        if (compare_fates(samples->items[i], worst) > 0)
            worst = samples->items[i];
    }
    return worst;
}

static bool is_averaged(enum field field)
{
    const struct column *column = record_column(field);
    const enum over_seeds rule = field_traits(field)->over_seeds;
    return column->role != COLUMN_AXIS &&
           (column->kind == VALUE_INTEGER || column->kind == VALUE_REAL) &&
           (rule == SEEDS_MEAN || rule == SEEDS_MEAN_ROUNDED_UP);
}

/* A record's time is the median of its repeats, but an interval is of their mean. */
static struct value sample_of(const struct value *row, enum field field)
{
    return field == FIELD_TIME_MS && row[FIELD_TIME_MEAN_MS].kind != VALUE_NULL
               ? row[FIELD_TIME_MEAN_MS]
               : row[field];
}

static int compare_seeds(const void *a, const void *b)
{
    return ORDER_OF(((const struct seed_sample *)a)->seed, ((const struct seed_sample *)b)->seed);
}

static const struct mean_samples *keep_samples(struct mean_samples samples, struct arena *arena)
{
    return arena_copy(arena, &samples, 1, sizeof samples);
}

static void set_mean(struct value *mean, const struct rows *samples, enum field field,
                     struct arena *arena)
{
    SCOPED_MEMORY ARRAY(struct seed_sample) by_seed = {0};
    struct moments moments = {0};
    for (size_t i = 0; i < samples->count; i++) {
        const struct value sample = sample_of(samples->items[i], field);
        if (sample.kind == VALUE_NULL)
            continue;
        moments_add(&moments, value_number(sample));
        ARRAY_PUSH(&by_seed, ((struct seed_sample){samples->items[i][FIELD_SEED].integer,
                                                   value_number(sample)}));
    }
    if (moments.count == 0)
        return;
    const struct field_traits *traits = field_traits(field);
    const double whole =
        traits->over_seeds == SEEDS_MEAN_ROUNDED_UP ? ceil(moments.mean) : round(moments.mean);
    mean[field] = record_column(field)->kind == VALUE_REAL ? value_real(moments.mean)
                                                           : value_integer((uint64_t)whole);
    ARRAY_SORT(&by_seed, compare_seeds);
    const struct seed_sample *kept = arena_copy(arena, by_seed.items, by_seed.count, sizeof *kept);
    mean[field].samples = keep_samples((struct mean_samples){by_seed.count, kept}, arena);
    if (traits->has_margin)
        mean[field].margin = (float)margin_of_mean(sqrt(moments_variance(&moments)), moments.count);
}

static void set_means(struct value *mean, const struct rows *samples, struct arena *arena)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (is_averaged(field))
            set_mean(mean, samples, field, arena);
    }
    if (samples->count == 1) {
        const uint64_t repeats = mean[FIELD_REPEAT].integer;
        mean[FIELD_TIME_MS].samples = keep_samples((struct mean_samples){.count = repeats}, arena);
        mean[FIELD_TIME_MS].margin =
            (float)margin_of_mean(value_number(mean[FIELD_TIME_SD_MS]), repeats);
        return;
    }
    for (size_t i = 0; i < samples->count; i++)
        record_widen_ranges(mean, samples->items[i]);
}

static const struct value *mean_of(const struct rows *samples, struct sheet *store)
{
    const struct value *worst = worst_of(samples);
    if (samples->count == 1 && worst[FIELD_TIME_MEAN_MS].kind == VALUE_NULL)
        return worst;
    struct value *mean = sheet_add_row(store, worst);
    if (samples->count > 1)
        mean[FIELD_SEED] = (struct value){0};
    if (row_is_whole(worst))
        set_means(mean, samples, &store->arena);
    return mean;
}

/* The repeats of neighbouring seeds run some seeds twice, and a second run is no new sample. */
const struct value *mean_of_seeds(const struct rows *runs, struct sheet *store)
{
    static const struct fields by = {.has[FIELD_SEED] = true};
    SCOPED(groups_free) struct groups seeds = rows_group(runs, &by);
    SCOPED_MEMORY struct rows samples = {0};
    for (size_t i = 0; i < seeds.count; i++)
        ARRAY_PUSH(&samples, worst_of(&seeds.items[i]));
    return samples.count > 0 ? mean_of(&samples, store) : NULL;
}

struct rows rows_means(const struct rows *records, enum table table, struct sheet *store)
{
    struct fields same = {.has[FIELD_REPOSITORY] = true};
    for (enum field field = 0; field < FIELD_COUNT; field++)
        same.has[field] |= record_column(field)->role == COLUMN_AXIS && field != FIELD_SEED;
    SCOPED_MEMORY struct rows runs = expand(records, table, store);
    SCOPED(groups_free) struct groups cases = rows_group(&runs, &same);
    struct rows means = {0};
    for (size_t i = 0; i < cases.count; i++)
        ARRAY_PUSH(&means, mean_of_seeds(&cases.items[i], store));
    return means;
}
