/* A client's stores for a run of a corpus's sources, which it syncs over one protocol. */
#pragma once

#include "sim/sync/origin.h"

/* How the sync of one source ended. */
enum sync_ending {
    SYNC_SUCCEEDED,  /* or has yet to run */
    SYNC_FELL_SHORT, /* the cache is not what is published, and the client cannot tell */
    SYNC_GAVE_UP,
    SYNC_LEFT_OUT, /* set beforehand, for a source that is not to be synced */
};

struct store_set {
    const struct protocol *protocol;
    struct vault vault;
    struct store **items;
    enum sync_ending *endings;
    size_t count;
    size_t first; /* the source of the first store */
    struct client_rules rules;
    bool counts_obsolete;
};

/* With empty stores: for every source, or some. */
void store_set_open(struct store_set *stores, const struct protocol *protocol,
                    struct corpus *corpus);
void store_set_open_range(struct store_set *stores, const struct protocol *protocol,
                          struct corpus *corpus, size_t first, size_t count);
struct store_set store_set_clone(const struct store_set *original);
void store_set_free(struct store_set *stores);

/* Whether a store's source has appeared by now, is served, and is not left out. */
bool store_set_wants(const struct store_set *stores, const struct origin *origin, size_t index);
/* Takes `store` over. */
void store_set_replace(struct store_set *stores, size_t index, struct store *store);
