/* All that one relying party holds between its polls. */
#pragma once

#include "sim/actors/publishers.h"

struct held_source {
    struct cache *cache;
    uint32_t fresh_depth; /* the number of the latest step that it has, by either route */
    int64_t worked_ns;    /* when the last poll began in which this route worked */
};

/* By route and source. They hold a reference to each cache. `{0}` holds nothing at all. */
struct caches {
    ARRAY(struct held_source) of[ROUTE_COUNT];
};

/* In these three, `caches` is freed whatever the outcome. */
/* Adds empty caches to a route, until it has so many. */
bool caches_extend(struct caches *caches, enum route route, size_t count, struct error *err);
/*
 * Makes `{0}` caches in sync with the baseline, which is what must be published. Unless that is
 * estimated they share the stores of `synced`, from a cold start over the same protocol.
 */
bool caches_at_baseline(struct caches *caches, const struct publishers *publishers,
                        const struct caches *synced, struct error *err);
/* Into `{0}` ones. */
bool caches_clone(struct caches *caches, const struct caches *original, struct error *err);
/* Leaves them as `{0}`. */
void caches_free(struct caches *caches);

/* Drops every cache, as a cold start does. */
void caches_empty(struct caches *caches);
/* Whether two relying parties that hold these would go on alike. */
bool caches_equal(const struct caches *a, const struct caches *b);
