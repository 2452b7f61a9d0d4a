#include "sim/actors/caches.h"

bool caches_empty(struct caches *caches, const struct provider *provider, struct error *err)
{
    bool ok = true;
    while (ok && caches->sources.count < provider->source_count)
        ok = ARRAY_PUSH(&caches->sources, (struct cached_source){0});
    return ok || fail_memory(err);
}

bool caches_at_baseline(struct caches *caches, const struct provider *provider,
                        const struct store_set *stores, struct error *err)
{
    bool ok = caches_empty(caches, provider, err);
    for (size_t i = 0; ok && i < provider_known(provider); i++) {
        caches->sources.items[i].worked_s = provider->now_s;
        ok = (caches->sources.items[i].replica = provider_baseline(provider, i, stores, err)) !=
             NULL;
    }
    return ok;
}

bool caches_clone(struct caches *caches, const struct caches *original, struct error *err)
{
    if (!ARRAY_RESERVE(&caches->sources, original->sources.count) ||
        !ARRAY_RESERVE(&caches->modules, original->modules.count))
        return fail_memory(err);
    for (size_t *i = &caches->sources.count; *i < original->sources.count; ++*i) {
        caches->sources.items[*i] = original->sources.items[*i];
        replica_share(caches->sources.items[*i].replica);
    }
    for (size_t *i = &caches->modules.count; *i < original->modules.count; ++*i)
        caches->modules.items[*i] = replica_share(original->modules.items[*i]);
    return true;
}

void caches_free(struct caches *caches)
{
    for (size_t i = 0; i < caches->sources.count; i++)
        replica_release(caches->sources.items[i].replica);
    for (size_t i = 0; i < caches->modules.count; i++)
        replica_release(caches->modules.items[i]);
    ARRAY_FREE(&caches->sources);
    ARRAY_FREE(&caches->modules);
}

bool caches_party(const struct caches *caches, const struct provider *provider,
                  struct store_set *stores, struct error *err)
{
    if (!store_set_open(stores, provider->protocol, provider->corpus, err))
        return false;
    for (size_t i = 0; i < caches->sources.count; i++)
        replica_lend(caches->sources.items[i].replica, stores);
    return true;
}
