#include "sim/sync/cache.h"

struct cache *cache_new(struct store *store, struct cache_position position)
{
    struct cache *cache = xmalloc(sizeof *cache);
    *cache = (struct cache){.references = 1, .store = store, .position = position};
    if (position.kept.count > 0)
        file_set_copy(position.kept, &cache->kept);
    cache->position.kept = file_list_view(&cache->kept);
    return cache;
}

struct cache *cache_share(struct cache *cache)
{
    if (cache != NULL)
        cache->references++;
    return cache;
}

void cache_release(struct cache *cache)
{
    if (cache == NULL || --cache->references > 0)
        return;
    store_release(cache->store);
    ARRAY_FREE(&cache->kept);
    free(cache);
}

void cache_replace(struct cache **held, struct cache *next)
{
    struct cache *old = *held;
    *held = cache_share(next);
    cache_release(old);
}

struct store *cache_store(const struct cache *cache)
{
    return cache != NULL ? cache->store : NULL;
}

struct cache_position cache_position(const struct cache *cache)
{
    return cache != NULL ? cache->position : (struct cache_position){.is_empty = true};
}
