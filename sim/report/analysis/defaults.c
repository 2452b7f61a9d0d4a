#include "sim/report/analysis/defaults.h"

#include "sim/record/defaults.h"

void rows_mark_defaults(struct rows *rows, struct sheet *store)
{
    records_mark_defaults(rows->items, rows->count, store);
}

bool rows_have_default(const struct rows *rows, enum field axis)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->items[i][axis].is_default)
            return true;
    }
    return false;
}
