/* What an Erik client remembers between syncs, and the decisions that follow from it. */
#pragma once

#include "protocols/erik/message.h"
#include "protocols/http/client.h"

/* The hashes of the nodes that listed a manifest. Zeros stand for none, or one that is forgotten.
 */
struct erik_path {
    struct digest branch;
    struct digest partition;
};

struct erik_manifest {
    struct file file;
    struct manifest_facts facts; /* but for its nextUpdate */
    const struct file *object;   /* the corpus's; only in an estimate */
    struct erik_path path;
    bool is_incomplete; /* the cache may lack some of its files, so they are checked again */
};

struct erik_manifests {
    ARRAY_MEMBERS(struct erik_manifest *);
};

struct erik_memory {
    bool has_synced;
    struct http_conditions conditions;
    struct digest index;
    int64_t synced_s;
    struct erik_manifests manifests;
    struct span index_bytes; /* borrowed; the dictionary for the next index */
    struct span node_bytes;  /* borrowed; see kept_nodes.h */
};

void erik_memory_encode(struct buf *out, const struct erik_memory *memory);
/*
 * It borrows from `notes`. Manifests are allocated in `arena`; the caller frees the array of them.
 * Notes that cannot be read give an empty memory, which costs only a walk of the whole tree.
 */
struct erik_memory erik_memory_decode(struct span notes, struct arena *arena);

/*
 * The first segment to fetch: the one after that which ends with the client's index, or else the
 * one that was open at its last sync, or else the oldest.
 */
size_t erik_first_segment(const struct erik_message *segment_index,
                          const struct erik_memory *memory);
