/*
 * The fields `by_profile`, `by_repository` and `by_seed`, in which a record holds the results of
 * its parts. Each is text: a JSON array of objects, whose keys are the names of fields.
 */
#pragma once

#include "sim/record/record.h"

/* Adds one part's record to the text of such a field, which starts empty. */
void nested_rows_add(struct buf *text, enum field nest, const struct value *row);
/*
 * Adds to a sheet of records a row for each part in that field, or the row itself if it is null.
 * A part takes the row's values where it has no field of its own.
 */
bool nested_rows_expand(struct sheet *sheet, enum field nest, const struct value *row,
                        struct error *err);
/* Fails unless every such field of a row can be expanded. */
bool nested_rows_check(const struct value *row, struct error *err);
