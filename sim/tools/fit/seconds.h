/* Whole seconds that were observed, and the statistics that stand up to a few wild ones. */
#pragma once

#include <stdint.h>

#include "base/array.h"

/* Free it with ARRAY_FREE. */
struct seconds {
    ARRAY_MEMBERS(int64_t);
};

void seconds_sort(struct seconds *sample);
/* These three need a sorted sample that is not empty. */
int64_t seconds_quantile(const struct seconds *sample, double share);
double seconds_median(const struct seconds *sample);
/* The mean of the middle half. Unlike the median, it lies between two values that both recur. */
double seconds_middle_mean(const struct seconds *sample);
