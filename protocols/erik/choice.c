#include "protocols/erik/choice.h"

#include <math.h>

#include "base/utc.h"
#include "protocols/erik/parameters.h"

enum {
    /* The headers, frames and TLS records of one fetch by hash over HTTP/2, both ways */
    REQUEST_BYTES = 170,
    /* What a manifest and its CRL save when gzipped among others (to 0.56), not alone (0.83) */
    SHARED_STRUCTURE_BYTES = 700,
    REISSUE_BYTES = 2580,        /* the median manifest and CRL of September 2026 */
    PARTITION_ENTRY_BYTES = 212, /* as in the Erik draft's example */
    SEGMENT_ENTRY_BYTES = 53,
    /* A publisher shows its changes at most once a minute, and the draft's segment covers five. */
    MOST_BATCHES_IN_SEGMENT = 5,
    LARGEST_CA_REISSUES_A_DAY = 28, /* RIPE NCC's parent, in the measured workload */
};
#define COMPRESSED_PARTITION_SHARE 0.5

/*
 * What a second reissue within a partition wastes in the segments: the partition's earlier version,
 * and the manifest's too if it is the same one. That is likelier in a small partition, where
 * changes trickle in rather than come in batches, and as the time nears a day, within which nearly
 * every CA reissues.
 */
static double repeat_bytes(const struct erik_changes *changes, bool compresses, double reissues,
                           double segments)
{
    const double partition_bytes = (double)changes->changed_bytes / (double)changes->changed;
    const double chance = fmax(segments * MOST_BATCHES_IN_SEGMENT / reissues,
                               (double)(changes->until_s - changes->since_s) / DAY_S);
    return partition_bytes * (compresses ? COMPRESSED_PARTITION_SHARE : 1) +
           fmin(chance, 1) * REISSUE_BYTES /
               fmax(floor(partition_bytes / PARTITION_ENTRY_BYTES), 1);
}

/*
 * What so many segments save, if they hold this share of the changes. They spare a reissue its
 * requests, and compress it together with others. But each also holds an index, and they hold
 * several versions of the largest manifest, as large CAs change most often.
 */
static double saved_bytes(const struct erik_changes *changes, enum compression compression,
                          double reissues, double segments, double share)
{
    const bool compresses = compression != COMPRESSION_NONE;
    const double changed = (double)changes->changed;
    const double days = (double)MAX_OF(changes->until_s - changes->since_s, 0) / DAY_S;
    const double old_versions = fmin(segments - 1, days * LARGEST_CA_REISSUES_A_DAY);
    return share * (2 * reissues + changed) * REQUEST_BYTES +
           (compresses ? fmax(share * reissues - segments, 0) * SHARED_STRUCTURE_BYTES : 0) -
           share * (reissues - changed) * repeat_bytes(changes, compresses, reissues, segments) -
           segments * ((double)changes->index_bytes + REQUEST_BYTES) -
           old_versions * (double)changes->largest_bytes;
}

/* An index leaves out empty partitions. They are as many as make the manifests fill the rest. */
static double count_partitions(const struct erik_changes *changes)
{
    enum { ROUNDS = 20 };
    const double listed = (double)changes->listed;
    const double manifests = fmax((double)changes->manifests, listed);
    double partitions = listed;
    for (int i = 0; i < ROUNDS; i++)
        partitions = listed / -expm1(-manifests / partitions);
    return partitions;
}

/*
 * Manifests fall into partitions at random, so the share of partitions that have changed tells how
 * many were reissued. Once all have changed, it no longer does.
 */
static double count_reissues(const struct erik_changes *changes)
{
    if (changes->changed >= changes->listed)
        return INFINITY;
    const double partitions = count_partitions(changes);
    return -partitions * log1p(-(double)changes->changed / partitions);
}

bool erik_segments_may_pay(const struct erik_changes *changes, enum compression compression)
{
    const double reissues = count_reissues(changes);
    /* A dictionary shrinks what is fetched by hash far more than a buffer could. */
    if (changes->changed == 0 || isinf(reissues) || compression == COMPRESSION_DICTIONARY)
        return false;
    /* At best all changes came in one segment. That is taken to be as likely as no saving at all.
     */
    return saved_bytes(changes, compression, reissues, 1, 1) / 2 >
           REQUEST_BYTES + SEGMENT_ENTRY_BYTES * ERIK_DRAFT_SEGMENTS;
}

size_t erik_choose_segments(const struct erik_changes *changes, enum compression compression,
                            const struct erik_message *segment_index,
                            const struct erik_memory *memory)
{
    const struct erik_entry *segments = segment_index->entries.items;
    const size_t count = segment_index->entries.count;
    size_t first = erik_first_segment(segment_index, memory);
    const bool holds_all = first > 0 && digest_equal(&segments[first - 1].hash, &memory->index);
    /* Segments that do not reach back to the last sync can save little, and may still waste much.
     */
    if (!holds_all && segments[first].time_s > changes->since_s)
        return count;
    /* The rest of a segment that was open at the last sync is cheaper by hash than all of it. */
    first += !holds_all;
    if (first == count)
        return count;
    const double share = holds_all ? 1
                                   : (double)MAX_OF(changes->until_s - segments[first].time_s, 0) /
                                         (double)MAX_OF(changes->until_s - changes->since_s, 1);
    const double saved =
        saved_bytes(changes, compression, count_reissues(changes), (double)(count - first), share);
    return saved > 0 ? first : count;
}
