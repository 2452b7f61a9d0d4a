#include "sim/report/output/render.h"

#include "sim/record/sheet_text.h"
#include "sim/report/analysis/defaults.h"
#include "sim/report/output/comparison.h"
#include "sim/report/text/format.h"
#include "sim/report/text/markup.h"

/* The columns that are worth reading, with the values as programs or as people read them. */
static struct grid grid_of(const struct sheet *sheet, bool is_exact)
{
    struct grid grid = {0};
    SCOPED_MEMORY ARRAY(size_t) shown = {0};
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (format_is_worth_reading(sheet, i)) {
            ARRAY_PUSH(&shown, i);
            grid.label_count += sheet->columns[i].role == COLUMN_AXIS;
        }
    }
    SCOPED(sheet_free) struct sheet store = record_sheet();
    SCOPED_MEMORY struct rows rows = {0};
    rows_of_sheet(sheet, &rows);
    if (sheet->columns == field_columns)
        rows_mark_defaults(&rows, &store);
    for (size_t line = 0; line <= rows.count; line++) {
        for (size_t i = 0; i < shown.count; i++) {
            const struct column *column = &sheet->columns[shown.items[i]];
            struct buf *text =
                grid_cell(&grid, column->kind == VALUE_TEXT ? ALIGN_LEFT : ALIGN_RIGHT);
            if (line == 0)
                buf_add_text(text, column->name);
            else if (is_exact)
                value_add_plain(text, format_naming_default(rows.items[line - 1][shown.items[i]]));
            else
                format_add_readable(text, column, rows.items[line - 1][shown.items[i]]);
        }
        grid_end_row(&grid);
    }
    return grid;
}

static void add_marked_up(struct buf *out, const struct sheet *sheet, enum markup markup)
{
    SCOPED(grid_free) struct grid grid = grid_of(sheet, markup == MARKUP_MARKDOWN);
    if (grid.cells.count > 0)
        markup_add_grid(out, markup, &grid);
}

void render_fitted(struct buf *out, const struct sheet *sheet)
{
    struct grid grid = grid_of(sheet, false);
    grid_finish_fitted(&grid, out);
}

void render_sheet(struct buf *out, enum format format, const struct sheet *sheet)
{
    if (format == FORMAT_CSV)
        sheet_add_csv(out, sheet);
    else if (format == FORMAT_JSONL)
        sheet_add_jsonl(out, sheet);
    else if (format == FORMAT_MARKDOWN)
        add_marked_up(out, sheet, MARKUP_MARKDOWN);
    else if (sheet->columns == field_columns)
        comparison_add(out, sheet, format == FORMAT_LATEX);
    else if (format == FORMAT_LATEX)
        add_marked_up(out, sheet, MARKUP_LATEX);
    else if (sheet->columns[0].role == COLUMN_AXIS)
        format_add_rows(out, sheet);
    else
        format_add_list(out, sheet);
}
