/* A sheet as text for programs. What writes, appends. */
#pragma once

#include "sim/record/sheet.h"

void value_add_csv(struct buf *out, struct value value);
/* Undoes value_add_csv: null if `text` is empty, and false if it is of another kind. Text is
 * borrowed. */
bool value_of_csv(struct buf *text, enum value_kind kind, struct value *value);

/* Of a sheet of records, these three write the columns of the cells' table. */
void sheet_add_csv(struct buf *out, const struct sheet *sheet);
/* One line of JSON, with its line end. */
void sheet_add_json_row(struct buf *out, const struct sheet *sheet, const struct value *row);
void sheet_add_jsonl(struct buf *out, const struct sheet *sheet);
