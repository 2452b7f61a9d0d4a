/* What a relying party's profile changes in the protocols. `{0}` sets no limit. */
#pragma once

#include "base/cap.h"
#include "protocols/common/cause.h"
#include "protocols/common/trace.h"

struct client_rules {
    /* Past these, RRDP takes the snapshot. */
    struct cap deltas;
    struct cap listed_deltas;
    uint64_t ignored_serial_drop;
    bool ignores_changed_deltas; /* it makes no check of RFC 9697 */
    uint64_t most_file_bytes;    /* of RRDP, decompressed */
    bool checks_length;          /* against that, as soon as a response's head gives it */
    uint64_t most_object_bytes;  /* past which an object fails its whole RRDP file */
    /* Why it takes the snapshot this time, whatever the notification lists; usually not at all. */
    enum cause own_snapshot_cause;
    enum compression compression; /* that it accepts, by which Erik judges what a buffer saves */
    uint64_t rsync_filters;
    /* rsync fills an empty folder with what the cache lacks, and so reports every folder. */
    bool compares_dest;
};
