/* The RPKIViews archive of RRDP deltas, as one history of many repositories. */
#pragma once

#include "sim/input/rpkiviews_index.h"

/* The `detail` of each part. */
struct rpkiviews_delta {
    const char *host; /* of its repository's rsync URIs */
    uint64_t bytes;
    struct cap listed;
    bool starts_session; /* in place of another */
};

struct rpkiviews_names {
    ARRAY_MEMBERS(const char *);
};

/* What is wanted of a tree, so that the rest need not be read. `{0}` is all. */
struct rpkiviews_choice {
    struct rpkiviews_names hosts;
    /* The earliest and the latest start; 0 leaves it to the tree, or to the state before it. */
    int64_t first_now_s;
    int64_t last_now_s;
    int64_t length_s;
};

/* Whether it is a folder with a delta that is named as the archive's are. */
bool rpkiviews_is_tree(const char *path);
/*
 * Appends a part for each sound delta of these trees, in the order of time, and sets
 * `plan->archive`. Each file that it leaves out is named in a warning.
 */
bool rpkiviews_list(const struct rpkiviews_names *paths, const struct rpkiviews_choice *choice,
                    struct input_plan *plan, struct error *err);
/* The same for files that have been indexed, whose text is in the plan's arena. */
bool rpkiviews_list_index(const struct tree_index *index, const struct rpkiviews_choice *choice,
                          struct input_plan *plan, struct error *err);
/* Whether a part's repository has this host in its notification's URL or in its rsync URIs. */
bool rpkiviews_part_is_on(const struct input_part *part, const char *host);
