/* Compares a relying party's caches with what is published. No result is `ok` before this. */
#pragma once

#include "sim/sync/in_process.h"

/* Marks a poll as failed, unless it is already. */
void sync_fail(struct sync_result *poll, const struct error *reason);

/* Fails the poll if `after` is not in sync, and fills in its counts of objects. */
bool verify_sync(const struct store_set *before, const struct store_set *after,
                 const struct origin *origin, struct sync_result *poll, struct error *err);
