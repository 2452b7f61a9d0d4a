/* The RPKIViews archive of RRDP deltas, as one history of many repositories. */
#pragma once

#include "sim/input/rpkiviews_index.h"

/* A shorter silence is no more than two of the collector's polls. */
enum { LEAST_SILENCE_S = 5 * 60 };

/* The `detail` of each part. */
struct rpkiviews_delta {
    const char *host; /* of its repository's rsync URIs */
    uint64_t bytes;
    struct cap listed;
    bool starts_session; /* in place of another */
    /* What the logs name before the first delta of its session, and after the last. */
    struct input_gap lead;
    struct input_gap tail;
};

/* A reader, which adds to `plan->trees` a folder with a delta that is named as the archive's are.
 */
bool rpkiviews_note(const char *path, struct input_plan *plan, struct error *err);
/*
 * Appends a part for each sound delta of the plan's trees, in the order of time, and sets
 * `plan->archive`. Each file that it leaves out is named in a warning.
 */
bool rpkiviews_list(const struct input_choice *choice, struct input_plan *plan, struct error *err);
/* The same for files that have been indexed, whose text is in the plan's arena. */
bool rpkiviews_list_index(const struct tree_index *index, const struct input_choice *choice,
                          struct input_plan *plan, struct error *err);
/* Whether a part's repository has this host in its notification's URL or in its rsync URIs. */
bool rpkiviews_part_is_on(const struct input_part *part, const char *host);
