#include "corpus/shape/zipf.h"

#include <math.h>

#include "base/array.h"

#define PRECISION 1e-9

/* Square roots round alike everywhere, and pow does not. */
static double weight_of(uint32_t index, uint8_t steepness)
{
    const double rank = index + 1.0;
    const double eighth_root = steepness > 0 ? sqrt(sqrt(sqrt(rank))) : 1;
    double divisor = rank;
    for (uint8_t i = 0; i < steepness; i++)
        divisor *= eighth_root;
    return 1 / divisor;
}

static uint32_t part_of(struct zipf law, const uint32_t *counts, double first, uint32_t index)
{
    const double room = law.most - MIN_OF(counts[index], law.most);
    return (uint32_t)MIN_OF(first * weight_of(index, law.steepness), room);
}

static uint64_t sum_parts(struct zipf law, const uint32_t *counts, double first)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < law.ranks && first * weight_of(i, law.steepness) >= 1; i++)
        sum += part_of(law, counts, first, i);
    return sum;
}

void zipf_share(struct zipf law, uint32_t *counts)
{
    if (law.ranks == 0)
        return;
    double low = 0;
    double high = law.total / weight_of(law.ranks - 1, law.steepness);
    while (high - low > PRECISION * (1 + low)) {
        const double middle = (low + high) / 2;
        if (sum_parts(law, counts, middle) <= law.total)
            low = middle;
        else
            high = middle;
    }
    uint32_t left = law.total - (uint32_t)sum_parts(law, counts, low);
    for (uint32_t i = 0; i < law.ranks; i++) {
        counts[i] += part_of(law, counts, low, i);
        if (left > 0 && counts[i] < law.most) {
            counts[i]++;
            left--;
        }
    }
    counts[0] += left;
}
