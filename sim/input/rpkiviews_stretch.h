/* The part of an RPKIViews tree that is replayed, and what the archive did not observe of it. */
#pragma once

#include "sim/input/rpkiviews.h"

struct stretch_cut {
    int64_t from_s;
    int64_t until_s;
};

struct stretch_host {
    const char *name; /* as in rsync URIs */
    double lost;      /* deltas that were missed in the time that is not cut out */
    uint64_t replayed;
    /* Of all its deltas in the plan. */
    uint64_t deltas;
    uint64_t bytes;
};

/* It borrows the plan. Times are by the archive's clock. */
struct stretch {
    int64_t start_s;
    int64_t end_s;
    ARRAY(const struct input_part *) parts; /* of the chosen host, also before and after it */
    ARRAY(struct stretch_cut) cuts;         /* in which the archive saw nothing */
    ARRAY(struct stretch_host) hosts;
};

/* A NULL host is all of them, and a length of 0 reaches to the archive's end. */
struct stretch stretch_of(const struct input_plan *plan, const char *host, int64_t start_s,
                          int64_t length_s);
void stretch_free(struct stretch *stretch);

/* How much is cut out before a time. */
int64_t stretch_cut_s(const struct stretch *stretch, int64_t until_s);
/*
 * The likely share of a host's delta bytes that is missing from the time that is replayed, or that
 * of all hosts for NULL. It is 0 if it is too small to matter.
 */
double stretch_lost_share(const struct stretch *stretch, const char *host);
