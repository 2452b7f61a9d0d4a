/* The time at which a real repository stands, going by its manifests, of which a few may be
 * misdated. */
#pragma once

#include <stdint.h>

#include "base/array.h"

struct validity {
    int64_t from_s;
    int64_t until_s;
};

struct validities {
    ARRAY_MEMBERS(struct validity);
};

/*
 * The latest start, but no earlier than `least_s`. Up to a twentieth of the manifests, or one, are
 * passed over if they stand more than an hour after all others, and would expire more manifests
 * than they number. It sorts the list, which must not be empty.
 */
int64_t data_time_s(struct validities *manifests, int64_t least_s);
