#include "sim/report/analysis/forecasts.h"

#include "sim/record/tables.h"

static int compare_years(const void *a, const void *b)
{
    return ORDER_OF(value_number((*(const struct value *const *)a)[FIELD_YEAR]),
                    value_number((*(const struct value *const *)b)[FIELD_YEAR]));
}

/* Each year's months follow on the last's. After a year that is missing, nothing is known. */
static struct rows months_of(const struct rows *years, const struct child_set *children,
                             struct sheet *store)
{
    struct rows months = {0};
    uint64_t next = 0;
    for (size_t i = 0; i < years->count; i++) {
        const struct child_rows *own =
            child_set_find(children, years->items[i][FIELD_CELL].integer);
        struct value row[FIELD_COUNT];
        memcpy(row, years->items[i], sizeof row);
        for (size_t j = 0; j < own->count[TABLE_MONTHS]; j++) {
            child_rows_get(own, TABLE_MONTHS, j, row);
            if (j == 0 && row[FIELD_MONTH].integer != next)
                break;
            next = row[FIELD_MONTH].integer + 1;
            ARRAY_PUSH(&months, sheet_add_row(store, row));
        }
    }
    return months;
}

static void find_months(struct forecasts *forecasts, const struct analysis *analysis)
{
    struct fields apart = forecasts->axes;
    apart.has[FIELD_SEED] = apart.has[FIELD_PROTOCOL] = true;
    SCOPED_MEMORY struct rows records = rows_having(&analysis->samples, FIELD_GROWTH_FACTOR);
    SCOPED(groups_free) struct groups plans = rows_group(&records, &apart);
    for (size_t i = 0; i < plans.count; i++) {
        ARRAY_SORT(&plans.items[i], compare_years);
        struct rows months =
            months_of(&plans.items[i], analysis->store.children, &forecasts->store);
        if (months.count > 0 && months.items[months.count - 1][FIELD_MONTH].integer > 0)
            ARRAY_PUSH(&forecasts->months, months);
        else
            ARRAY_FREE(&months);
    }
}

struct forecasts forecasts_find(const struct analysis *analysis)
{
    SCOPED_MEMORY struct rows rows = rows_having(&analysis->rows, FIELD_GROWTH_FACTOR);
    struct forecasts forecasts = {.axes = rows_free_axes(&rows), .store = record_sheet()};
    forecasts.axes.has[FIELD_YEAR] = false;
    forecasts.axes.has[FIELD_MIGRATED] &= !rows_have(&rows, FIELD_MIGRATION_YEARS);
    SCOPED(groups_free) struct groups plans = rows_group(&rows, &forecasts.axes);
    for (size_t i = 0; i < plans.count; i++) {
        if (!rows_varying_axes(&plans.items[i]).has[FIELD_YEAR])
            continue;
        ARRAY_PUSH(&forecasts.years, plans.items[i]);
        plans.items[i] = (struct rows){0};
    }
    find_months(&forecasts, analysis);
    return forecasts;
}

void forecasts_free(struct forecasts *forecasts)
{
    groups_free(&forecasts->years);
    groups_free(&forecasts->months);
    sheet_free(&forecasts->store);
}
