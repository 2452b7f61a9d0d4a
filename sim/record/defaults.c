#include "sim/record/defaults.h"

#include "sim/record/record.h"

/* These and the migration decide which options apply. Any other dependent is_never_left_out. */
static const enum field deciding_axes[] = {FIELD_SHAPE, FIELD_SCENARIO, FIELD_MODE};

static bool applies_alike(enum field axis, const struct value *a, const struct value *b)
{
    const bool needs_migration = axis == FIELD_MIGRATION_YEARS || axis == FIELD_RETIRE_YEAR;
    if (needs_migration && !value_equal(a[FIELD_MIGRATION], b[FIELD_MIGRATION]))
        return false;
    for (size_t i = 0; i < COUNT_OF(deciding_axes); i++) {
        if (!value_equal(a[deciding_axes[i]], b[deciding_axes[i]]))
            return false;
    }
    return true;
}

static bool applies_as_to_any(enum field axis, const struct value *record,
                              const struct value *const *others, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (applies_alike(axis, record, others[i]))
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
                !applies_as_to_any(axis, records[i], givers.items, givers.count))
                ARRAY_PUSH(&givers, records[i]);
        }
        for (size_t i = 0; i < count; i++) {
            if (records[i][axis].kind != VALUE_NULL ||
                !applies_as_to_any(axis, records[i], givers.items, givers.count))
                continue;
            if (copies[i] == NULL)
                copies[i] = sheet_add_row(store, records[i]);
            copies[i][axis].is_default = true;
            records[i] = copies[i];
        }
    }
}
