/* How a relying party and a publisher behave. configs/clients and configs/publishers hold the data.
 */
#pragma once

#include "base/buf.h"

#define CLIENT_IDEAL "ideal"
#define PUBLISHER_BCP "bcp"

/* ideal.yaml and bcp.yaml explain each. */
enum profile_field {
    CLIENT_POLL_S,
    CLIENT_RSYNC_POLL_S,
    CLIENT_HTTP,
    CLIENT_KEEP_ALIVE,
    CLIENT_CONCURRENCY,
    CLIENT_ERIK_CONCURRENCY,
    CLIENT_COMPRESSION,
    CLIENT_CONDITIONAL,
    CLIENT_REPOSITORIES,
    CLIENT_MAX_DELTAS,
    CLIENT_MAX_LISTED_DELTAS,
    CLIENT_IGNORED_SERIAL_DROP,
    CLIENT_MAX_OBJECT_BYTES,
    CLIENT_MAX_RRDP_FILE_BYTES,
    CLIENT_TIMEOUT_S,
    CLIENT_STALL_TIMEOUT_S,
    CLIENT_MIN_RATE_BPS,
    CLIENT_RSYNC_COMPRESSION,
    CLIENT_RSYNC_FILTERS,
    CLIENT_RSYNC_COMPARE_DEST,
    CLIENT_RSYNC_REPOSITORIES,
    CLIENT_RSYNC_TIMEOUT_S,
    CLIENT_RETRIES,
    CLIENT_RETRY_INTERVAL_S,
    CLIENT_FALLS_BACK,
    CLIENT_FALLBACK_AFTER_S,
    CLIENT_SHARES_CACHE,
    CLIENT_THREADS,
    CLIENT_REVALIDATES,
    CLIENT_VERIFY_MS,
    PUBLISHER_DELTA_INTERVAL_S,
    PUBLISHER_DELTA_RETENTION_S,
    PUBLISHER_MAX_DELTAS,
    PUBLISHER_MIN_RETENTION_S,
    PUBLISHER_MIN_DELTAS,
    PUBLISHER_RSYNC_INTERVAL_S,
    PUBLISHER_REISSUE_S,
    PUBLISHER_REISSUE_SPREAD_S,
    PUBLISHER_REISSUE_BURST_S,
    PROFILE_FIELD_COUNT
};

/* A choice is its index, which is also its enum's value, and false and "none" are 0. */
struct profile {
    double of[PROFILE_FIELD_COUNT];
};

/* The names of the profiles. NULL past the last. */
const char *profile_client_name(size_t index);
const char *profile_publisher_name(size_t index);

/* `overrides` is NULL, or KEY=VALUE pairs with a space between them. */
bool profile_load(struct profile *profile, const char *client, const char *publisher,
                  const char *overrides, struct error *err);

/* Checks one override, and appends it in the form that profile_load takes. */
bool profile_add_override(struct buf *out, struct span key, struct span value, struct error *err);
