/*
 * What deltas say of the files that they change, where the state before them is not known exactly.
 * Only the first mention on a URI counts, as the history itself shows the rest.
 */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/digest.h"
#include "base/map.h"

struct mention {
    const char *uri;
    uint32_t depth; /* of the delta's step; 0 if the baseline already follows it */
    bool existed;
    struct digest hash; /* that it had, if it existed */
};

/* `{0}` has none. */
struct hearsay {
    ARRAY(struct mention *) in_order;
    struct map by_uri;
    struct arena arena;
};

/* `replaced` is NULL if the delta adds the file. It copies both. */
void hearsay_add(struct hearsay *hearsay, const char *uri, const struct digest *replaced,
                 uint32_t depth);
/* For when the present state becomes the baseline. */
void hearsay_start_over(struct hearsay *hearsay);
void hearsay_free(struct hearsay *hearsay);
