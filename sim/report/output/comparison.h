/* What `run --details` prints of its records: the setting, and then every section. */
#pragma once

#include "sim/report/analysis/analysis.h"

/* What the experiment was, and what to know before quoting it, as sentences, one to a line. */
void comparison_add_setting(struct buf *lines, const struct analysis *analysis);
/* The sentences that sum up an operator's run, for a terminal; nothing for other runs. */
void comparison_add_headline(struct buf *out, const struct analysis *analysis);

/* For a terminal; or in LaTeX, every table of the report, for a paper. */
void comparison_add(struct buf *out, const struct sheet *records, bool is_latex);
