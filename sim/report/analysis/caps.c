#include "sim/report/analysis/caps.h"

#include "base/units.h"

/* A record states a cap only in the sentence that CAUSE_MAX_RRDP_FILE makes. */
double row_broken_cap_bytes(const struct value *row)
{
    const struct value reason = row[FIELD_COLD_START_REASON];
    static const char *const before = " stops at ";
    if (reason.kind != VALUE_TEXT || strstr(reason.text, "the snapshot of ") == NULL)
        return 0;
    const char *found = strstr(reason.text, before);
    if (found == NULL)
        return 0;
    SCOPED(buf_free) struct buf size = {0};
    for (const char *at = found + strlen(before); *at != '\0' && *at != ',' && *at != ';'; at++) {
        if (*at != ' ')
            buf_add_byte(&size, (uint8_t)*at);
    }
    double bytes = 0;
    return quantity_parse(QUANTITY_SIZE, buf_span(&size), &bytes, &(struct error){0}) ? bytes : 0;
}

static bool has_snapshot(const struct value *row)
{
    return row[FIELD_LARGEST_SNAPSHOT_BYTES].kind != VALUE_NULL &&
           value_is(row[FIELD_PROTOCOL], "rrdp");
}

static int compare_caps(const void *a, const void *b)
{
    return ORDER_OF((*(const struct value *const *)a)[FIELD_CAP_BYTES].integer,
                    (*(const struct value *const *)b)[FIELD_CAP_BYTES].integer);
}

struct caps caps_find(const struct analysis *analysis)
{
    SCOPED_MEMORY struct rows rows = rows_select(&analysis->profiles, has_snapshot);
    SCOPED_MEMORY struct rows broken = {0};
    struct caps caps = {.axes = rows_free_axes(&rows), .store = record_sheet()};
    caps.axes.has[FIELD_CLIENT] = false;
    caps.axes.has[FIELD_SUITE] = true;
    rows_sort_by_size(&rows);
    caps.cases = rows_group(&rows, &caps.axes);
    for (size_t i = 0; i < rows.count; i++) {
        const double bytes = row_broken_cap_bytes(rows.items[i]);
        if (bytes <= 0)
            continue;
        struct value *row = sheet_add_row(&caps.store, rows.items[i]);
        row[FIELD_CAP_BYTES] = value_integer((uint64_t)bytes);
        ARRAY_PUSH(&broken, row);
    }
    caps.broken = rows_distinct(
        &broken, &(struct fields){.has = {[FIELD_CLIENT] = true, [FIELD_CAP_BYTES] = true}});
    ARRAY_SORT(&caps.broken, compare_caps);
    return caps;
}

void caps_free(struct caps *caps)
{
    groups_free(&caps->cases);
    ARRAY_FREE(&caps->broken);
    sheet_free(&caps->store);
}
