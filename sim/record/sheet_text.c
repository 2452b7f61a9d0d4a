#include "sim/record/sheet_text.h"

void sheet_add_json_row(struct buf *out, const struct sheet *sheet, const struct value *row)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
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

/* RFC 4180. A spreadsheet would run text that starts like a formula, so that gets an apostrophe. */
static void add_csv_text(struct buf *out, const char *text)
{
    const char first = text[strspn(text, " ")];
    const bool is_formula = first != '\0' && strchr("=+-@", first) != NULL;
    const bool is_quoted = is_formula || strpbrk(text, ",;\"") != NULL;
    buf_add_text(out, is_quoted ? "\"" : "");
    buf_add_text(out, is_formula ? "'" : "");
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

void sheet_add_csv(struct buf *out, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++)
        buf_printf(out, "%s%c", sheet->columns[i].name, i + 1 < sheet->column_count ? ',' : '\n');
    for (size_t row = 0; row < sheet->rows.count; row++) {
        for (size_t i = 0; i < sheet->column_count; i++) {
            value_add_csv(out, sheet->rows.items[row][i]);
            buf_add_byte(out, i + 1 < sheet->column_count ? ',' : '\n');
        }
    }
}
