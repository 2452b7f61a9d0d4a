#include "sim/record/sheet.h"

#include <inttypes.h>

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

static void add_json_text(struct buf *out, const char *text)
{
    json_t *string = json_string(text);
    if (string == NULL) {
        struct buf mended = {0};
        text_add_printable(&mended, span_of_text(text));
        string = allocated(json_string(buf_text(&mended)));
        buf_free(&mended);
    }
    if (json_dump_callback(string, append_json, out, JSON_ENCODE_ANY) != 0)
        memory_exhausted();
    json_decref(string);
}

void value_add_plain(struct buf *out, struct value value)
{
    if (value.kind == VALUE_INTEGER)
        buf_printf(out, "%" PRIu64, value.integer);
    else if (value.kind == VALUE_REAL)
        buf_add_text(out, format_real(value.real).text);
    else if (value.kind == VALUE_TEXT)
        buf_add_text(out, value.text);
    else if (value.kind == VALUE_FLAG)
        buf_add_text(out, value.flag ? "true" : "false");
}

void value_add_json(struct buf *out, struct value value)
{
    if (value.kind == VALUE_TEXT)
        add_json_text(out, value.text);
    else if (value.kind == VALUE_NULL)
        buf_add_text(out, "null");
    else
        value_add_plain(out, value);
}

bool value_of_json(const json_t *json, enum value_kind kind, struct value *value)
{
    *value = (struct value){0};
    if (kind == VALUE_INTEGER && json_is_integer(json) && json_integer_value(json) >= 0)
        *value = value_integer((uint64_t)json_integer_value(json));
    else if (kind == VALUE_REAL && json_is_number(json))
        *value = value_real(json_number_value(json));
    else if (kind == VALUE_TEXT)
        *value = value_text(json_string_value(json));
    else if (kind == VALUE_FLAG && json_is_boolean(json))
        *value = value_flag(json_is_true(json));
    return value->kind != VALUE_NULL || json == NULL || json_is_null(json);
}

struct value *sheet_add_row(struct sheet *sheet, const struct value *row)
{
    struct value *copy = arena_alloc(&sheet->arena, sheet->column_count, sizeof *row);
    struct buf text = {0};
    for (size_t i = 0; i < sheet->column_count; i++) {
        copy[i] = row[i];
        if (row[i].kind != VALUE_TEXT)
            continue;
        buf_clear(&text);
        text_add_printable(&text, span_of_text(row[i].text));
        copy[i].text = arena_text(&sheet->arena, buf_span(&text));
    }
    buf_free(&text);
    ARRAY_PUSH(&sheet->rows, copy);
    return copy;
}

void sheet_free(struct sheet *sheet)
{
    ARRAY_FREE(&sheet->rows);
    arena_free(&sheet->arena);
}
