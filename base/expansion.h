/* Limits on what compressed input may grow to. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum {
    /* The global RPKI under SLH-DSA-192s is about 18 GB, or 25 GB as RRDP. */
    EXPANSION_MAX_GIB = 64,
    /* Keys and signatures do not compress, so the ratio gives a bomb away long before that. */
    EXPANSION_MAX_RATIO = 100,
    /* Any ratio goes up to here, since a dictionary can stand for a whole object. */
    EXPANSION_FREE_MIB = 128,
};

/* The bytes of one file or response so far. */
struct expansion {
    uint64_t compressed;
    uint64_t plain;
};

/* On failure, the message names the limit. */
bool expansion_check(struct expansion expansion, struct error *err);
/* For input that is only ever streamed: a ratio of the caller's, and no limit on the size. */
bool expansion_check_ratio(struct expansion expansion, unsigned most_ratio, struct error *err);
