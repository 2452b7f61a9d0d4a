#include "sim/report/text/format.h"

#include <math.h>

#include "base/text.h"
#include "sim/record/sheet_text.h"
#include "sim/report/analysis/means.h"
#include "sim/report/text/grid.h"

static bool reads_back(enum quantity quantity, struct short_text text, double number)
{
    double read = 0;
    return quantity_parse(quantity, span_of_text(text.text), &read, &(struct error){0}) &&
           fabs(read - number) <= 1e-12 * number;
}

/* Rounding could give two cases one label, so an axis has as many digits as it needs. */
static void add_axis_number(struct buf *out, enum quantity quantity, double number)
{
    const struct short_text usual = quantity_format(quantity, number);
    if (reads_back(quantity, usual, number)) {
        buf_add_text(out, usual.text);
    } else if (quantity == QUANTITY_SIZE && fmod(number, 0x1p20) == 0) {
        buf_printf(out, "%.0f MiB", number / 0x1p20);
    } else if (quantity == QUANTITY_SIZE && fmod(number, 0x1p10) == 0) {
        buf_printf(out, "%.0f KiB", number / 0x1p10);
    } else {
        const struct short_text exact = quantity_format_exact(quantity, number);
        const int digits = (int)strspn(exact.text, "0123456789.e+-");
        const char *unit = exact.text + digits;
        buf_printf(out, "%.*s%s%s", digits, exact.text, text_is_letter((uint8_t)*unit) ? " " : "",
                   unit);
    }
}

struct value format_naming_default(struct value value)
{
    return value.is_default ? value_text(VALUE_DEFAULT) : value;
}

void format_add_readable(struct buf *out, const struct column *column, struct value value)
{
    const bool is_number = value.kind == VALUE_INTEGER || value.kind == VALUE_REAL;
    if (value.kind == VALUE_INTEGER && column->quantity == QUANTITY_COUNT)
        buf_add_text(out, format_count(value.integer).text);
    else if (is_number && column->role == COLUMN_AXIS && column->quantity != QUANTITY_COUNT)
        add_axis_number(out, column->quantity, value_number(value));
    else if (is_number && column->quantity != QUANTITY_COUNT)
        buf_add_text(out, quantity_format(column->quantity, value_number(value)).text);
    else
        value_add_plain(out, format_naming_default(value));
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
        value_add_csv(out, row != NULL ? format_naming_default(row[field]) : value_text(name));
        if (!has_means || !field_traits(field)->has_margin)
            continue;
        if (row == NULL)
            buf_printf(out, ",%s_margin", name);
        else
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
