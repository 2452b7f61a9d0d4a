#include "sim/report/text/figure_table.h"

#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

static void add_cell(struct buf *out, const struct value *row, const struct figure_column *column,
                     bool is_first, const void *context)
{
    if (row[column->field].kind == VALUE_NULL)
        buf_add_text(out, is_first && !row_is_ok(row) ? row[FIELD_OUTCOME].text : "-");
    else if (column->add != NULL)
        column->add(out, row, context);
    else
        phrase_figure(out, row, column->field);
}

void figure_table_fill(struct grid *grid, const struct rows *rows, const struct fields *labels,
                       const struct figure_column *columns, const void *context)
{
    struct fields known = {0};
    for (const struct figure_column *column = columns; column->heading != NULL; column++) {
        if (column->field != FIGURE_LEFT_OUT)
            known.has[column->field] = rows_have(rows, column->field);
    }
    for (size_t line = 0; rows->count > 0 && line <= rows->count; line++) {
        const struct value *row = line > 0 ? rows->items[line - 1] : NULL;
        labels_add(grid, labels, row);
        for (const struct figure_column *column = columns; column->heading != NULL; column++) {
            if (column->field == FIGURE_LEFT_OUT || !known.has[column->field])
                continue;
            const bool is_text = record_column(column->field)->kind == VALUE_TEXT;
            struct buf *text = grid_cell(grid, is_text ? ALIGN_LEFT : ALIGN_RIGHT);
            if (row == NULL)
                buf_add_text(text, column->heading);
            else
                add_cell(text, row, column, column == columns, context);
        }
        grid_end_row(grid);
    }
}
