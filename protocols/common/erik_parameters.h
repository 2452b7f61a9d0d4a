/* The choices in the design of an Erik relay that an experiment can vary. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { ERIK_MOST_PARTITIONS = 65536, ERIK_MOST_DEPTH = 2, ERIK_MOST_SEGMENTS = 10000 };

struct erik_parameters {
    uint32_t partitions; /* of each host, by the first two octets of a manifest's AKI */
    /* At 2, the index lists branches, and each of those lists its share of the partitions. */
    uint32_t depth;
    int64_t segment_s;
    uint32_t segments; /* that a relay keeps of each host */
};

/* Those of revision 07. */
#define ERIK_DRAFT_PARAMETERS                                                                      \
    ((struct erik_parameters){.partitions = 256, .depth = 1, .segment_s = 300, .segments = 36})

/* The draft fixes the tree and limits the segments' number, but only recommends their length. */
static inline bool erik_is_nonstandard(const struct erik_parameters *parameters)
{
    const struct erik_parameters draft = ERIK_DRAFT_PARAMETERS;
    return parameters->partitions != draft.partitions || parameters->depth != draft.depth ||
           parameters->segments > draft.segments;
}
