/* A child table as --by prints it: each row after its cell's number and axes. */
#pragma once

#include "sim/record/format_names.h"
#include "sim/record/tables.h"

/*
 * False if no record has a row in it; then CSV still gets its heading. The formats for people show
 * only the axes that tell the cells apart.
 */
bool child_table_add(struct buf *out, enum format format, const struct sheet *records,
                     enum table table);
