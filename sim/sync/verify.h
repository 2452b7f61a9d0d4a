/* Compares a relying party's caches with what is published. No result is `ok` before this. */
#pragma once

#include "sim/sync/in_process.h"

/* Marks a sync as failed, unless it is already. */
void sync_fail(struct sync_result *result, const struct error *reason);

/*
 * Fails the sync, and marks the store, wherever `after` is not in sync. It counts the objects too.
 */
bool verify_sync(const struct store_set *before, struct store_set *after,
                 const struct origin *origin, struct sync_result *result, struct error *err);
/* How many threads are worth starting for the work that follows a sync's last request. */
size_t sync_threads(const struct origin *origin, const struct sync_result *result);
