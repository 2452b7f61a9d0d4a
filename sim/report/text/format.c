#include "sim/report/text/format.h"

#include <inttypes.h>

#include "base/text.h"
#include "sim/record/record.h"
#include "sim/report/analysis/means.h"
#include "sim/report/output/comparison.h"
#include "sim/report/text/grid.h"
#include "sim/report/text/markup.h"

void format_add_readable(struct buf *out, const struct column *column, struct value value)
{
    if (value.kind == VALUE_INTEGER && column->quantity == QUANTITY_COUNT)
        buf_add_text(out, format_count(value.integer).text);
    else if (value.kind == VALUE_INTEGER ||
             (value.kind == VALUE_REAL && column->quantity != QUANTITY_COUNT))
        buf_add_text(out, quantity_format(column->quantity, value_number(value)).text);
    else
        value_add_plain(out, value);
}

void format_add_json_row(struct buf *out, const struct sheet *sheet, const struct value *row)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        buf_printf(out, "%c\"%s\":", i == 0 ? '{' : ',', sheet->columns[i].name);
        value_add_json(out, row[i]);
    }
    buf_add_text(out, "}\n");
}

static void add_jsonl(struct buf *out, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->rows.count; i++)
        format_add_json_row(out, sheet, sheet->rows.items[i]);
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

void format_add_csv_value(struct buf *out, struct value value)
{
    if (value.kind == VALUE_TEXT)
        add_csv_text(out, value.text);
    else
        value_add_plain(out, value);
}

static void add_csv(struct buf *out, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++)
        buf_printf(out, "%s%c", sheet->columns[i].name, i + 1 < sheet->column_count ? ',' : '\n');
    for (size_t row = 0; row < sheet->rows.count; row++) {
        for (size_t i = 0; i < sheet->column_count; i++) {
            format_add_csv_value(out, sheet->rows.items[row][i]);
            buf_add_byte(out, i + 1 < sheet->column_count ? ',' : '\n');
        }
    }
}

/* The headings, if `row` is NULL. */
static void add_csv_line(struct buf *out, const struct value *row, const struct fields *columns,
                         bool has_means)
{
    const char *separator = "";
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char *name = record_column(field)->name;
        if (!columns->has[field])
            continue;
        buf_add_text(out, separator);
        separator = ",";
        format_add_csv_value(out, row != NULL ? row[field] : value_text(name));
        if (has_means && field_traits(field)->has_margin && row == NULL)
            buf_printf(out, ",%s_margin", name);
        else if (has_means && field_traits(field)->has_margin)
            buf_printf(out, ",%s", format_real(round_significant(row[field].margin, 4)).text);
    }
    if (has_means)
        buf_printf(out, ",%s",
                   row != NULL ? text_of_uint(MAX_OF(row_sample_count(row), 1)).text : "samples");
    buf_add_byte(out, '\n');
}

void format_add_rows_csv(struct buf *out, const struct rows *rows, const struct fields *columns)
{
    const bool has_means = rows_any(rows, row_is_mean);
    add_csv_line(out, NULL, columns, has_means);
    for (size_t i = 0; i < rows->count; i++)
        add_csv_line(out, rows->items[i], columns, has_means);
}

bool format_is_worth_reading(const struct sheet *sheet, size_t column)
{
    bool has_value = false;
    for (size_t row = 0; row < sheet->rows.count && !has_value; row++)
        has_value = sheet->rows.items[row][column].kind != VALUE_NULL;
    return has_value && sheet->columns[column].role != COLUMN_DETAIL;
}

/* The columns that are worth reading, with the values as `add` gives them. */
static void add_marked_up(struct buf *out, const struct sheet *sheet, enum markup markup,
                          void (*add)(struct buf *, const struct column *, struct value))
{
    struct grid grid = {0};
    ARRAY(size_t) shown = {0};
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (format_is_worth_reading(sheet, i))
            ARRAY_PUSH(&shown, i);
    }
    for (size_t line = 0; line <= sheet->rows.count; line++) {
        for (size_t i = 0; i < shown.count; i++) {
            const struct column *column = &sheet->columns[shown.items[i]];
            add(grid_cell(&grid, column->kind == VALUE_TEXT ? ALIGN_LEFT : ALIGN_RIGHT), column,
                line > 0 ? sheet->rows.items[line - 1][shown.items[i]] : value_text(column->name));
        }
        grid_end_row(&grid);
    }
    if (shown.count > 0)
        markup_add_grid(out, markup, &grid);
    grid_free(&grid);
    ARRAY_FREE(&shown);
}

static void add_exact(struct buf *out, const struct column *column, struct value value)
{
    (void)column;
    value_add_plain(out, value);
}

static void add_markdown(struct buf *out, const struct sheet *sheet)
{
    add_marked_up(out, sheet, MARKUP_MARKDOWN, add_exact);
}

static void add_latex(struct buf *out, const struct sheet *sheet)
{
    if (sheet->columns == field_columns)
        comparison_add_latex(out, sheet);
    else
        add_marked_up(out, sheet, MARKUP_LATEX, format_add_readable);
}

void format_add_list(struct buf *out, const struct sheet *sheet)
{
    for (size_t row = 0; row < sheet->rows.count; row++) {
        struct grid grid = {0};
        for (size_t i = 0; i < sheet->column_count; i++) {
            const struct value value = sheet->rows.items[row][i];
            if (value.kind == VALUE_NULL || sheet->columns[i].role == COLUMN_DETAIL)
                continue;
            buf_add_text(grid_cell(&grid, ALIGN_LEFT), sheet->columns[i].name);
            format_add_readable(grid_cell(&grid, ALIGN_LEFT), &sheet->columns[i], value);
            grid_end_row(&grid);
        }
        grid_finish(&grid, out);
    }
}

void format_add_rows(struct buf *out, const struct sheet *sheet)
{
    struct grid grid = {0};
    bool has_sizes = false;
    for (size_t line = 0; line <= sheet->rows.count; line++) {
        for (size_t i = 0; i < sheet->column_count; i++) {
            const struct column *column = &sheet->columns[i];
            struct buf *text =
                grid_cell(&grid, column->kind == VALUE_TEXT ? ALIGN_LEFT : ALIGN_RIGHT);
            const size_t unit = text_ends_with(column->name, "_bytes") ? strlen("_bytes") : 0;
            has_sizes |= unit > 0;
            if (line == 0)
                buf_add(text, span_of(column->name, strlen(column->name) - unit));
            else
                format_add_readable(text, column, sheet->rows.items[line - 1][i]);
        }
        grid_end_row(&grid);
    }
    grid_finish(&grid, out);
    buf_add_text(out, has_sizes ? "\nSizes are in bytes.\n" : "");
}

static void add_table(struct buf *out, const struct sheet *sheet)
{
    if (sheet->columns == field_columns)
        comparison_add(out, sheet);
    else if (sheet->columns[0].role == COLUMN_AXIS)
        format_add_rows(out, sheet);
    else
        format_add_list(out, sheet);
}

void format_add_sheet(struct buf *out, enum format format, const struct sheet *sheet)
{
    static void (*const renderers[FORMAT_COUNT])(struct buf *, const struct sheet *) = {
        [FORMAT_TABLE] = add_table,
        [FORMAT_CSV] = add_csv,
        [FORMAT_JSONL] = add_jsonl,
        [FORMAT_MARKDOWN] = add_markdown,
        [FORMAT_LATEX] = add_latex};
    renderers[format](out, sheet);
}
