/* Words for the interval of a contrast. Each function appends. */
#pragma once

#include "base/buf.h"
#include "sim/report/analysis/contrast.h"

/* "5.0× (4.8 to 5.2)", "5.0×" if its ends read the same, "within noise", or "-" without a ratio. */
void intervals_add_multiple(struct buf *out, struct contrast contrast);
/*
 * " (29 to 33%)" for an interval of shares, or " (-3 to +2%)" if it is signed. Nothing if its ends
 * read the same.
 */
void intervals_add_percents(struct buf *out, struct interval shares, int decimals, bool is_signed);
/* The change that a ratio is: 0.05 for 1.05. */
struct interval change_of_ratio(struct interval ratio);
