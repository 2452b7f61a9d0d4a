/* The choices in the design of an Erik relay that an experiment can vary. */
#pragma once

#include "protocols/common/parameters.h"

enum { ERIK_MOST_PARTITIONS = 65536, ERIK_MOST_SEGMENTS = 10000, ERIK_DRAFT_SEGMENTS = 36 };

struct erik_parameters {
    uint32_t partitions; /* of each host, by the first two octets of a manifest's AKI */
    /* At 2, the index lists branches, and each of those lists its share of the partitions. */
    uint32_t depth;
    int64_t segment_s;
    uint32_t segments; /* that a relay keeps of each host */
};

extern const struct parameter_table erik_parameter_table;

struct erik_parameters erik_parameters_of(const struct parameters *values);
