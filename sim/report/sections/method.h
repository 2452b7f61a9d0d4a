/* How an experiment's figures were made, for a reader of the report or of a paper. */
#pragma once

#include "sim/report/analysis/analysis.h"

/* Appends one paragraph in the first person plural, without a line end. `release` is that of
 * rpkisim, or of each that made some of the records. */
void method_add(struct buf *out, const struct analysis *analysis, const char *release);
/* Appends a sentence if another release made any of the figures, and otherwise nothing. */
void method_add_release_warning(struct buf *out, const char *release);
