/* What an Erik client remembers between syncs, and the decisions that follow from it. */
#pragma once

#include "protocols/erik/message.h"
#include "protocols/http/client.h"

struct erik_manifest {
    struct file file;
    struct key_id issuer;
    struct manifest_number number;
    int64_t this_update_s;
    struct digest partition; /* that listed it */
    bool is_incomplete;      /* the relay lacked some of its files, so they are asked for again */
};

struct erik_manifests {
    ARRAY_MEMBERS(struct erik_manifest *);
};

struct erik_memory {
    bool has_synced;
    struct validators validators;
    struct digest index;
    int64_t synced_s;
    struct erik_manifests manifests;
    struct span index_bytes; /* borrowed; the dictionary for the next index */
};

void erik_memory_encode(struct buf *out, const struct erik_memory *memory);
/*
 * It borrows from `notes`. Manifests are allocated in `arena`; the caller frees the array of them.
 * Notes that cannot be read give an empty memory, which costs only a walk of the whole tree.
 */
bool erik_memory_decode(struct span notes, struct arena *arena, struct erik_memory *memory,
                        struct error *err);

/* Whether a partition offers something newer than `held`, which may be NULL. */
bool erik_is_newer(const struct erik_entry *offered, const struct erik_manifest *held);

/*
 * The first segment to fetch: the one after that which ends with the client's index, or else the
 * one that was open at its last sync, or else the oldest.
 */
size_t erik_first_segment(const struct erik_message *segment_index,
                          const struct erik_memory *memory);
