/*
 * How the adaptive Erik client chooses between segments and fetching by hash. It goes only by what
 * it has been sent: the index, the segment index, and the time of its last sync.
 */
#pragma once

#include "protocols/erik/memory.h"

/* What a new index shows of the changes since the last sync. */
struct erik_changes {
    uint64_t index_bytes;
    size_t manifests;       /* that the client holds */
    size_t listed;          /* partitions in the index */
    size_t changed;         /* of those, the ones that the client lacks */
    uint64_t changed_bytes; /* and their size */
    uint64_t largest_bytes; /* of the manifests that it held under the nodes that are gone */
    int64_t since_s;        /* the last sync */
    int64_t until_s;        /* the index's time */
};

/* Whether segments may save enough to pay for the segment index. */
bool erik_segments_may_pay(const struct erik_changes *changes, enum compression compression);
/*
 * The first segment that the client has had no part of, if fetching from there on should save
 * bytes. Otherwise the number of segments.
 */
size_t erik_choose_segments(const struct erik_changes *changes, enum compression compression,
                            const struct erik_message *segment_index,
                            const struct erik_memory *memory);
