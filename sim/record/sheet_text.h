/* A sheet as text for programs. Each function appends. */
#pragma once

#include "sim/record/sheet.h"

void value_add_csv(struct buf *out, struct value value);
void sheet_add_csv(struct buf *out, const struct sheet *sheet);
/* One line of JSON, with its line end. */
void sheet_add_json_row(struct buf *out, const struct sheet *sheet, const struct value *row);
void sheet_add_jsonl(struct buf *out, const struct sheet *sheet);
