/*
 * What stopped a sync, or sent it a longer way, as the experiment meant it to; and words for that.
 */
#pragma once

#include "sim/sync/sync.h"

/* A later one outranks an earlier one. */
enum limit {
    LIMIT_NONE,
    /* These send an RRDP client to the snapshot. */
    LIMIT_RANDOM_SNAPSHOT,
    LIMIT_SESSION_FORGOTTEN,
    LIMIT_BAD_DELTA,
    LIMIT_NEW_SESSION,
    LIMIT_DELTA_SIZE,
    LIMIT_DELTA_RETENTION,
    LIMIT_PUBLISHERS_MAX_DELTAS,
    LIMIT_MAX_DELTAS,
    LIMIT_MAX_LISTED_DELTAS,
    LIMIT_LARGE_DELTA,
    LIMIT_LARGE_OBJECT_IN_DELTA,
    /* These leave a cache out of date. */
    LIMIT_RSYNC_SLOTS,
    LIMIT_OUTAGE,
    LIMIT_FAULT,
    LIMIT_MANIFEST_NUMBER,
    LIMIT_MIN_RATE,
    LIMIT_TIMEOUT,
    LIMIT_MAX_MANIFEST_ENTRIES,
    LIMIT_MAX_OBJECT,
    LIMIT_MAX_RRDP_FILE,
    LIMIT_COUNT
};

/* As `--set` and the options spell it; NULL for none. */
const char *limit_name(enum limit limit);
enum limit limit_of_snapshot(enum snapshot_cause cause);
/* Whether real sockets would meet it too. */
bool limit_is_emulated(enum limit limit);

/* For the scope of a sync that met it. */
void limit_explain(enum limit limit, const struct published *published,
                   const struct client_kind *client, const struct sync *sync, size_t scope,
                   struct error *reason);
