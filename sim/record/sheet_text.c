#include "sim/record/sheet_text.h"

#include <math.h>

#include "base/text.h"
#include "sim/record/defaults.h"
#include "sim/record/record.h"

static bool is_written(const struct sheet *sheet, size_t column)
{
    return sheet->columns != field_columns || field_is_in((enum field)column, IN_CELLS);
}

void sheet_add_json_row(struct buf *out, const struct sheet *sheet, const struct value *row)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (!is_written(sheet, i))
            continue;
        buf_printf(out, "%c\"%s\":", i == 0 ? '{' : ',', sheet->columns[i].name);
        value_add_json(out, row[i]);
    }
    buf_add_text(out, "}\n");
}

void sheet_add_jsonl(struct buf *out, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->rows.count; i++)
        sheet_add_json_row(out, sheet, sheet->rows.items[i]);
}

/* Apostrophes are passed over, so that a reader knows whether the first one was added. */
static bool starts_like_formula(const char *text)
{
    const char first = text[strspn(text, " '")];
    return first != '\0' && strchr("=+-@", first) != NULL;
}

/* The default `na_values` of pandas.read_csv, which include R's. Quotes do not protect them. */
static bool reads_as_missing(const char *text)
{
    static const char *const words[] = {"#N/A", "#N/A N/A", "#NA",  "1.#IND", "1.#QNAN", "<NA>",
                                        "N/A",  "NA",       "NULL", "None",   "n/a",     "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcmp(text, words[i]) == 0)
            return true;
    }
    return text_equal_fold(span_of_text(text), SPAN("nan"));
}

static bool needs_apostrophe(const char *text)
{
    return starts_like_formula(text) || reads_as_missing(text + strspn(text, "'"));
}

/* RFC 4180. An apostrophe keeps text from being run as a formula, or dropped as missing. */
static void add_csv_text(struct buf *out, const char *text)
{
    const bool is_guarded = needs_apostrophe(text);
    const bool is_padded = text_trim(span_of_text(text)).len < strlen(text);
    const bool is_quoted = is_guarded || is_padded || strpbrk(text, ",;\"") != NULL;
    buf_add_text(out, is_quoted ? "\"" : "");
    buf_add_text(out, is_guarded ? "'" : "");
    for (; *text != '\0'; text++)
        buf_add_repeated(out, *text, *text == '"' ? 2 : 1);
    buf_add_text(out, is_quoted ? "\"" : "");
}

void value_add_csv(struct buf *out, struct value value)
{
    if (value.kind == VALUE_TEXT)
        add_csv_text(out, value.text);
    else
        value_add_plain(out, value);
}

bool value_of_csv(struct buf *text, enum value_kind kind, struct value *value)
{
    const char *start = buf_text(text);
    char *end = NULL;
    *value = (struct value){.kind = text->len > 0 ? kind : VALUE_NULL};
    switch (value->kind) {
    case VALUE_INTEGER:
        return text_to_uint(buf_span(text), &value->integer);
    case VALUE_REAL:
        value->real = strtod(start, &end);
        return end == start + text->len && isfinite(value->real);
    case VALUE_FLAG:
        value->flag = text_equal_fold(buf_span(text), SPAN("true"));
        return value->flag || text_equal_fold(buf_span(text), SPAN("false"));
    case VALUE_TEXT:
        value->text = start + (*start == '\'' && needs_apostrophe(start));
        break;
    case VALUE_NULL:
        break;
    }
    return true;
}

/* The headings, if `row` is NULL. A word would spoil a column of numbers. */
static void add_csv_line(struct buf *out, const struct sheet *sheet, const struct value *row)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (!is_written(sheet, i))
            continue;
        if (i > 0)
            buf_add_byte(out, ',');
        if (row == NULL)
            add_csv_text(out, sheet->columns[i].name);
        else if (row[i].is_default && sheet->columns[i].kind == VALUE_TEXT)
            add_csv_text(out, VALUE_DEFAULT);
        else
            value_add_csv(out, row[i]);
    }
    buf_add_byte(out, '\n');
}

void sheet_add_csv(struct buf *out, const struct sheet *sheet)
{
    SCOPED(sheet_free) struct sheet store = record_sheet();
    SCOPED_MEMORY ARRAY(const struct value *) rows = {0};
    for (size_t i = 0; i < sheet->rows.count; i++)
        ARRAY_PUSH(&rows, sheet->rows.items[i]);
    if (sheet->columns == field_columns)
        records_mark_defaults(rows.items, rows.count, &store);
    add_csv_line(out, sheet, NULL);
    for (size_t i = 0; i < rows.count; i++)
        add_csv_line(out, sheet, rows.items[i]);
}
