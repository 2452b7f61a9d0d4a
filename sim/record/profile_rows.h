/*
 * The field `by_profile`. A mix of clients has one record, and in this field each profile's own
 * verdict: a JSON array of objects, whose keys are the names of fields.
 */
#pragma once

#include "sim/record/record.h"

/* Adds one profile's record to the text of the field, which starts empty. */
void profile_rows_add(struct buf *text, const struct value *row);
/* Adds to a sheet of records a row for each profile in a mix, or else the row itself. */
bool profile_rows_expand(struct sheet *sheet, const struct value *row, struct error *err);
