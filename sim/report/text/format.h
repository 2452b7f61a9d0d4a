/* Values and rows as people read them. Each function appends. */
#pragma once

#include "base/buf.h"
#include "sim/report/analysis/pivot.h"

/* A line for each row. Headings leave out "_bytes". */
void format_add_rows(struct buf *out, const struct sheet *sheet);
/* The values of each row that are for people, one to a line. */
void format_add_list(struct buf *out, const struct sheet *sheet);
/* Whether a column is for people, and has a value in some row. */
bool format_is_worth_reading(const struct sheet *sheet, size_t column);

/* Some fields of records as CSV. Means get their margins, and how many samples they are of. */
void format_add_rows_csv(struct buf *out, const struct rows *rows, const struct fields *columns);
/* The word `default` for a null that is marked so; any other value as it is. */
struct value format_naming_default(struct value value);
/* A value as people read it, with its unit; nothing for an unmarked null. An axis is exact. */
void format_add_readable(struct buf *out, const struct column *column, struct value value);
