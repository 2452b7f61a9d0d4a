/* Runs of bytes that one text has in common with another, wherever they stand in it. */
#pragma once

#include "base/array.h"
#include "base/span.h"

/* From `start` up to, but not with, `end`. */
struct stretch {
    uint64_t start;
    uint64_t end;
};

/* Start it as `{.least_bytes = ...}`, and free it with ARRAY_FREE. */
struct stretches {
    ARRAY_MEMBERS(struct stretch);
    uint64_t least_bytes; /* shorter ones are of no use, and are left out */
};

void stretches_add(struct stretches *stretches, uint64_t start, uint64_t end);
/*
 * Adds the stretches of `old` that `later` repeats, in the order of `later`. It may miss one of
 * under a few hundred bytes. It takes the time of reading both.
 */
void stretches_find(struct stretches *stretches, struct span old, struct span later);
