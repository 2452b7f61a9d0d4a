/*
 * An experiment's cells: the product of its axes, but for those that do not apply. Under --vary
 * each they are a baseline, and each change of one axis from it. Under greedy they are the
 * baselines alone, to which the search adds.
 */
#pragma once

#include "sim/config/cell.h"

enum { MATRIX_MAX_CELLS = 250000 };

/* It borrows text from the settings. */
struct matrix {
    ARRAY(struct cell) cells;
    struct arena arena;
};

/* `matrix` must start as `{0}`, and is freed whatever the outcome. */
bool matrix_expand(const struct settings *settings, struct matrix *matrix, struct error *err);
void matrix_free(struct matrix *matrix);
/* Whether an axis has a value in any cell. */
bool matrix_uses(const struct matrix *matrix, enum option_id id);
