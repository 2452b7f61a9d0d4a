/*
 * A record is null in an axis that does not apply to it, and also in one whose option was left out.
 * Beside records that have a value there, the second is a case of its own, called `default`.
 */
#pragma once

#include "sim/report/analysis/pivot.h"

/* Replaces each row that is such a case by a copy with `is_default` set. `store` owns the copies.
 */
void rows_mark_defaults(struct rows *rows, struct sheet *store);
bool rows_have_default(const struct rows *rows, enum field axis);
