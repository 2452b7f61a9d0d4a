#include "sim/record/table_csv.h"

#include "base/csv_rows.h"
#include "base/text.h"
#include "sim/record/sheet_text.h"

void table_csv_add_heading(struct buf *out, enum table table)
{
    const struct field_list fields = table_fields(table);
    buf_add_text(out, record_column(FIELD_CELL)->name);
    for (size_t i = 0; i < fields.count; i++)
        buf_printf(out, ",%s", record_column(fields.items[i])->name);
    buf_add_byte(out, '\n');
}

void table_csv_add_rows(struct buf *out, enum table table, uint64_t cell,
                        const struct child_rows *rows)
{
    const size_t width = table_fields(table).count;
    for (size_t row = 0; row < rows->count[table]; row++) {
        buf_add_text(out, text_of_uint(cell).text);
        for (size_t i = 0; i < width; i++) {
            buf_add_byte(out, ',');
            value_add_csv(out, rows->values[table].items[row * width + i]);
        }
        buf_add_byte(out, '\n');
    }
}

struct table_reader {
    enum table table;
    ARRAY(enum field) columns; /* FIELD_COUNT for one to pass over */
    struct buf texts[FIELD_COUNT];
    struct row_sink sink;
};

static enum field field_named(struct span name, enum table table)
{
    const struct field_list fields = table_fields(table);
    for (size_t i = 0; i < fields.count; i++) {
        if (span_equal(name, span_of_text(record_column(fields.items[i])->name)))
            return fields.items[i];
    }
    return span_equal(name, span_of_text(record_column(FIELD_CELL)->name)) ? FIELD_CELL
                                                                           : FIELD_COUNT;
}

static bool read_row(void *context, const struct csv_row *csv, struct error *err)
{
    struct table_reader *reader = context;
    if (reader->columns.count == 0) {
        for (size_t i = 0; i < csv->count; i++)
            ARRAY_PUSH(&reader->columns, field_named(csv->fields[i], reader->table));
        return true;
    }
    if (csv->count != reader->columns.count)
        return fail(err, "line %zu: it does not have %zu values", csv->line, reader->columns.count);
    struct value row[FIELD_COUNT] = {0};
    for (size_t i = 0; i < csv->count; i++) {
        const enum field field = reader->columns.items[i];
        if (field == FIELD_COUNT)
            continue;
        buf_clear(&reader->texts[field]);
        buf_add(&reader->texts[field], csv->fields[i]);
        if (!value_of_csv(&reader->texts[field], record_column(field)->kind, &row[field]))
            return fail(err, "line %zu: %s has the wrong type", csv->line,
                        record_column(field)->name);
    }
    return reader->sink.take(reader->sink.context, row, err) || fail_in(err, "line %zu", csv->line);
}

bool table_csv_read(struct span csv, enum table table, struct row_sink sink, struct error *err)
{
    struct table_reader reader = {.table = table, .sink = sink};
    size_t ended_len = csv.len;
    while (ended_len > 0 && csv.data[ended_len - 1] != '\n')
        ended_len--;
    const bool ok = csv_rows_read(span_take(&csv, ended_len), read_row, &reader, err);
    /* What is left has no line end, and so may have been cut short. */
    if (ok)
        (void)csv_rows_read(csv, read_row, &reader, &(struct error){0});
    for (size_t i = 0; i < COUNT_OF(reader.texts); i++)
        buf_free(&reader.texts[i]);
    ARRAY_FREE(&reader.columns);
    return ok;
}
