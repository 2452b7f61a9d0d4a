/* What the terminal and the page both say of an external client. */
#pragma once

#include "sim/report/grid.h"
#include "sim/report/pivot.h"

/* The fields that tell its rows apart. False when memory runs out. */
bool external_labels(const struct rows *rows, struct fields *labels);
/* A line for each row, with the ideal client's figures beside its own. */
void external_table_fill(struct grid *grid, const struct rows *rows);

/* These append sentences, one to a line. */

/* The command, the link, and what the figures count. */
void external_add_setting(struct buf *out, const struct rows *rows);
/* Why it cost more than the ideal client. */
void external_add_habits(struct buf *out, const struct rows *rows);
/* What was verified, and why a row failed or was not, with the end of the client's output. */
void external_add_outcomes(struct buf *out, const struct rows *rows);
