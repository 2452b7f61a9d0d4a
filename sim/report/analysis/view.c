#include "sim/report/analysis/view.h"

#include <math.h>

#include "base/statistics.h"
#include "sim/report/analysis/defaults.h"

/* Simulated bytes are the same on every link, unless time decides what a client does. */
static bool bytes_depend_on_link(const struct value *row)
{
    return row_is_counted(row) || row_is_timeline(row) || row[FIELD_LIMIT].kind != VALUE_NULL;
}

/* Leaves out the link where that would only repeat the same bytes. */
static struct fields axes_of_bytes(const struct rows *rows, enum field measure)
{
    const struct fields all = rows_free_axes(rows);
    if (rows_any(rows, bytes_depend_on_link))
        return all;
    struct fields axes = all;
    fields_set_topic(&axes, TOPIC_LINK, false);
    fields_set_topic(&axes, TOPIC_TCP, false);
    struct fields known = axes;
    struct fields shown = {.has = {[FIELD_OUTCOME] = true, [FIELD_REQUESTS] = true}};
    known.has[FIELD_PROTOCOL] = shown.has[measure] = true;
    return rows_settle(rows, &known, &shown) ? axes : all;
}

struct view view_open(const struct rows *all, enum field measure)
{
    struct fields axes =
        measure == FIELD_TIME_MS ? rows_free_axes(all) : axes_of_bytes(all, measure);
    struct view view = {.measure = measure, .axes = axes};
    axes.has[FIELD_PROTOCOL] = true;
    SCOPED_MEMORY struct rows firsts = rows_distinct(all, &axes);
    for (size_t i = 0; i < firsts.count; i++) {
        const struct value *row = firsts.items[i];
        if (row[measure].kind != VALUE_NULL || value_is(row[FIELD_OUTCOME], "unsupported"))
            ARRAY_PUSH(&view.rows, row);
    }
    view.protocols = rows_values(&view.rows, FIELD_PROTOCOL);
    return view;
}

bool axis_is_continuous(enum field axis)
{
    return record_column(axis)->kind != VALUE_TEXT && axis != FIELD_REPEAT;
}

bool values_are_logarithmic(const struct values *values)
{
    if (values->count < 3)
        return false;
    const double least = value_number(values->items[0]);
    const double most = value_number(values->items[values->count - 1]);
    double *numbers = xcalloc(values->count, sizeof *numbers);
    for (size_t i = 0; i < values->count; i++)
        numbers[i] = value_number(values->items[i]);
    const double middle = median(numbers, values->count);
    free(numbers);
    return least > 0 && most >= 10 * least &&
           fabs(middle - sqrt(least * most)) < fabs(middle - (least + most) / 2);
}

static int compare_numbers(const void *a, const void *b)
{
    return ORDER_OF(value_number(*(const struct value *)a), value_number(*(const struct value *)b));
}

struct values rows_sorted_values(const struct rows *rows, enum field axis)
{
    struct values values = rows_values(rows, axis);
    if (record_column(axis)->kind != VALUE_TEXT)
        ARRAY_SORT(&values, compare_numbers);
    return values;
}

struct values rows_cases(const struct rows *rows, enum field axis)
{
    struct values cases = rows_sorted_values(rows, axis);
    if (rows_have_default(rows, axis))
        ARRAY_PUSH(&cases, (struct value){.is_default = true});
    return cases;
}

const struct value *rows_at(const struct rows *rows, struct value protocol, enum field axis,
                            struct value value)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (value_equal(row[axis], value) && value_equal(row[FIELD_PROTOCOL], protocol))
            return row;
    }
    return NULL;
}

const struct value *rows_point(const struct rows *rows, struct value protocol, enum field axis,
                               struct value value)
{
    const struct value *row = rows_at(rows, protocol, axis, value);
    return row != NULL && row_competes(row) ? row : NULL;
}
