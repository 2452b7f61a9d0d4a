/* What a month of a timeline costs those who serve it. */
#pragma once

#include "sim/report/analysis/analysis.h"

bool row_has_bill(const struct value *row);
/* Appends CSV with a line for each repository of each record; nothing if no record has any. */
void bill_add_repositories_csv(struct buf *out, const struct analysis *analysis);
