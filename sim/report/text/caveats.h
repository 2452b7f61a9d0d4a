/*
 * What a reader must know before quoting a figure. Each function appends sentences, one to a line.
 */
#pragma once

#include "sim/report/analysis/pivot.h"

/* What the marks of phrase_mark mean, for those that the rows have. */
void caveats_add_marks(struct buf *out, const struct rows *rows);
void caveats_add_nonstandard(struct buf *out, const struct rows *rows);
/* That figures are means or estimates, or pairings hypothetical. */
void caveats_add_basis(struct buf *out, const struct rows *rows);
