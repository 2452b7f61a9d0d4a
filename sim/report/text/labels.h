/* The leading columns of a table, which say what case each line is of. */
#pragma once

#include "sim/report/analysis/pivot.h"
#include "sim/report/text/grid.h"

/* Adds a row's cells in these fields, or their headings if `row` is NULL, and counts them. */
void labels_add(struct grid *grid, const struct fields *labels, const struct value *row);
/* The labels of a table of these axes: the suite and the scenario, whose label holds its number. */
struct fields labels_of_axes(struct fields axes);
/*
 * What tells rows apart, the protocol aside: the suite, any validator of a timeline, and the free
 * axes.
 */
struct fields labels_choose(const struct rows *rows);
