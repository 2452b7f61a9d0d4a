/* Whether each suite, validator and protocol keeps up. */
#pragma once

#include "sim/report/analysis/analysis.h"

/* A timeline's verdict in a few words, as a cell of a figure table. It needs no context. */
void verdict_add_cell(struct buf *out, const struct value *row, const void *context);
/* Appends the table of verdicts as HTML, with the protocols side by side. */
void verdict_add_html(struct buf *out, const struct analysis *analysis);
/* What tells the rows of profiles apart, the protocol aside. */
struct fields verdict_labels(const struct rows *profiles);
