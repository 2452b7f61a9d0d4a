#include "sim/record/sheet.h"

#include <jansson.h>

#include "base/text.h"

double value_number(struct value value)
{
    if (value.kind == VALUE_INTEGER)
        return (double)value.integer;
    return value.kind == VALUE_REAL ? value.real : 0;
}

bool value_equal(struct value a, struct value b)
{
    if (a.kind != b.kind)
        return false;
    switch (a.kind) {
    case VALUE_INTEGER:
        return a.integer == b.integer;
    case VALUE_REAL:
        return a.real == b.real;
    case VALUE_TEXT:
        return strcmp(a.text, b.text) == 0;
    case VALUE_FLAG:
        return a.flag == b.flag;
    case VALUE_NULL:
        break;
    }
    return true;
}

bool value_is(struct value value, const char *text)
{
    return value_equal(value, value_text(text));
}

static int append_json(const char *text, size_t len, void *out)
{
    buf_add(out, span_of(text, len));
    return 0;
}

void value_add_json_text(struct buf *out, const char *text)
{
    json_t *string = json_string(text);
    if (string == NULL || json_dump_callback(string, append_json, out, JSON_ENCODE_ANY) != 0)
        out->failed = true;
    json_decref(string);
}

bool sheet_add_row(struct sheet *sheet, const struct value *row, struct error *err)
{
    struct value *copy = arena_copy(&sheet->arena, row, sheet->column_count, sizeof *row);
    struct buf text = {0};
    bool ok = copy != NULL;
    for (size_t i = 0; ok && i < sheet->column_count; i++) {
        if (row[i].kind != VALUE_TEXT)
            continue;
        buf_clear(&text);
        text_add_printable(&text, span_of_text(row[i].text));
        copy[i].text = arena_text(&sheet->arena, buf_span(&text));
        ok = !text.failed && copy[i].text != NULL;
    }
    buf_free(&text);
    return (ok && ARRAY_PUSH(&sheet->rows, copy)) || fail_memory(err);
}

void sheet_free(struct sheet *sheet)
{
    ARRAY_FREE(&sheet->rows);
    arena_free(&sheet->arena);
}
