/*
 * The order in which a client takes its repositories: each after the one whose certificate leads to
 * it, and only so many at once.
 */
#pragma once

#include <stdint.h>

#include "base/array.h"

/* 0 is no limit. */
struct sync_limits {
    uint32_t at_once;
    uint32_t per_anchor;
};

/* Whether one more may start, while so many are busy: in all, and under its trust anchor. */
static inline bool sync_limits_allow(struct sync_limits limits, size_t busy, size_t under_anchor)
{
    return (limits.at_once == 0 || busy < limits.at_once) &&
           (limits.per_anchor == 0 || under_anchor < limits.per_anchor);
}

enum queued_state { QUEUED_WAITING, QUEUED_RUNNING, QUEUED_OVER };

struct queued_sync {
    uint32_t source;
    uint32_t parent;
    uint32_t anchor;
    enum queued_state state;
};

/* Syncs that really run together. Start it with its limits, and free it with ARRAY_FREE. */
struct sync_queue {
    struct sync_limits limits;
    ARRAY_MEMBERS(struct queued_sync);
};

/* `parents` is by source, from discovery_parents. */
void sync_queue_add(struct sync_queue *queue, const uint32_t *parents, uint32_t source);
/* Starts the sync at this place, if it waits and its turn has come. */
bool sync_queue_start(struct sync_queue *queue, size_t place);
