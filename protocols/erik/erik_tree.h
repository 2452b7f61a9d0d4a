/* What an Erik relay holds for one host, as sizes: its partitions, its index and its segments. */
#pragma once

#include "corpus/journal.h"
#include "protocols/erik/scope.h"
#include "protocols/estimate/sampler.h"

struct tree_partition {
    uint64_t entry_bytes;
    uint32_t depth; /* at which it last changed */
    int64_t modified_s;
    struct body_part part;    /* without a file if it is empty */
    struct file_list pattern; /* manifests that its stand-in lists */
};

struct tree_arrival {
    struct body_part part;
    const struct journal_entry *entry; /* NULL for a message */
};

struct tree_segment {
    int64_t start_s;
    int64_t modified_s;
    uint32_t first_depth;
    uint32_t last_depth;
    ARRAY(struct tree_arrival) arrivals;
    /* What it takes under each compressor, and of how many arrivals that was found. */
    double sent_bytes[COMPRESSOR_COUNT];
    size_t sent_count[COMPRESSOR_COUNT];
};

/* Start it as `{host}`. Messages are stand-ins, which have about the right bytes to be compressed.
 */
struct erik_tree {
    const struct location *host;
    struct tree_partition partitions[ERIK_MAX_PARTITIONS];
    struct body_part index; /* without a file if there is no manifest */
    uint32_t index_depth;
    int64_t index_modified_s;
    ARRAY(struct tree_segment) segments;
    size_t entries_seen;
    struct map uncounted; /* manifests of the baseline that were not current */
    struct arena arena;
};

bool erik_tree_open(struct erik_tree *tree, struct file_set files, const struct step *baseline,
                    struct error *err);
bool erik_tree_update(struct erik_tree *tree, const struct journal *journal, uint32_t depth,
                      int64_t now_s, struct error *err);
/* Replaces the message's entries. In place of an index's hash, each has erik_tree_index_id. */
bool erik_tree_segment_index(const struct erik_tree *tree, struct erik_message *message);
struct digest erik_tree_index_id(uint32_t depth);
uint64_t erik_tree_bytes(const struct erik_tree *tree);
void erik_tree_free(struct erik_tree *tree);
