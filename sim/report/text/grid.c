#include "sim/report/text/grid.h"

#include "base/text.h"

struct buf *grid_cell(struct grid *grid, enum alignment alignment)
{
    buf_add_byte(&grid->text, '\0'); /* ends the cell before */
    const struct grid_cell cell = {grid->text.len, grid->next_column++, alignment, false};
    ARRAY_PUSH(&grid->cells, cell);
    return &grid->text;
}

void grid_end_row(struct grid *grid)
{
    grid->next_column = 0;
}

void grid_mark_best(struct grid *grid)
{
    buf_add_byte(&grid->text, '*');
    grid->cells.items[grid->cells.count - 1].is_best = true;
}

size_t grid_row_count(const struct grid *grid)
{
    size_t count = 0;
    for (size_t i = 0; i < grid->cells.count; i++)
        count += grid->cells.items[i].column == 0;
    return count;
}

void grid_keep_rows(struct grid *grid, size_t count)
{
    for (size_t i = 0; i < grid->cells.count; i++) {
        if (grid->cells.items[i].column == 0 && count-- == 0)
            grid->cells.count = i;
    }
}

static void end_line(struct buf *out)
{
    while (out->len > 0 && out->data[out->len - 1] == ' ')
        out->len--;
    buf_add_byte(out, '\n');
}

void grid_finish(struct grid *grid, struct buf *out)
{
    const char *text = buf_text(&grid->text);
    SCOPED_MEMORY size_t *widths = xcalloc(grid->cells.count, sizeof *widths);
    for (size_t i = 0; i < grid->cells.count; i++) {
        const struct grid_cell *cell = &grid->cells.items[i];
        widths[cell->column] = MAX_OF(widths[cell->column], text_width(text + cell->start));
    }
    for (size_t i = 0; i < grid->cells.count; i++) {
        const struct grid_cell *cell = &grid->cells.items[i];
        const size_t padding = widths[cell->column] - text_width(text + cell->start);
        if (cell->column > 0)
            buf_add_text(out, cell->alignment == ALIGN_RIGHT_CLOSE ? " " : "  ");
        buf_add_repeated(out, ' ', cell->alignment == ALIGN_LEFT ? 0 : padding);
        buf_add_text(out, text + cell->start);
        buf_add_repeated(out, ' ', cell->alignment == ALIGN_LEFT ? padding : 0);
        if (i + 1 == grid->cells.count || grid->cells.items[i + 1].column == 0)
            end_line(out);
    }
    grid_free(grid);
}

void grid_free(struct grid *grid)
{
    buf_free(&grid->text);
    ARRAY_FREE(&grid->cells);
}

void paragraph_add(struct buf *out, const char *text, size_t indent)
{
    size_t column = indent;
    for (struct span rest = span_of_text(text); rest.len > 0;) {
        const struct span word = span_take_until(&rest, ' ');
        if (column > indent && column + 1 + word.len > TERMINAL_COLUMNS) {
            end_line(out);
            buf_add_repeated(out, ' ', indent);
            column = indent;
        }
        buf_add_text(out, column > indent ? " " : "");
        buf_add(out, word);
        column += (column > indent) + word.len;
    }
    end_line(out);
}
