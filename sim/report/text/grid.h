/* Tables of text, and their layout for a terminal: columns that line up, and paragraphs that wrap.
 */
#pragma once

#include "base/array.h"
#include "base/buf.h"

enum { TERMINAL_COLUMNS = 100 };

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT,
    ALIGN_RIGHT_CLOSE, /* one space from the column before, not two */
};

struct grid_cell {
    size_t start; /* in the grid's text */
    size_t column;
    enum alignment alignment;
    bool is_best; /* of its row */
};

/* `{0}` is an empty one. */
struct grid {
    struct buf text;
    ARRAY(struct grid_cell) cells;
    size_t next_column;
    size_t label_count; /* of the leading columns, which say what a row is of */
};

/* Starts the next cell of the row, and gives the buffer to append its text to. */
struct buf *grid_cell(struct grid *grid, enum alignment alignment);
/* Marks the cell just started as its row's winner, with a * after its text. */
void grid_mark_best(struct grid *grid);
void grid_end_row(struct grid *grid);
size_t grid_row_count(const struct grid *grid);
/* Drops the rows after the first so many. */
void grid_keep_rows(struct grid *grid, size_t count);
/* Appends the grid to `out`, and frees it. */
void grid_finish(struct grid *grid, struct buf *out);
/*
 * The same within TERMINAL_COLUMNS, for a row of headings and then rows of as many cells. If need
 * be, leading labels become lines above their rows, and then the figures are split among tables.
 */
void grid_finish_fitted(struct grid *grid, struct buf *out);
void grid_free(struct grid *grid);

/*
 * Appends `text` and a line end. Later lines are indented by `indent`, where the first must stand.
 */
void paragraph_add(struct buf *out, const char *text, size_t indent);
