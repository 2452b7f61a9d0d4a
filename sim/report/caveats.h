/*
 * What a reader must know before quoting a figure. Each function appends sentences, one to a line.
 */
#pragma once

#include "sim/report/pivot.h"

/* What the marks of phrase_mark mean, for those that the rows have. */
void caveats_add_marks(struct buf *out, const struct rows *rows);
/* That figures are estimates, pairings hypothetical, or the shape fitted to a doubtful cache. */
void caveats_add_basis(struct buf *out, const struct rows *rows);
/* Each distinct limit that was broken, by name, and each distinct reason for a poor cold start. */
void caveats_add_limits(struct buf *out, const struct rows *rows);
/* Each distinct reason, other than a limit, for which a row failed or is unsupported. */
void caveats_add_failures(struct buf *out, const struct rows *rows);
