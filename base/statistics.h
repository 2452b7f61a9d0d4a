/* Means with their uncertainty, and percentiles. */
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

/*
 * The least of the numbers that at least `share` of them do not exceed, as transit is billed. It
 * sorts them. There must be at least one.
 */
double percentile(double *numbers, size_t count, double share);
