#include "sim/record/table_csv.h"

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
    ARRAY(enum field) columns; /* FIELD_COUNT for one to pass over */
    struct buf texts[FIELD_COUNT + 1];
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

static bool read_row(struct table_reader *reader, struct span line, struct error *err)
{
    struct value row[FIELD_COUNT] = {0};
    for (size_t i = 0; i < reader->columns.count; i++) {
        const enum field field = reader->columns.items[i];
        struct buf *text = &reader->texts[field];
        if (csv_take_text(&line, text) != (i + 1 < reader->columns.count))
            return fail(err, "it does not have %zu values", reader->columns.count);
        if (field < FIELD_COUNT && !value_of_csv(text, record_column(field)->kind, &row[field]))
            return fail(err, "%s has the wrong type", record_column(field)->name);
    }
    return reader->sink.take(reader->sink.context, row, err);
}

static bool read_rows(struct table_reader *reader, struct span csv, struct error *err)
{
    for (size_t number = 2; csv.len > 0; number++) {
        const bool may_be_cut = memchr(csv.data, '\n', csv.len) == NULL;
        const struct span line = text_trim(span_take_until(&csv, '\n'));
        if (line.len > 0 && !read_row(reader, line, err) && !may_be_cut)
            return fail_in(err, "line %zu", number);
    }
    return true;
}

bool table_csv_read(struct span csv, enum table table, struct row_sink sink, struct error *err)
{
    struct table_reader reader = {.sink = sink};
    csv = text_skip_bom(csv);
    struct span heading = text_trim(span_take_until(&csv, '\n'));
    for (bool has_more = true; has_more;) {
        has_more = csv_take_text(&heading, reader.texts);
        ARRAY_PUSH(&reader.columns, field_named(buf_span(reader.texts), table));
    }
    const bool ok = read_rows(&reader, csv, err);
    for (size_t i = 0; i < COUNT_OF(reader.texts); i++)
        buf_free(&reader.texts[i]);
    ARRAY_FREE(&reader.columns);
    return ok;
}
