#include "base/statistics.h"

#include <math.h>

#include "base/array.h"

/* Welford's method, which loses no digits where the mean is far larger than the scatter. */
void moments_add(struct moments *moments, double number)
{
    const double deviation = number - moments->mean;
    moments->mean += deviation / (double)++moments->count;
    moments->squared_deviations += deviation * (number - moments->mean);
}

double moments_variance(const struct moments *moments)
{
    return moments->count > 1 ? moments->squared_deviations / (double)(moments->count - 1) : 0;
}

/*
 * The chance that |t| is below sqrt(degrees) * tan(angle), from the finite series of Abramowitz and
 * Stegun, 26.7.3 and 26.7.4.
 */
static double chance_within(double angle, size_t degrees)
{
    const bool is_odd = degrees % 2 == 1;
    const double cosine = cos(angle);
    double term = is_odd ? cosine : 1;
    double sum = 0;
    for (size_t power = is_odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double margin_of_mean(double standard_deviation, size_t count)
{
    if (count < 2 || standard_deviation == 0)
        return 0;
    double low = 0;
    double high = M_PI_2;
    while (high - low > 1e-12) {
        const double middle = (low + high) / 2;
        *(chance_within(middle, count - 1) < 0.95 ? &low : &high) = middle;
    }
    return sqrt((double)(count - 1)) * tan(high) * standard_deviation / sqrt((double)count);
}

static int compare_numbers(const void *a, const void *b)
{
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

size_t percentile_index(size_t count, double share)
{
    const size_t rank = (size_t)ceil(share * (double)count - 1e-9);
    return MAX_OF(rank, 1U) - 1;
}

double percentile(double *numbers, size_t count, double share)
{
    array_sort(numbers, count, sizeof *numbers, compare_numbers);
    return numbers[percentile_index(count, share)];
}

double median(double *numbers, size_t count)
{
    const double lower = percentile(numbers, count, 0.5);
    return (lower + numbers[count / 2]) / 2;
}
