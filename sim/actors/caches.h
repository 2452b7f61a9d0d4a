/* All that one relying party holds between its polls. */
#pragma once

#include "sim/sync/provider.h"

struct cached_source {
    struct replica *replica;
    uint32_t fresh_depth; /* the latest step that it has, by whichever protocol */
    int64_t worked_s;     /* when its own protocol last did */
};

struct caches {
    ARRAY(struct cached_source) sources;
    ARRAY(struct replica *) modules; /* what falling back on rsync has brought */
};

/* They start as `{0}`, and are freed whatever the outcome of these three. */
bool caches_empty(struct caches *caches, const struct provider *provider, struct error *err);
/* In sync with the baseline, as `stores` is; it may be NULL if the provider estimates. */
bool caches_at_baseline(struct caches *caches, const struct provider *provider,
                        const struct store_set *stores, struct error *err);
bool caches_clone(struct caches *caches, const struct caches *original, struct error *err);
void caches_free(struct caches *caches);

/* Their stores as one party, which the caller frees whatever the outcome. Not for estimates. */
bool caches_party(const struct caches *caches, const struct provider *provider,
                  struct store_set *stores, struct error *err);
