/* Each protocol has one colour, one marker and one pattern of dashes in every chart. */
#pragma once

#include "sim/record/sheet.h"

const char *palette_colour(struct value protocol);
/* An SVG path around the origin. */
const char *palette_marker(struct value protocol);
/* Appends a chart's print form: in grey, with dashes that tell its curves apart, 85 mm wide. */
void palette_add_print_form(struct buf *out, struct span svg);
