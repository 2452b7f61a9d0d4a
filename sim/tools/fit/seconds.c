#include "sim/tools/fit/seconds.h"

static int compare_seconds(const void *left, const void *right)
{
    return ORDER_OF(*(const int64_t *)left, *(const int64_t *)right);
}

void seconds_sort(struct seconds *sample)
{
    ARRAY_SORT(sample, compare_seconds);
}

int64_t seconds_quantile(const struct seconds *sample, double share)
{
    return sample->items[MIN_OF((size_t)(share * (double)sample->count), sample->count - 1)];
}

double seconds_middle_mean(const struct seconds *sample)
{
    const size_t quarter = sample->count / 4;
    double sum = 0;
    for (size_t i = quarter; i < sample->count - quarter; i++)
        sum += (double)sample->items[i];
    return sum / (double)(sample->count - 2 * quarter);
}
