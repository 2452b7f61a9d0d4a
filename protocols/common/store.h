/*
 * A client's cache of one source. A store names files and their hashes, and holds the protocol's
 * own notes; the bytes are in a vault. Stores never change, so sharing one is all that cloning a
 * client takes, on any thread. A sync stages its changes, and commits them as a new store.
 */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/map.h"
#include "corpus/catalogue/corpus.h"

/* Where a client keeps the bytes that it has received, by their hash. */
struct vault {
    bool (*put)(void *context, const struct digest *hash, struct span bytes, struct error *err);
    /* Appends to `out`. */
    bool (*get)(void *context, const struct digest *hash, struct buf *out, struct error *err);
    void *context;
};

/* A vault that keeps nothing, because the corpus can make any published content again. */
struct vault vault_of_corpus(struct corpus *corpus);

/* NULL is the empty store, in every function. */
struct store;

struct file_set store_files(const struct store *store);
struct span store_notes(const struct store *store);
/* Takes one more reference, and returns `store`. */
struct store *store_share(struct store *store);
void store_release(struct store *store);

/* Changes on top of `base`, which it borrows. Start it as `{.base = store}`. */
struct staging {
    struct store *base;
    struct arena arena;
    struct map by_uri;
    ARRAY(struct file_change *) changes;
};

/* As the changes so far leave it; NULL if absent. */
const struct file *staging_find(const struct staging *staging, const char *uri);
/* Copies `file`. It refuses a URI that would be unsafe as a path. */
bool staging_put(struct staging *staging, const struct file *file, struct error *err);
void staging_remove(struct staging *staging, const char *uri);
/* Gives the new store, which the caller releases. Only staging_free may follow. */
struct store *staging_commit(struct staging *staging, struct span notes);
void staging_free(struct staging *staging);
