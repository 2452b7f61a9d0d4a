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

uint64_t rng_below(struct rng *rng, uint64_t bound)
{
    return rng_next(rng) % bound;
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
