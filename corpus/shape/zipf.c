#include "corpus/shape/zipf.h"

#include <math.h>

enum { BISECTIONS = 40 };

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

static uint32_t part_of(struct zipf law, double first, uint32_t index)
{
    return (uint32_t)(first * weight_of(index, law.steepness));
}

static uint64_t sum_parts(struct zipf law, double first)
{
    uint64_t sum = 0;
    for (uint32_t i = 0, part = 1; i < law.ranks && part > 0; i++) {
        part = part_of(law, first, i);
        sum += part;
    }
    return sum;
}

void zipf_share(struct zipf law, uint32_t *counts)
{
    if (law.ranks == 0)
        return;
    double low = 0;
    double high = law.total;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        if (sum_parts(law, middle) <= law.total)
            low = middle;
        else
            high = middle;
    }
    for (uint32_t i = 0; i < law.ranks; i++)
        counts[i] += part_of(law, low, i);
    counts[0] += (uint32_t)(law.total - sum_parts(law, low));
}
