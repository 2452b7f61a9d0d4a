/*
 * The floor: the bytes of the keys and signatures that a client gains between two steps, which no
 * encoding can shrink. It follows from the history alone, and so is the same for every protocol.
 */
#pragma once

#include "sim/sync/published.h"

/* For a client that has a source as of one depth, and gets it as of a later one, now published. */
uint64_t floor_between(const struct published *published, size_t source, uint32_t from_depth,
                       uint32_t to_depth);
/* The same for a client that has nothing of it. */
uint64_t floor_from_empty(const struct published *published, size_t source, uint32_t depth);
