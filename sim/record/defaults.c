#include "sim/record/defaults.h"

#include "sim/record/record.h"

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

static bool has_options_of_any(const struct value *record, const struct value *const *others,
                               size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (have_same_options(record, others[i]))
            return true;
    }
    return false;
}

void records_mark_defaults(const struct value **records, size_t count, struct sheet *store)
{
    SCOPED_MEMORY struct value **copies = xcalloc(count, sizeof *copies);
    for (enum field axis = 0; axis < FIELD_COUNT; axis++) {
        if (record_column(axis)->role != COLUMN_AXIS || field_traits(axis)->is_never_left_out)
            continue;
        SCOPED_MEMORY ARRAY(const struct value *) givers = {0};
        for (size_t i = 0; i < count; i++) {
            if (records[i][axis].kind != VALUE_NULL &&
                !has_options_of_any(records[i], givers.items, givers.count))
                ARRAY_PUSH(&givers, records[i]);
        }
        for (size_t i = 0; i < count; i++) {
            if (records[i][axis].kind != VALUE_NULL ||
                !has_options_of_any(records[i], givers.items, givers.count))
                continue;
            if (copies[i] == NULL)
                copies[i] = sheet_add_row(store, records[i]);
            copies[i][axis].is_default = true;
            records[i] = copies[i];
        }
    }
}
