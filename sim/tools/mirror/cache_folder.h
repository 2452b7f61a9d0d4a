/*
 * A cache on disk, for one source: objects in DIR/HOST/..., and dot-files at the top. Received
 * content waits in a staging folder. A commit first records the new state, and then moves files, so
 * that the next call can finish one that was cut short.
 */
#pragma once

#include "sim/tools/mirror/claims.h"

struct cache_folder {
    const char *folder;
    const char *url;
    const char *stem; /* of these three paths */
    const char *state_path;
    const char *next_state_path;
    const char *staging_path;
    int lock_fd;
    struct claims claims;
    bool takes_over; /* its user may set this: other URLs' files become its own, where it has theirs
                      */
    bool lost_state; /* that file was damaged */
    struct store *recorded;
    /* For the client to start from: `recorded`, unless files have gone or changed since. */
    struct store *sound;
    uint64_t damaged_files;
    struct map sound_by_hash;
    struct arena arena;
    struct buf path;
};

/* Makes the folder, and locks it. It borrows both strings, and is closed whatever the outcome. The
 * URL is in normal form. */
bool cache_folder_open(struct cache_folder *cache, const char *folder, const char *url,
                       struct error *err);
struct vault cache_folder_vault(struct cache_folder *cache);
/* Makes the folder hold `store`, whose new content must have gone to the vault. */
bool cache_folder_commit(struct cache_folder *cache, const struct store *store, struct error *err);
void cache_folder_close(struct cache_folder *cache);
