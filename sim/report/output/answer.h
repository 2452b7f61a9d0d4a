/* What a terminal shows of records by default: one table, and whatever went wrong. */
#pragma once

#include "base/buf.h"
#include "sim/record/sheet.h"

void answer_add(struct buf *out, const struct sheet *records);
