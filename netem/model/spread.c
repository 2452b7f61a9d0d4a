#include "netem/model/spread.h"

#include "base/array.h"

size_t spread_first(struct spread spread, int64_t period_ns)
{
    return (size_t)(MAX_OF(spread.from_ns - spread.width_ns / 2, 0) / period_ns);
}

size_t spread_end(struct spread spread, int64_t period_ns)
{
    return (size_t)((spread.to_ns + spread.width_ns / 2 - 1) / period_ns + 1);
}

/* The mean time since the clients passed a point, when the middle one did so `since_ns` ago. */
static double mean_time_since(int64_t since_ns, int64_t half_width_ns)
{
    if (since_ns <= -half_width_ns)
        return 0;
    if (since_ns >= half_width_ns)
        return (double)since_ns;
    const double of_earliest_ns = (double)(since_ns + half_width_ns);
    return of_earliest_ns * of_earliest_ns / (4 * (double)half_width_ns);
}

static double mean_time_spent(struct spread spread, int64_t until_ns)
{
    if (until_ns == 0)
        return 0;
    return mean_time_since(until_ns - spread.from_ns, spread.width_ns / 2) -
           mean_time_since(until_ns - spread.to_ns, spread.width_ns / 2);
}

double spread_share(struct spread spread, int64_t period_ns, size_t period)
{
    const int64_t start_ns = (int64_t)period * period_ns;
    return (mean_time_spent(spread, start_ns + period_ns) - mean_time_spent(spread, start_ns)) /
           (double)(spread.to_ns - spread.from_ns);
}
