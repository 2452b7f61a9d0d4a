/*
 * A record is null in an axis that does not apply to it, and also in one whose option was left out.
 * Beside records that have a value there, the second is a case of its own, called `default`.
 */
#pragma once

#include "sim/record/sheet.h"

/* Replaces each record that is such a case by a copy with `is_default` set, which `store` owns. */
void records_mark_defaults(const struct value **records, size_t count, struct sheet *store);
