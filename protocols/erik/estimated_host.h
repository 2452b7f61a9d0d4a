/* What an estimator knows of one host: the real relay's tree, and enough of its past. */
#pragma once

#include "corpus/ca/product.h"
#include "protocols/erik/tree.h"
#include "protocols/estimate/recording.h"

struct erik_past_index {
    uint32_t depth;                /* from which on it stood */
    const struct erik_node *index; /* NULL if there was none */
};

/* What compression made of a segment, when it had so many objects. */
struct erik_sent_segment {
    int64_t start_s;
    size_t count;
    uint64_t bytes;
};

/* The last sync of a host, and all that it depended on besides the tree. */
struct erik_last_sync {
    bool is_valid;
    const struct erik_node *held_index;
    int64_t synced_s; /* only as exactly as it matters */
    struct transfer_options options;
    struct sync_result result;
    struct recording recording;
};

struct erik_estimated_host {
    struct erik_tree tree;
    ARRAY(struct erik_past_index) indexes;
    struct erik_sent_segment (*sent_segments)[COMPRESSOR_COUNT]; /* a ring, as long as the tree's */
    struct erik_last_sync last_sync;
    /* Only a real repository has files that no manifest lists, or that are listed and absent. */
    struct file_list incomplete_manifests;
    struct journal_stamp reach_stamp;
    uint64_t unreachable_objects;
    uint64_t unreachable_bytes;
};

/* NULL if the cache has none. */
static inline const struct erik_node *erik_held_index(const struct erik_estimated_host *host,
                                                      const struct cache_position *from)
{
    for (size_t i = host->indexes.count; i > 0 && !from->is_empty; i--) {
        if (host->indexes.items[i - 1].depth <= from->depth)
            return host->indexes.items[i - 1].index;
    }
    return NULL;
}

/* The files that a manifest lists; none for NULL. */
static inline struct paged_set erik_files_of(const struct file *manifest)
{
    return manifest != NULL ? ((const struct issued_manifest *)manifest)->files
                            : (struct paged_set){0};
}

static inline bool erik_is_absent(const struct file *listed)
{
    return product_of(listed)->kind == PRODUCT_ABSENT;
}
