/*
 * Estimates what `dcz`, or a patch, makes of a file against the version that a client holds. That
 * follows what is new in the file, and hardly its size. Revisions fall into classes by both; some
 * of each class are really made and compressed, and the others get the mean ratio of those.
 */
#pragma once

#include "protocols/estimate/sampler.h"

struct revision {
    struct file_change change; /* `before` is the dictionary */
    unsigned type;             /* as in struct body_part */
    uint64_t random_bytes;     /* which are new, and never shrink */
    uint64_t fresh_bytes;      /* roughly, what else is new */
    bool is_shuffled;          /* what is not new stands in a new order */
    /* Appends a patch of some other form than `dcz`; usually NULL. A sampler has only one form. */
    void (*write)(struct buf *out, struct span base, struct span content);
};

/* For two products. */
bool revision_of(struct file_change change, struct revision *revision, struct error *err);
/* With the header of `dcz`. Of `body` it takes only the sampler, the group and the wrapping. */
bool revision_estimate(const struct body *body, const struct revision *revision, double *sent_bytes,
                       struct error *err);
/* What `dcz` really makes of these bytes. */
double size_against(struct span dictionary, struct span plain);
