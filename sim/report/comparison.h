/* The default table: protocols side by side, with what it counts and where the bytes go. */
#pragma once

#include "base/buf.h"
#include "sim/record/sheet.h"

/* Appends it for a sheet of records. */
void comparison_add(struct buf *out, const struct sheet *records);
