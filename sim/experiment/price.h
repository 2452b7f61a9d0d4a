/* What a timeline's month costs. It follows from the rows alone, so no price needs a new run. */
#pragma once

#include "sim/record/tables.h"

/* Sets the cost of a record and of its hosts and seeds, at the prices that the record has. */
void price_month(struct record *record, struct child_rows *children);
