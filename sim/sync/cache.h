/*
 * A relying party's cache of one source: a host, a repository or a module. It never changes, so all
 * that hold the same share one. NULL is the empty one, in every function. Only one thread may share
 * and release it.
 */
#pragma once

#include "protocols/common/store.h"
#include "protocols/estimate/estimator.h"

struct cache {
    size_t references;
    struct store *store;            /* NULL where only sizes are followed */
    struct cache_position position; /* which is all that an estimator needs */
    struct file_list kept;          /* owns the position's list */
    uint64_t version; /* of its source, with which it is known to be in sync; otherwise 0 */
};

/* Takes `store` over, and copies the position. */
struct cache *cache_new(struct store *store, struct cache_position position);
/* Takes one more reference, and returns `cache`. */
struct cache *cache_share(struct cache *cache);
void cache_release(struct cache *cache);
/* Makes `*held` a reference to `next`, in place of the one that it was. */
void cache_replace(struct cache **held, struct cache *next);

struct store *cache_store(const struct cache *cache);
struct cache_position cache_position(const struct cache *cache);
