#include "sim/actors/caches.h"

void caches_extend(struct caches *caches, enum route route, size_t count)
{
    while (caches->of[route].count < count)
        ARRAY_PUSH(&caches->of[route], (struct held_source){0});
}

struct caches caches_in_sync(const struct publishers *publishers, const struct caches *synced)
{
    const struct route_service *service = &publishers->services[ROUTE_USUAL];
    struct caches caches = {0};
    for (size_t i = 0; i < service->published->known_count; i++) {
        if (service->published->sources[i].is_disowned) {
            caches_extend(&caches, ROUTE_USUAL, i + 1);
            continue;
        }
        const struct cache *model = NULL;
        if (synced != NULL && i < synced->of[ROUTE_USUAL].count)
            model = synced->of[ROUTE_USUAL].items[i].cache;
        const struct held_source held = {.cache = sync_memo_current_cache(service->memo, i, model),
                                         .fresh_depth = service->published->step->depth,
                                         .floor_steps = service->published->step->depth + 1};
        ARRAY_PUSH(&caches.of[ROUTE_USUAL], held);
    }
    return caches;
}

struct caches caches_clone(const struct caches *original)
{
    struct caches caches = {0};
    for (enum route route = 0; route < ROUTE_COUNT; route++) {
        for (size_t i = 0; i < original->of[route].count; i++) {
            ARRAY_PUSH(&caches.of[route], original->of[route].items[i]);
            cache_share(original->of[route].items[i].cache);
        }
    }
    return caches;
}

void caches_empty(struct caches *caches)
{
    for (enum route route = 0; route < ROUTE_COUNT; route++) {
        for (size_t i = 0; i < caches->of[route].count; i++) {
            cache_replace(&caches->of[route].items[i].cache, NULL);
            caches->of[route].items[i].lost_version = 0;
            caches->of[route].items[i].floor_steps = 0;
        }
    }
}

void caches_free(struct caches *caches)
{
    caches_empty(caches);
    for (enum route route = 0; route < ROUTE_COUNT; route++)
        ARRAY_FREE(&caches->of[route]);
}

void caches_date(struct caches *caches, int64_t synced_ns)
{
    for (size_t i = 0; i < caches->of[ROUTE_USUAL].count; i++) {
        struct held_source *held = &caches->of[ROUTE_USUAL].items[i];
        held->worked_ns = held->timers.due_ns = synced_ns;
    }
}

void caches_make_due(struct caches *caches)
{
    for (size_t i = 0; i < caches->of[ROUTE_USUAL].count; i++) {
        struct held_source *held = &caches->of[ROUTE_USUAL].items[i];
        if (!held->has_failed)
            held->timers.due_ns = 0;
    }
}

void caches_align(struct caches *caches, const struct caches *other)
{
    for (size_t i = 0; i < MIN_OF(caches->of[ROUTE_USUAL].count, other->of[ROUTE_USUAL].count);
         i++) {
        struct held_source *own = &caches->of[ROUTE_USUAL].items[i];
        const struct held_source *theirs = &other->of[ROUTE_USUAL].items[i];
        if (own->has_failed || theirs->has_failed)
            continue;
        own->timers.interval_ns = theirs->timers.interval_ns;
        own->timers.due_ns = theirs->timers.due_ns;
    }
}

bool caches_equal(const struct caches *a, const struct caches *b)
{
    bool is_equal = true;
    for (enum route route = 0; route < ROUTE_COUNT; route++) {
        is_equal &= a->of[route].count == b->of[route].count;
        for (size_t i = 0; is_equal && i < a->of[route].count; i++) {
            const struct held_source *left = &a->of[route].items[i];
            const struct held_source *right = &b->of[route].items[i];
            is_equal = left->cache == right->cache && left->has_failed == right->has_failed &&
                       left->worked_ns == right->worked_ns &&
                       left->lost_version == right->lost_version;
        }
    }
    return is_equal;
}
