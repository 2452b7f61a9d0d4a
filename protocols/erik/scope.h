/*
 * What a relay holds for one host: its tree, and its segments. The real relay serves it, and the
 * estimator reads it. An update takes the time of its changes and of the partitions that they
 * touch.
 */
#pragma once

#include "protocols/erik/message.h"

enum { ERIK_SEGMENT_S = 300 };

/*
 * One version of a partition or an index. It is an object, so that one kind of stream serves
 * everything, but has no URI; its mtime is when the relay made it. It never changes, lives as long
 * as its scope, and is encoded whenever it is read.
 */
struct erik_node {
    struct object object;
    enum erik_kind kind;
    const struct location *host;
    int64_t time_s;
    uint8_t octet;            /* of a partition: the first of its manifests' AKIs */
    struct file_set children; /* manifests or partitions, by hash */
    uint64_t entry_bytes;
    struct digest children_sum; /* their hashes, joined by exclusive or */
    uint64_t tree_bytes;        /* its own, and those of the nodes below it */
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
    int order = 1;
    while (*at < files.count &&
           (order = files.items[*at] == file
                        ? 0
                        : digest_compare(&files.items[*at]->hash, &file->hash)) < 0)
        ++*at;
    *at += order == 0;
    return order == 0;
}

static inline struct file_set erik_children_of(const struct erik_node *node)
{
    return node != NULL ? node->children : (struct file_set){0};
}

struct erik_partition {
    struct file_list published;      /* manifests by hash, whether current or not */
    const struct erik_node *current; /* NULL if none is current */
    int64_t renew_s;                 /* when its first manifest expires */
};

struct erik_segment {
    int64_t start_s;
    int64_t modified_s;
    struct digest last_index;
    struct file_list objects; /* in order of arrival */
    uint64_t bytes;
};

/* Only scope.c changes it. */
struct erik_scope {
    const struct location *host;
    bool is_estimated;
    const struct step *step;
    int64_t modified_s; /* of its files */
    int64_t renew_s;    /* the earliest of its partitions' */
    struct erik_partition partitions[ERIK_MAX_PARTITIONS];
    struct file_list listed;       /* the current partitions, by hash */
    const struct erik_node *index; /* NULL without a current manifest */
    int64_t segment_index_modified_s;
    ARRAY(struct erik_segment) segments; /* oldest first */
    struct file_list arrivals;           /* the objects and nodes that the last update brought */
    struct arena nodes;
};

/*
 * One that has published nothing. It borrows `host`. If it is only estimated, a node of many
 * children has a stand-in for its hash, which takes the time of its changes and not of its bytes.
 */
static inline struct erik_scope erik_scope_of(const struct location *host, bool is_estimated)
{
    return (struct erik_scope){.host = host, .is_estimated = is_estimated};
}

/* Publishes a step at `now_s`. Manifests are judged at the step's own time. */
bool erik_scope_update(struct erik_scope *scope, const struct step *step, int64_t now_s,
                       struct error *err);
/* For a scope with an index. The caller frees the message's entries, whatever the outcome. */
bool erik_scope_segment_index(const struct erik_scope *scope, struct erik_message *message,
                              struct error *err);
/* NULL if it has none that starts then. */
const struct erik_segment *erik_scope_segment(const struct erik_scope *scope, int64_t start_s);
void erik_scope_free(struct erik_scope *scope);
