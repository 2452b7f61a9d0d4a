/* The largest snapshots of timelines, and the validators' caps that they broke. */
#pragma once

#include "sim/report/analysis/analysis.h"

/* It owns its lists, and the rows of `broken`. */
struct caps {
    struct fields axes;  /* that name a case, whatever its validator */
    struct groups cases; /* of the profiles that ran RRDP, the smallest repository first */
    struct rows broken;  /* one for each validator's cap, in `cap_bytes`; the lowest first */
    struct sheet store;
};

/* The cap on a snapshot that its cold start broke; 0 if it broke none. */
double row_broken_cap_bytes(const struct value *row);

struct caps caps_find(const struct analysis *analysis);
void caps_free(struct caps *caps);
