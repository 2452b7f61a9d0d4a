/* Shares out among equal periods, which begin at time 0, what many clients do one after another. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * The middle client does it at a steady rate from `from_ns` to `to_ns`, which is later. The others
 * start evenly over `width_ns` around that one, or all with it if that is 0.
 */
struct spread {
    int64_t from_ns;
    int64_t to_ns;
    int64_t width_ns;
};

/* The first period that has a share, and the one after the last. */
size_t spread_first(struct spread spread, int64_t period_ns);
size_t spread_end(struct spread spread, int64_t period_ns);
/* The first period of all also has what falls before it. */
double spread_share(struct spread spread, int64_t period_ns, size_t period);
