/* Picks one sound file for each serial of an RPKIViews session, and works out when it came. */
#pragma once

#include "sim/input/rpkiviews_file.h"

struct dated_delta {
    const struct tree_file *file;
    int64_t time_s;
    struct cap listed; /* as in struct archived_delta */
};

struct dated_deltas {
    ARRAY_MEMBERS(struct dated_delta);
};

struct tree_dating {
    int64_t zone_s; /* how far the logs' clock is ahead of the objects' */
    /* Deltas that the logs put outside this span are not read. */
    int64_t from_s;
    int64_t until_s;
    struct input_plan *plan; /* takes the warnings */
    struct input_progress *progress;
};

/* A whole number of half hours, if most of the deltas that it tries agree on one; else 0. */
int64_t tree_log_zone_s(const struct tree_index *index);
/*
 * Replaces `out`, in the order of serials and with times that never fall. A delta that the log
 * names has that time. Any other has its newest object's, within what its neighbours allow.
 */
void tree_session_date(const struct tree_session *session, const struct tree_dating *dating,
                       struct dated_deltas *out);
