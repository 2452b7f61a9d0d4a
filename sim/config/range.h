/* Ranges of numbers, as an axis takes them: FIRST..LAST:log20, :lin5 (or :5), or a step such as
 * :10ms. */
#pragma once

#include "base/array.h"
#include "base/units.h"

enum { RANGE_MAX_POINTS = 1000 };

struct numbers {
    ARRAY_MEMBERS(double);
};

/* Appends the range's points, ends included, or the one number that `text` is. */
bool range_expand(enum quantity quantity, struct span text, struct numbers *points,
                  struct error *err);
