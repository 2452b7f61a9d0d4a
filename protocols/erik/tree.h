/*
 * What a relay holds for one host: its Merkle tree, and the segments that log its changes. The real
 * relay serves it, and the estimator reads it. An update takes the time of its changes and of the
 * partitions that they touch.
 */
#pragma once

#include "protocols/erik/message.h"
#include "protocols/erik/parameters.h"

/* The place of a partition or a branch in a tree. It lives as long as that. */
struct erik_slot {
    uint32_t number;
    struct erik_slot *branch;        /* that lists it; NULL if the index does */
    struct file_list members;        /* by hash: all published manifests, or current partitions */
    const struct erik_node *current; /* NULL if no manifest under it is current */
    int64_t renew_s;                 /* from when it must be made anew */
    /* The rest is a partition's. */
    bool is_touched;        /* its members have changed since `current` */
    int64_t time_s;         /* the latest thisUpdate of its current manifests */
    uint32_t largest_bytes; /* of those */
};

/* By number. Only those that ever had a manifest exist. */
struct erik_slots {
    ARRAY_MEMBERS(struct erik_slot *);
};

/*
 * One version of a partition, a branch or an index. It is an object, so that one kind of stream
 * serves everything, but has no URI; its mtime is when the relay made it. It never changes, lives
 * as long as its tree, and is encoded whenever it is read.
 */
struct erik_node {
    struct object object;
    enum erik_kind kind;
    const struct location *host;
    int64_t time_s;
    const struct erik_slot *slot; /* NULL for an index */
    struct file_set children;     /* manifests, or the nodes below it, by hash */
    uint64_t entry_bytes;
    struct digest children_sum;      /* their hashes, joined by exclusive or */
    uint32_t manifest_count;         /* under it */
    uint32_t largest_manifest_bytes; /* of those */
    uint64_t tree_bytes;             /* its own, and those of the nodes below it */
};

/* NULL for a published object. */
static inline const struct erik_node *erik_node_of(const struct file *file)
{
    return file->uri == NULL ? (const struct erik_node *)file : NULL;
}

/* Where a hash stands, or belongs, among files that are sorted by hash. */
size_t erik_place_by_hash(struct file_set files, const struct digest *hash);

/* Whether files that are sorted by hash have this one. Calls come in that order, from `*at` 0. */
static inline bool erik_lists_next(struct file_set files, size_t *at, const struct file *file)
{
    for (; *at < files.count; ++*at) {
        const struct file *listed = files.items[*at];
        const int order = listed == file ? 0 : digest_compare(&listed->hash, &file->hash);
        if (order >= 0) {
            *at += order == 0;
            return order == 0;
        }
    }
    return false;
}

static inline struct file_set erik_children_of(const struct erik_node *node)
{
    return node != NULL ? node->children : (struct file_set){0};
}

struct erik_segment {
    int64_t start_s;
    int64_t modified_s;
    struct digest last_index;
    struct file_list objects; /* in order of arrival */
    uint64_t bytes;
};

/* Only tree.c changes it. */
struct erik_tree {
    const struct location *host;
    struct erik_parameters parameters;
    bool is_estimated;
    const struct step *step;
    int64_t modified_s; /* of its files */
    int64_t renew_s;    /* the earliest of its partitions' */
    struct erik_slots partitions;
    struct erik_slots branches;
    struct file_list listed;       /* the current nodes right below the index, by hash */
    const struct erik_node *index; /* NULL without a current manifest */
    int64_t segment_index_modified_s;
    ARRAY(struct erik_segment) segments; /* oldest first */
    struct file_list arrivals;           /* the objects and nodes that the last update brought */
    struct arena nodes;
};

/*
 * One that has published nothing. It borrows `host`. If it is only estimated, a node has a
 * stand-in for its hash, which takes the time of its changes and not of its bytes.
 */
static inline struct erik_tree erik_tree_of(const struct location *host,
                                            const struct parameters *parameters, bool is_estimated)
{
    return (struct erik_tree){
        .host = host, .parameters = erik_parameters_of(parameters), .is_estimated = is_estimated};
}

/* Publishes a step at `now_s`. Manifests are judged at the step's own time. */
bool erik_tree_update(struct erik_tree *tree, const struct step *step, int64_t now_s,
                      struct error *err);
/* The place of the partition for this key's manifests; NULL if it never had any. */
const struct erik_slot *erik_tree_partition(const struct erik_tree *tree,
                                            const struct key_id *issuer);
/* For a tree with an index. The caller frees the message's entries. */
struct erik_message erik_tree_segment_index(const struct erik_tree *tree);
/* NULL if it has none that starts then. */
const struct erik_segment *erik_tree_segment(const struct erik_tree *tree, int64_t start_s);
void erik_tree_free(struct erik_tree *tree);
