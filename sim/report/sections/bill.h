/* What a month of a timeline costs those who serve it. Its sections are in sections.h. */
#pragma once

#include "sim/report/analysis/pivot.h"

bool row_has_no_month(const struct value *row);
/* Appends a line for each reason why some of these rows have none. */
void bill_add_missing_months(struct buf *out, const struct rows *rows);
