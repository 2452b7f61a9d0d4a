/* A sheet in any of the formats that --format chooses among. */
#pragma once

#include "sim/record/format_names.h"
#include "sim/record/sheet.h"

/* As a table, records are set side by side by protocol; any other sheet is a list of its values. */
void render_sheet(struct buf *out, enum format format, const struct sheet *sheet);
/* The columns that are worth reading, within a terminal's width. The leading axes are labels. */
void render_fitted(struct buf *out, const struct sheet *sheet);
