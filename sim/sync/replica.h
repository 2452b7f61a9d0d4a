/* A client's cache of one source, shared among all that hold it. NULL is the empty one. */
#pragma once

#include "netem/model/estimated_sync.h"
#include "sim/sync/in_process.h"

struct replica {
    size_t references;
    struct cache_position standing;
    struct store_set stores; /* unless it is only estimated */
    uint64_t variant;        /* 0, unless a fault has set it apart from others of its standing */
};

struct replica *replica_share(struct replica *replica);
void replica_release(struct replica *replica);
/* Shares its stores into their empty places in a party that has every source. */
void replica_lend(const struct replica *replica, struct store_set *whole);
