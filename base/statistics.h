/* Means with their uncertainty, medians and percentiles. */
#pragma once

#include <stddef.h>

/* The mean and scatter of the numbers added so far. `{0}` has none. */
struct moments {
    size_t count;
    double mean;
    double squared_deviations;
};

void moments_add(struct moments *moments, double number);
/* The sample variance; 0 for fewer than two numbers. */
double moments_variance(const struct moments *moments);

/*
 * Half the width of the 95% confidence interval of a mean of `count` samples, by Student's t.
 * It is 0 for fewer than two.
 */
double margin_of_mean(double standard_deviation, size_t count);

/* In these three there must be at least one item. The last two sort their numbers. */

/*
 * The index, among sorted items, of the least that at least `share` of them do not exceed, as
 * transit is billed. For a half it is the middle item, or the lower of the middle two.
 */
size_t percentile_index(size_t count, double share);
double percentile(double *numbers, size_t count, double share);
/* The middle number, or the mean of the middle two. */
double median(double *numbers, size_t count);
