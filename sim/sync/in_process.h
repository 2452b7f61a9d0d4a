/* A relying party: one store for each source of a corpus, or of some of them, synced over one
 * protocol. */
#pragma once

#include "netem/model/simulate.h"
#include "protocols/common/sync_result.h"
#include "protocols/rsync/rsync.h"
#include "sim/sync/origin.h"

struct store_set {
    const struct protocol *protocol;
    struct vault vault;
    struct store **items;
    size_t count;
    size_t first; /* the source of the first store */
    struct client_rules rules;
    bool counts_obsolete;
    const bool *is_wanted; /* by store, borrowed; NULL if it syncs all */
};

/* With empty stores. A party is freed whatever the outcome of these two. */
bool store_set_open(struct store_set *stores, const struct protocol *protocol,
                    struct corpus *corpus, struct error *err);
bool store_set_clone(struct store_set *stores, const struct store_set *original, struct error *err);
void store_set_free(struct store_set *stores);
/* How many of its sources have appeared so far. */
size_t store_set_known(const struct store_set *stores, const struct origin *origin);
bool store_set_wants(const struct store_set *stores, size_t store);
/* Takes `store` over. */
void store_set_replace(struct store_set *stores, size_t index, struct store *store);

/* Carries the requests of syncs that have just begun, until all are over. */
struct http_transport {
    bool (*run)(void *context, struct sync_set syncs, struct ledger *ledger, struct error *err);
    void *context;
    bool serves_all_at_once; /* and not one origin after another */
};

/* Syncs every host over a transport, and marks `poll` if a client fails. It checks no cache. */
bool sync_over_http(struct store_set *stores, struct origin *origin,
                    struct http_transport transport, struct sync_result *poll, struct error *err);

/*
 * Syncs in process with the options in `trace`, and compares the caches with what is published.
 * `poll` must start as `{0}`. A sync that fails is a result; false means that it could not be run.
 */
bool sync_in_process(struct store_set *stores, struct origin *origin, struct trace *trace,
                     struct sync_result *poll, struct error *err);
