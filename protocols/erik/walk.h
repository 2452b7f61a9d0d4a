/*
 * What an Erik client fetches, and in which order: the index, any buffers, and then by hash the
 * branches, partitions, manifests and files that it lacks. The real client and the estimator both
 * follow it. It sees neither bytes nor HTTP: a reader tells it what a partition or a manifest
 * lists.
 */
#pragma once

#include "protocols/erik/choice.h"

/* When a client takes snapshot and segment buffers. */
enum erik_strategy { ERIK_BY_HASH, ERIK_PREFETCHING, ERIK_ADAPTIVE };

enum want_state { WANT_PENDING, WANT_HELD, WANT_ABSENT };

/* What more is known of a node of the tree: a partition or a branch. */
struct erik_wanted_node {
    struct span bytes; /* the reader's */
    bool is_listed;
    uint64_t listed_size;
    const struct erik_want *branch; /* that lists it; NULL if the index does */
};

/* Content that the walk needs, or that a buffer has brought. The walk owns it. */
struct erik_want {
    const struct digest *hash;
    uint32_t size; /* once held */
    enum want_state state : 8;
    unsigned purpose : 8; /* an object type, or PURPOSE_METADATA for a node */
    struct prerequisite prerequisite;
    union {
        struct erik_wanted_node *node;  /* for PURPOSE_METADATA */
        struct erik_manifest *manifest; /* otherwise: the one that waits for it, or NULL */
    };
    const struct file *predecessor; /* what the client holds under its name, or NULL */
};

enum fetch_kind { FETCH_INDEX, FETCH_SEGMENT_INDEX, FETCH_SNAPSHOT, FETCH_SEGMENT, FETCH_BY_HASH };

struct erik_fetch {
    enum fetch_kind kind;
    struct prerequisite prerequisite;
    int64_t segment_start_s;
    struct erik_want *want; /* for FETCH_BY_HASH; otherwise NULL */
    bool asks_second_relay;
};

struct erik_walk;

struct erik_reader {
    /* A node has come. Calls erik_walk_offer for each of its manifests, or erik_walk_take_branch.
     */
    bool (*read_node)(struct erik_walk *walk, const struct erik_want *node, struct error *err);
    /* Calls erik_walk_require for each file that it lists. `bytes` is empty unless it has just
     * come. */
    bool (*read_manifest)(struct erik_walk *walk, const struct erik_manifest *manifest,
                          struct span bytes, struct error *err);
};

struct erik_held_entry {
    struct digest partition;
    struct erik_manifest *manifest;
};

struct erik_walk {
    const struct http_sync *sync;
    const struct erik_reader *reader;
    struct span fqdn;
    enum erik_strategy strategy;
    struct erik_memory held;   /* the client fills it in, and then calls erik_walk_begin */
    struct erik_message index; /* the client fills in its time and entries */
    /* A client may know that the listed files outlive the walk, and that no two have one hash. */
    bool lists_content_once;
    struct erik_manifests current;

    struct arena arena;
    /* A client that shows only some held manifests sets the number of all, and the largest. */
    struct erik_changes changes;
    /* The held manifests under no node of the index; sorted by partition once a branch has come. */
    ARRAY(struct erik_held_entry) displaced;
    bool has_branches;
    struct map held_by_uri;
    struct map current_by_uri;
    struct map wants;
    ARRAY(struct erik_fetch) planned; /* these go before `to_fetch` */
    size_t next_planned;
    size_t prefetches_pending;
    ARRAY(struct erik_want *) to_fetch;
    size_t next_to_fetch;
    /* Those to a manifest which the relay lacked, and so must be read again. */
    ARRAY(struct erik_path) unfinished_paths;
};

/* A walk that holds nothing. It borrows the arguments. */
static inline struct erik_walk erik_walk_of(const struct http_sync *sync,
                                            const struct erik_reader *reader, struct span fqdn,
                                            enum erik_strategy strategy)
{
    return (struct erik_walk){.sync = sync, .reader = reader, .fqdn = fqdn, .strategy = strategy};
}

/* Of two held manifests with one URI, the later counts. */
void erik_walk_begin(struct erik_walk *walk);
/* False if there is nothing to fetch for now. */
bool erik_walk_next(struct erik_walk *walk, struct erik_fetch *fetch);
/* Appends the part of a fetch's URL that follows the relay's. */
void erik_walk_add_path(struct buf *out, const struct erik_walk *walk,
                        const struct erik_fetch *fetch);
void erik_walk_free(struct erik_walk *walk);

/* --- What the fetches bring --- */

/*
 * The index has come, and lists so many nodes. `holds_manifests` is about the whole cache of the
 * host.
 */
bool erik_walk_take_index(struct erik_walk *walk, const struct file *index, size_t listed,
                          bool holds_manifests, struct error *err);
/* Compares the tree without buffers. If it `is_unchanged`, `walk->index` is not read. */
bool erik_walk_compare(struct erik_walk *walk, bool is_unchanged, struct error *err);
void erik_walk_take_segment_index(struct erik_walk *walk, const struct erik_message *segments);
/* A buffer has brought this content. Gives its want, or NULL if it had come before. */
struct erik_want *erik_walk_take_buffered(struct erik_walk *walk, const struct file *content,
                                          bool is_node);
/* A segment index or a buffer is over, whole or not: what it did not bring is fetched by hash. */
bool erik_walk_end_prefetch(struct erik_walk *walk, struct error *err);
/* Content has come by hash. `bytes` are only passed on to the reader. */
bool erik_walk_received(struct erik_walk *walk, struct erik_want *want, uint32_t size,
                        struct span bytes, struct error *err);
bool erik_walk_not_found(struct erik_walk *walk, struct erik_want *want, struct error *err);

/* --- For readers --- */

bool erik_walk_take_branch(struct erik_walk *walk, const struct erik_want *branch,
                           const struct erik_message *message, struct error *err);
/* The path of the manifests in this partition. */
struct erik_path erik_path_through(const struct erik_want *partition);
/* It copies `listed`, whose URI must live as long as the walk. */
bool erik_walk_offer(struct erik_walk *walk, const struct erik_manifest *listed, struct error *err);
/* `held` is what the cache has under the listed file's URI, or NULL. */
void erik_walk_require(struct erik_walk *walk, const struct file *listed, const struct file *held);
