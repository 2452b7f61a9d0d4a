#include "sim/report/analysis/defaults.h"

/* These decide which options apply. An axis that depends on another is_never_left_out. */
static const enum field deciding_axes[] = {FIELD_SHAPE, FIELD_SCENARIO, FIELD_MODE};

static bool have_same_options(const struct value *a, const struct value *b)
{
    for (size_t i = 0; i < COUNT_OF(deciding_axes); i++) {
        if (!value_equal(a[deciding_axes[i]], b[deciding_axes[i]]))
            return false;
    }
    return true;
}

/* `givers` have a value in the axis. */
static bool leaves_out(const struct value *row, enum field axis, const struct rows *givers)
{
    if (row[axis].kind != VALUE_NULL)
        return false;
    for (size_t i = 0; i < givers->count; i++) {
        if (have_same_options(row, givers->items[i]))
            return true;
    }
    return false;
}

void rows_mark_defaults(struct rows *rows, struct sheet *store)
{
    struct fields deciding = {0};
    for (size_t i = 0; i < COUNT_OF(deciding_axes); i++)
        deciding.has[deciding_axes[i]] = true;
    SCOPED_MEMORY struct value **copies = xcalloc(rows->count, sizeof *copies);
    for (enum field axis = 0; axis < FIELD_COUNT; axis++) {
        if (record_column(axis)->role != COLUMN_AXIS || field_traits(axis)->is_never_left_out)
            continue;
        SCOPED_MEMORY struct rows having = rows_having(rows, axis);
        SCOPED_MEMORY struct rows givers = rows_distinct(&having, &deciding);
        for (size_t i = 0; i < rows->count; i++) {
            if (!leaves_out(rows->items[i], axis, &givers))
                continue;
            if (copies[i] == NULL)
                copies[i] = sheet_add_row(store, rows->items[i]);
            copies[i][axis].is_default = true;
            rows->items[i] = copies[i];
        }
    }
}

bool rows_have_default(const struct rows *rows, enum field axis)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->items[i][axis].is_default)
            return true;
    }
    return false;
}
