/* All that one relying party holds between its polls. */
#pragma once

#include "sim/actors/publishers.h"

/* When a relying party next does something about one source. Times are on the engine's clock. */
struct source_timers {
    int64_t interval_ns; /* between its syncs; 0 for the profile's usual one */
    int64_t due_ns;
    int64_t snapshot_due_ns; /* of the one that it takes of its own accord; 0 for never */
};

struct held_source {
    struct cache *cache;
    uint32_t fresh_depth;  /* the number of the latest step that it has, by either route */
    uint32_t floor_steps;  /* how many steps' keys and signatures it has; 0 with no cache */
    int64_t worked_ns;     /* when the last poll began in which this route worked */
    bool has_failed;       /* at its last sync, as the relying party knows */
    uint64_t lost_version; /* of the source, if its notification was kept without the snapshot */
    struct source_timers timers;
};

/* By route and source. They hold a reference to each cache. `{0}` holds nothing at all. */
struct caches {
    ARRAY(struct held_source) of[ROUTE_COUNT];
};

/* Adds empty caches to a route, until it has so many. */
void caches_extend(struct caches *caches, enum route route, size_t count);
/*
 * Caches that are in sync with what is published. They hold what `synced` does, which must have
 * just synced the same step over the same protocol. An estimate can do without it.
 */
struct caches caches_in_sync(const struct publishers *publishers, const struct caches *synced);
struct caches caches_clone(const struct caches *original);
/* Leaves them as `{0}`. */
void caches_free(struct caches *caches);

/* Drops every cache, as a cold start does. */
void caches_empty(struct caches *caches);
/* Dates the last sync of every source, and makes each due at once. */
void caches_date(struct caches *caches, int64_t synced_ns);
/* Makes every source due at once, unless it has failed. */
void caches_make_due(struct caches *caches);
/* Makes each source of `caches` due when that of `other` is, unless it has failed in either. */
void caches_align(struct caches *caches, const struct caches *other);
/* Whether two relying parties that hold these would go on alike, given the same timers. */
bool caches_equal(const struct caches *a, const struct caches *b);
