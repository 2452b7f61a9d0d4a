/* The cases called `default`, as sim/record/defaults.h finds them, among a report's rows. */
#pragma once

#include "sim/report/analysis/pivot.h"

void rows_mark_defaults(struct rows *rows, struct sheet *store);
bool rows_have_default(const struct rows *rows, enum field axis);
