#include "sim/sync/store_set.h"

static void allocate(struct store_set *stores)
{
    stores->items = xcalloc(stores->count, sizeof *stores->items);
    stores->endings = xcalloc(stores->count, sizeof *stores->endings);
}

void store_set_open(struct store_set *stores, const struct protocol *protocol,
                    struct corpus *corpus)
{
    store_set_open_range(stores, protocol, corpus, 0, protocol_sources(protocol, corpus)->count);
}

void store_set_open_range(struct store_set *stores, const struct protocol *protocol,
                          struct corpus *corpus, size_t first, size_t count)
{
    *stores = (struct store_set){
        .protocol = protocol, .vault = vault_of_corpus(corpus), .count = count, .first = first};
    allocate(stores);
}

struct store_set store_set_clone(const struct store_set *original)
{
    struct store_set stores = *original;
    allocate(&stores);
    for (size_t i = 0; i < stores.count; i++) {
        stores.items[i] = store_share(original->items[i]);
        stores.endings[i] = original->endings[i];
    }
    return stores;
}

void store_set_free(struct store_set *stores)
{
    for (size_t i = 0; stores->items != NULL && i < stores->count; i++)
        store_release(stores->items[i]);
    free(stores->items);
    free(stores->endings);
    stores->items = NULL;
    stores->endings = NULL;
}

bool store_set_wants(const struct store_set *stores, const struct origin *origin, size_t index)
{
    const struct locations *sources = protocol_sources(stores->protocol, origin->corpus);
    return stores->endings[index] != SYNC_LEFT_OUT &&
           !location_is_rsync_only(&sources->items[stores->first + index]) &&
           sources->items[stores->first + index].first_depth <= origin->listing.step->depth;
}

void store_set_replace(struct store_set *stores, size_t index, struct store *store)
{
    store_release(stores->items[index]);
    stores->items[index] = store;
}
