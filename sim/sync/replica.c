#include "sim/sync/replica.h"

struct replica *replica_share(struct replica *replica)
{
    if (replica != NULL)
        replica->references++;
    return replica;
}

void replica_release(struct replica *replica)
{
    if (replica == NULL || --replica->references > 0)
        return;
    store_set_free(&replica->stores);
    free(replica);
}

void replica_lend(const struct replica *replica, struct store_set *whole)
{
    for (size_t i = 0; replica != NULL && i < replica->stores.count; i++)
        whole->items[replica->stores.first + i] = store_share(replica->stores.items[i]);
}
