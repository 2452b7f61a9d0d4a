/*
 * One case's figure set against another's. Cases that share a seed see the same history, so they
 * are compared seed by seed, and what the seed does to both alike is no part of the interval.
 */
#pragma once

#include "sim/record/record.h"

/* A figure with its 95% confidence interval. Of an exact figure, all three are the same. */
struct interval {
    double estimate;
    double least;
    double most;
};

struct contrast {
    struct interval difference; /* the figure less the baseline's */
    struct interval ratio;      /* of their means; NAN unless the baseline's is above zero */
    bool is_within_noise;       /* whether chance could explain which of the two is the larger */
};

/*
 * Each row is one run, or comes from rows_means. Only the seeds that both have count. Rows that
 * share too few, and repeats on real sockets, are taken as independent.
 */
struct contrast contrast_of(const struct value *row, const struct value *baseline,
                            enum field field);

/* Whether a figure that is not exact may be `number`. */
static inline bool interval_allows(struct interval interval, double number)
{
    return interval.least < interval.most && interval.least <= number && number <= interval.most;
}
