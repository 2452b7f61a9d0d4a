#include "sim/results/datapackage.h"

#include <inttypes.h>

#include "sim/results/results_series.h"

static void append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0)
        memory_exhausted();
}

/* `unit` is NULL unless the column's quantity does not say it all. */
static json_t *describe_column(const struct column *column, const char *unit)
{
    static const char *const types[] = {[VALUE_INTEGER] = "integer",
                                        [VALUE_REAL] = "number",
                                        [VALUE_TEXT] = "string",
                                        [VALUE_FLAG] = "boolean"};
    if (unit == NULL)
        unit = column_unit(column);
    return json_pack("{ss ss ss*}", "name", column->name, "type", types[column->kind], "unit",
                     unit);
}

/* It takes the schema over. */
static json_t *describe_file(const char *name, const char *path, json_t *schema)
{
    return json_pack("{ss ss ss ss ss s{ss} so}", "name", name, "path", path, "profile",
                     "tabular-data-resource", "format", "csv", "encoding", "utf-8", "dialect",
                     "delimiter", ",", "schema", schema);
}

static json_t *describe_table(enum table table)
{
    const struct field_list fields = table_fields(table);
    const struct field_list keys = table_keys(table);
    const struct column *cell = record_column(FIELD_CELL);
    json_t *columns = json_array();
    json_t *primary_key = NULL;
    json_t *foreign_keys = NULL;
    if (table != TABLE_CELLS) {
        append(columns, describe_column(cell, NULL));
        foreign_keys =
            allocated(json_pack("[{s[s] s{ss s[s]}}]", "fields", cell->name, "reference",
                                "resource", table_name(TABLE_CELLS), "fields", cell->name));
    }
    for (size_t i = 0; i < fields.count; i++) {
        const enum field field = fields.items[i];
        append(columns, describe_column(record_column(field), field_traits(field)->unit));
    }
    if (table == TABLE_CELLS || keys.count > 0)
        primary_key = allocated(json_pack("[s]", cell->name));
    for (size_t i = 0; i < keys.count; i++)
        append(primary_key, json_string(record_column(keys.items[i])->name));
    return describe_file(table_name(table), results_table_file(table),
                         json_pack("{so so* so*}", "fields", columns, "primaryKey", primary_key,
                                   "foreignKeys", foreign_keys));
}

static json_t *describe_series(uint64_t cell, struct span csv)
{
    const size_t count = series_has_load(csv) ? SERIES_COLUMN_COUNT : SERIES_POLL_COLUMNS;
    json_t *columns = json_array();
    for (size_t i = 0; i < count; i++)
        append(columns, describe_column(&series_columns[i], NULL));
    struct buf name = {0};
    struct buf path = {0};
    buf_printf(&name, RESULTS_SERIES "-%" PRIu64, cell);
    buf_printf(&path, RESULTS_SERIES "/%" PRIu64 ".csv", cell);
    json_t *file = describe_file(
        buf_text(&name), buf_text(&path),
        json_pack("{so s[s]}", "fields", columns, "primaryKey", series_columns[0].name));
    buf_free(&name);
    buf_free(&path);
    return file;
}

void datapackage_add(struct buf *out, const struct results *results)
{
    json_t *files = json_array();
    for (enum table table = 0; table < TABLE_COUNT; table++)
        append(files, describe_table(table));
    for (size_t i = 0; i < results->records.rows.count; i++) {
        const struct value *row = results->records.rows.items[i];
        const uint64_t cell = row[FIELD_CELL].integer;
        const struct span csv = series_set_find(&results->series, cell);
        if (row_is_timeline(row) && !row_is_external(row) && csv.len > 0)
            append(files, describe_series(cell, csv));
    }
    json_t *package = allocated(json_pack("{ss ss so}", "name", "rpkisim-results", "profile",
                                          "tabular-data-package", "resources", files));
    char *text = allocated(json_dumps(package, JSON_INDENT(1)));
    buf_printf(out, "%s\n", text);
    free(text);
    json_decref(package);
}
