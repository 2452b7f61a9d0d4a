#include "sim/report/output/render.h"

#include "sim/record/sheet_text.h"
#include "sim/report/output/comparison.h"
#include "sim/report/text/format.h"
#include "sim/report/text/markup.h"

/* The columns that are worth reading, with the values as `add` gives them. */
static struct grid grid_of(const struct sheet *sheet,
                           void (*add)(struct buf *, const struct column *, struct value))
{
    struct grid grid = {0};
    SCOPED_MEMORY ARRAY(size_t) shown = {0};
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
    return grid;
}

static void add_marked_up(struct buf *out, const struct sheet *sheet, enum markup markup,
                          void (*add)(struct buf *, const struct column *, struct value))
{
    SCOPED(grid_free) struct grid grid = grid_of(sheet, add);
    if (grid.cells.count > 0)
        markup_add_grid(out, markup, &grid);
}

void format_add_fitted(struct buf *out, const struct sheet *sheet)
{
    struct grid grid = grid_of(sheet, format_add_readable);
    for (size_t i = 0; i < sheet->column_count; i++)
        grid.label_count +=
            sheet->columns[i].role == COLUMN_AXIS && format_is_worth_reading(sheet, i);
    grid_finish_fitted(&grid, out);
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

static void add_table(struct buf *out, const struct sheet *sheet)
{
    if (sheet->columns == field_columns)
        comparison_add(out, sheet);
    else if (sheet->columns[0].role == COLUMN_AXIS)
        format_add_rows(out, sheet);
    else
        format_add_list(out, sheet);
}

void render_sheet(struct buf *out, enum format format, const struct sheet *sheet)
{
    static void (*const renderers[FORMAT_COUNT])(struct buf *, const struct sheet *) = {
        [FORMAT_TABLE] = add_table,
        [FORMAT_CSV] = sheet_add_csv,
        [FORMAT_JSONL] = sheet_add_jsonl,
        [FORMAT_MARKDOWN] = add_markdown,
        [FORMAT_LATEX] = add_latex};
    renderers[format](out, sheet);
}
