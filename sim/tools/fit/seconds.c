#include "sim/tools/fit/seconds.h"

#include "base/statistics.h"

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
    return sample->items[percentile_index(sample->count, share)];
}

double seconds_median(const struct seconds *sample)
{
    SCOPED_MEMORY double *numbers = xcalloc(sample->count, sizeof *numbers);
    for (size_t i = 0; i < sample->count; i++)
        numbers[i] = (double)sample->items[i];
    return median(numbers, sample->count);
}

double seconds_middle_mean(const struct seconds *sample)
{
    const size_t quarter = sample->count / 4;
    double sum = 0;
    for (size_t i = quarter; i < sample->count - quarter; i++)
        sum += (double)sample->items[i];
    return sum / (double)(sample->count - 2 * quarter);
}
