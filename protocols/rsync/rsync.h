/*
 * One rsync connection, in process: a daemon and a client that exchange the messages of protocol
 * 31 and 32, as rsync 3.2 and later do with `-rtO --delete --no-motd`. The block checksums are
 * librsync's, so the stream has rsync's size but could not be fed to rsync itself.
 */
#pragma once

#include "protocols/common/fault.h"
#include "protocols/common/ledger.h"
#include "protocols/common/store.h"
#include "protocols/common/trace.h"

/* The order in which the daemon's file system lists a folder: by rising rank. */
struct rsync_order {
    /* `uri` names a file, or a folder without its final slash. NULL shuffles by `seed`. */
    uint64_t (*rank)(void *context, struct span uri);
    void *context;
    uint64_t seed;
};

struct rsync_setup {
    const struct location *module;
    struct file_set published; /* objects; those of other modules are ignored */
    struct rsync_order order;
    bool compresses;        /* -z */
    uint64_t filters;       /* rules, which are charged but exclude nothing */
    bool recreates_folders; /* as with --compare-dest, but without -O */
    struct store *store;
    const struct vault *vault;
    bool lists_arrivals; /* in the turns */
    /*
     * After so many bytes of lists and answers, a cut, drop or stall ends the connection, and
     * corruption spoils the next file. A touch has every held file asked for again.
     */
    enum fault_kind fault;
    uint64_t sound_bytes;
};

/*
 * Adds its costs to `ledger`. The caller frees the arrays in `turns` whatever the outcome. On
 * success `store` is the cache after it, which the caller releases. If a fault ended the
 * connection, that has the files that came whole, and nothing is deleted.
 */
bool rsync_sync(const struct rsync_setup *setup, struct ledger *ledger, struct rsync_turns *turns,
                struct store **store, struct error *err);

/* Keeps the files that came whole, with their mtimes, and deletes nothing. See protocol.h. */
bool rsync_keep(struct store *before, const struct store *after, struct file_set arrived,
                struct store **kept, struct error *err);

struct rsync_totals {
    struct rsync_folder_turn turns;
    uint64_t folders;
    uint64_t deletions;
    uint64_t module_bytes;
    uint64_t retries;
};

/* Charges the rest of a connection whose lists, requests and answers are charged already. */
void rsync_charge_envelope(const struct rsync_setup *setup, const struct rsync_totals *totals,
                           struct ledger *ledger);

/* TCP, the greeting, and the module. */
enum { RSYNC_REFUSAL_ROUND_TRIPS = 3 };
/* Charges a connection that a full daemon turns away. */
void rsync_charge_refusal(const struct location *module, struct ledger *ledger);

extern const struct estimator_ops rsync_estimator;
