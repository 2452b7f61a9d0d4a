/*
 * Seeded randomness. A generator derives from (seed, purpose, entity, version) alone, so a value
 * never depends on the order of work, on the thread, or on the machine. Not for cryptography.
 */
#pragma once

#include "base/span.h"

struct rng {
    uint64_t state;
};

struct rng rng_for(uint64_t seed, const char *purpose, uint64_t entity, uint64_t version);
/* An entity number for something that is known by name. */
uint64_t rng_entity(struct span name);

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t rng_next(struct rng *rng)
{
    rng->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = rng->state;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

/* In [0, bound); `bound` must be positive. */
uint64_t rng_below(struct rng *rng, uint64_t bound);
/* In [0, 1). */
static inline double rng_fraction(struct rng *rng)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

void rng_fill(struct rng *rng, uint8_t *bytes, size_t len);
