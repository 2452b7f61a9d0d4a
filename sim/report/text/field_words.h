/* What people call each field of a record. */
#pragma once

#include "sim/record/record.h"

/* In a sentence. */
const char *phrase_field(enum field field);
/* Over a column that shows its own units. */
const char *phrase_heading(enum field field);
