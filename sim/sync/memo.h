/*
 * The syncs that have been worked out for one protocol. Clients of one kind that start from the
 * same cache make the same sync, until its source changes, and so it is run only once. Those that
 * end alike get the same cache, which makes their next sync the same too.
 */
#pragma once

#include "sim/sync/sync.h"

struct sync_memo;

/* It borrows `published`. */
struct sync_memo *sync_memo_new(struct published *published);
void sync_memo_free(struct sync_memo *memo);

/* Gives a reference to the sync, with its pace on the request's link. NULL on failure. */
struct sync *sync_memo_get(struct sync_memo *memo, const struct sync_backend *backend,
                           const struct sync_request *request, struct error *err);
/*
 * Runs a faultless sync of each source in the request, for sync_memo_get to find. Real bytes are
 * made side by side. Estimates are made in order, since each learns ratios from those before it.
 */
bool sync_memo_prepare(struct sync_memo *memo, const struct sync_backend *backend,
                       const struct sync_request *request, struct error *err);

/* A reference to a cache that is in sync. It holds what `synced` does; an estimate needs none. */
struct cache *sync_memo_current_cache(struct sync_memo *memo, size_t source,
                                      const struct cache *synced);
/*
 * A reference to what an rsync module finds beside a cache of a repository that it carries, whose
 * history leads to `step`. NULL on failure.
 */
struct cache *sync_memo_module_cache(struct sync_memo *memo, size_t module,
                                     const struct location *repository, struct cache *held,
                                     const struct step *step, struct error *err);
