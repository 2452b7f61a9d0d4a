#include "sim/report/output/child_table.h"

#include "sim/report/analysis/defaults.h"
#include "sim/report/output/render.h"

enum { MOST_SHOWN = 8 };

/* What a terminal shows after the keys. Each list ends early at FIELD_SCHEMA, which is 0. */
static const enum field main_results[TABLE_COUNT][MOST_SHOWN] = {
    [TABLE_HOSTS] = {FIELD_SERVER_EGRESS_BYTES, FIELD_SERVER_REQUESTS,
                     FIELD_SERVER_PEAK_CONNECTIONS, FIELD_SERVER_REFUSALS},
    [TABLE_PROFILES] = {FIELD_OUTCOME, FIELD_LIMIT, FIELD_POLLS, FIELD_REQUESTS, FIELD_WIRE_BYTES,
                        FIELD_TIME_MS, FIELD_VERDICT},
    [TABLE_SEEDS] = {FIELD_REQUESTS, FIELD_WIRE_BYTES, FIELD_TIME_MS, FIELD_DELAY_MEDIAN_S,
                     FIELD_SERVER_EGRESS_BYTES, FIELD_MONTHLY_COST},
    [TABLE_POLLS] = {FIELD_START_S, FIELD_WEIGHT, FIELD_OUTCOME, FIELD_LIMIT, FIELD_REQUESTS,
                     FIELD_WIRE_BYTES, FIELD_TIME_MS},
    [TABLE_REQUESTS] = {FIELD_START_MS, FIELD_END_MS, FIELD_PATH, FIELD_STATUS, FIELD_BODY_BYTES},
    [TABLE_MONTHS] = {FIELD_SNAPSHOT_BYTES, FIELD_CAP_BYTES}};

static const enum field main_outside_polls[MOST_SHOWN] = {
    FIELD_START_S,          FIELD_OUTCOME, FIELD_REQUESTS,     FIELD_WIRE_BYTES,
    FIELD_MODEL_WIRE_BYTES, FIELD_COURSE,  FIELD_MODEL_COURSE, FIELD_AGREEMENT};

static struct field_list joined_fields(enum table table)
{
    const struct field_list own = table_fields(table);
    struct fields is_own = {0};
    struct field_list fields = {{FIELD_CELL}, 1};
    for (size_t i = 0; i < own.count; i++)
        is_own.has[own.items[i]] = true;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (record_column(field)->role == COLUMN_AXIS && field_is_in(field, IN_CELLS) &&
            !is_own.has[field])
            fields.items[fields.count++] = field;
    }
    for (size_t i = 0; i < own.count; i++)
        fields.items[fields.count++] = own.items[i];
    return fields;
}

/* What says which row this is takes the role of an axis, and the other axes are not shown. */
static void choose_columns(struct column *columns, const struct field_list *fields,
                           const struct rows *cells, enum table table)
{
    const struct field_list keys = table_keys(table);
    const size_t first_own = fields->count - table_fields(table).count;
    struct fields labels = rows_free_axes(cells);
    labels.has[FIELD_CELL] = true;
    labels.has[FIELD_PROTOCOL] = rows_varying_axes(cells).has[FIELD_PROTOCOL];
    for (size_t i = 0; i < keys.count; i++)
        labels.has[keys.items[i]] = true;
    for (size_t i = 0; i < fields->count; i++) {
        columns[i] = *record_column(fields->items[i]);
        if (labels.has[fields->items[i]])
            columns[i].role = COLUMN_AXIS;
        else if (i < first_own)
            columns[i].role = COLUMN_DETAIL;
    }
}

static void keep_main_results(struct column *columns, const struct field_list *fields,
                              const enum field shown[MOST_SHOWN])
{
    struct fields is_main = {0};
    for (size_t i = 0; i < MOST_SHOWN; i++)
        is_main.has[shown[i]] = true;
    for (size_t i = 0; i < fields->count; i++) {
        columns[i].name = field_heading(fields->items[i]);
        if (columns[i].role != COLUMN_AXIS)
            columns[i].role = is_main.has[fields->items[i]] ? COLUMN_HEADLINE : COLUMN_DETAIL;
    }
}

/* The rows borrow their text from the records. */
static void add_rows(struct sheet *sheet, const struct field_list *fields, const struct rows *cells,
                     const struct child_set *all_children, enum table table)
{
    for (size_t i = 0; i < cells->count; i++) {
        struct value joined[FIELD_COUNT];
        memcpy(joined, cells->items[i], sizeof joined);
        const struct child_rows *children =
            child_set_find(all_children, joined[FIELD_CELL].integer);
        for (size_t child = 0; child < children->count[table]; child++) {
            struct value *row = arena_alloc(&sheet->arena, fields->count, sizeof *row);
            child_rows_get(children, table, child, joined);
            for (size_t column = 0; column < fields->count; column++)
                row[column] = joined[fields->items[column]];
            ARRAY_PUSH(&sheet->rows, row);
        }
    }
}

bool child_table_add(struct buf *out, enum format format, const struct sheet *records,
                     enum table table)
{
    const struct field_list fields = joined_fields(table);
    struct column columns[FIELD_COUNT];
    SCOPED(sheet_free) struct sheet sheet = {.columns = columns, .column_count = fields.count};
    SCOPED(sheet_free) struct sheet store = record_sheet();
    SCOPED_MEMORY struct rows cells = {0};
    rows_of_sheet(records, &cells);
    rows_mark_defaults(&cells, &store);
    choose_columns(columns, &fields, &cells, table);
    add_rows(&sheet, &fields, &cells, records->children, table);
    const bool has_rows = sheet.rows.count > 0;
    if (format != FORMAT_TABLE) {
        render_sheet(out, format, &sheet);
    } else if (has_rows) {
        const bool is_outside = table == TABLE_POLLS && rows_any(&cells, row_is_external);
        keep_main_results(columns, &fields, is_outside ? main_outside_polls : main_results[table]);
        render_fitted(out, &sheet);
        buf_add_text(out, "\n--format csv or jsonl gives every column.\n");
    }
    return has_rows;
}
