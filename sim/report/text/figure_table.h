/* A table with a line for each row: its labels, and then some of its figures. */
#pragma once

#include "sim/report/analysis/pivot.h"
#include "sim/report/text/grid.h"

/* In place of a column's field, to leave the column out. */
#define FIGURE_LEFT_OUT FIELD_COUNT

struct figure_column {
    const char *heading; /* NULL past the last */
    /* The column is left out if no row has this field. */
    enum field field;
    /* Writes a cell that is more than the field's value; NULL for the value. */
    void (*add)(struct buf *out, const struct value *row, const void *context);
};

void figure_table_fill(struct grid *grid, const struct rows *rows, const struct fields *labels,
                       const struct figure_column *columns, const void *context);
