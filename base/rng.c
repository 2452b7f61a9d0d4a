#include "base/rng.h"

#include <endian.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct rng rng_for(uint64_t seed, const char *purpose, uint64_t entity, uint64_t version)
{
    const uint64_t words[] = {htole64(seed), htole64(rng_entity(span_of_text(purpose))),
                              htole64(entity), htole64(version)};
    return (struct rng){XXH3_64bits(words, sizeof words)};
}

uint64_t rng_entity(struct span name)
{
    return XXH3_64bits(name.data, name.len);
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t rng_next(struct rng *rng)
{
    rng->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = rng->state;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

uint64_t rng_below(struct rng *rng, uint64_t bound)
{
    return rng_next(rng) % bound;
}

double rng_fraction(struct rng *rng)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

void rng_fill(struct rng *rng, uint8_t *bytes, size_t len)
{
    struct rng local = *rng; /* `bytes` could alias `rng`, which would keep it out of a register */
    size_t at = 0;
    for (; len - at >= sizeof(uint64_t); at += sizeof(uint64_t)) {
        const uint64_t word = htole64(rng_next(&local));
        memcpy(bytes + at, &word, sizeof word);
    }
    if (at < len) {
        const uint64_t word = htole64(rng_next(&local));
        memcpy(bytes + at, &word, len - at);
    }
    *rng = local;
}
