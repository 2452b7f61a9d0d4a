/* Folds a table that is too wide for a terminal. */
#include "sim/report/text/grid.h"

#include "base/text.h"

enum { WIDEST_LAST_LABEL = 36 };

struct folding {
    const struct grid *grid;
    const char *text;
    size_t columns;
    size_t *widths; /* each with the gap before it */
    size_t lifted;  /* leading labels that have become headings */
};

static const struct grid_cell *cell_at(const struct folding *folding, size_t line, size_t column)
{
    return &folding->grid->cells.items[line * folding->columns + column];
}

static const char *text_at(const struct folding *folding, size_t line, size_t column)
{
    return folding->text + cell_at(folding, line, column)->start;
}

static size_t gap_before(const struct folding *folding, size_t column)
{
    return cell_at(folding, 0, column)->alignment == ALIGN_RIGHT_CLOSE ? 1 : 2;
}

/* Whether the labels that are left, and the figures from `first` to before `end`, fit on a line. */
static bool block_fits(const struct folding *folding, size_t first, size_t end)
{
    size_t width = 0;
    for (size_t column = folding->lifted; column < end; column++)
        width +=
            column < folding->grid->label_count || column >= first ? folding->widths[column] : 0;
    /* Under a heading the first gap stays, as an indent. */
    return width <= TERMINAL_COLUMNS + (folding->lifted > 0 ? 0U : 2U);
}

static void add_heading(const struct folding *folding, size_t line, struct buf *out)
{
    SCOPED(buf_free) struct buf heading = {0};
    bool is_new = false;
    for (size_t column = 0; column < folding->lifted; column++) {
        const char *text = text_at(folding, line, column);
        is_new |= line == 1 || strcmp(text, text_at(folding, line - 1, column)) != 0;
        if (*text != '\0')
            buf_printf(&heading, "%s%s %s", heading.len > 0 ? ", " : "",
                       text_at(folding, 0, column), text);
    }
    if (is_new)
        paragraph_add(out, buf_text(&heading), 0);
}

static void add_block(const struct folding *folding, size_t first, size_t end, struct buf *out)
{
    struct grid block = {0};
    SCOPED(buf_free) struct buf laid_out = {0};
    const size_t lines = folding->grid->cells.count / folding->columns;
    for (size_t line = 0; line < lines; line++) {
        for (size_t column = folding->lifted; column < end; column++) {
            if (column < folding->grid->label_count || column >= first)
                buf_add_text(grid_cell(&block, cell_at(folding, line, column)->alignment),
                             text_at(folding, line, column));
        }
        grid_end_row(&block);
    }
    grid_finish(&block, &laid_out);
    struct span rest = buf_span(&laid_out);
    for (size_t line = 0; line < lines; line++) {
        if (line > 0)
            add_heading(folding, line, out);
        buf_add_text(out, folding->lifted > 0 ? "  " : "");
        buf_add(out, span_take_until(&rest, '\n'));
        buf_add_byte(out, '\n');
    }
}

static void fold(struct folding *folding, struct buf *out)
{
    const size_t labels = folding->grid->label_count;
    const size_t columns = folding->columns;
    for (size_t i = 0; i < folding->grid->cells.count; i++) {
        const size_t column = i % columns;
        const size_t width =
            gap_before(folding, column) + text_width(text_at(folding, i / columns, column));
        folding->widths[column] = MAX_OF(folding->widths[column], width);
    }
    while (folding->lifted < labels && !block_fits(folding, labels, columns) &&
           (folding->lifted + 1 < labels || folding->widths[labels - 1] > WIDEST_LAST_LABEL))
        folding->lifted++;
    for (size_t first = labels, end = labels; first < columns; first = end) {
        /* A close column stays with the one before it. */
        for (size_t next = first + 1; next <= columns; next++) {
            if ((next == columns || gap_before(folding, next) > 1) &&
                (end == first || block_fits(folding, first, next)))
                end = next;
        }
        buf_add_text(out, first > labels ? "\n" : "");
        add_block(folding, first, end, out);
    }
}

void grid_finish_fitted(struct grid *grid, struct buf *out)
{
    const size_t count = grid->cells.count;
    const size_t columns = count > 0 ? grid->cells.items[count - 1].column + 1 : 1;
    if (count == 0 || count % columns != 0) {
        grid_finish(grid, out);
        return;
    }
    struct folding folding = {.grid = grid,
                              .text = buf_text(&grid->text),
                              .columns = columns,
                              .widths = xcalloc(columns, sizeof *folding.widths)};
    fold(&folding, out);
    free(folding.widths);
    grid_free(grid);
}
