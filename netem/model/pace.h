/*
 * How a sync unfolds when it has its link and its server to itself. The time model makes a pace,
 * and the engine replays it, more slowly wherever others take their share. Times count from its
 * start.
 */
#pragma once

#include <stdint.h>

#include "base/array.h"

/* So many bytes of TCP payload have come down by this time, evenly since the point before. */
struct pace_point {
    int64_t ns;
    double bytes;
};

/* One HTTP exchange, or one batch of rsync's answers. */
struct pace_step {
    int64_t asked_ns;
    int64_t begun_ns; /* its first byte comes */
    int64_t ended_ns;
    uint64_t bytes;
};

/* From the first request for one host to the last response. */
struct pace_scope {
    int64_t start_ns;
    int64_t end_ns;
};

/* `{0}` takes no time. */
struct pace {
    ARRAY(struct pace_point) points; /* after {0, 0}, in rising time; the last is the end */
    ARRAY(struct pace_scope) scopes; /* empty if all of them last from start to end */
    ARRAY(struct pace_step) steps;   /* only if the trace lists its objects */
    /* Of a lossy link's draws, a tenth end at least this much sooner, and a tenth this much later.
     */
    int64_t sooner_ns;
    int64_t later_ns;
};

struct pace_point pace_end(const struct pace *pace);
struct pace_scope pace_of_scope(const struct pace *pace, size_t scope);
/* The first point after this time; the end if there is none. */
struct pace_point pace_next(const struct pace *pace, int64_t ns);
double pace_bytes_at(const struct pace *pace, int64_t ns);
double pace_step_bytes_at(const struct pace_step *step, int64_t ns);
void pace_free(struct pace *pace);

enum { PACE_BINS = 128 };

/* Gathers when a link sends its bytes, in any order, in bins that widen as needed. `{0}` is new. */
struct pace_recorder {
    unsigned bin_shift; /* a bin is 2 to this power nanoseconds wide */
    double bytes[PACE_BINS];
};

void pace_record(struct pace_recorder *recorder, int64_t from_ns, int64_t to_ns, uint64_t bytes);
/*
 * Gives a pace the few points that follow the recording closely. They end at `end`, to whose bytes
 * they are scaled unless those are 0.
 */
void pace_draw(struct pace *pace, const struct pace_recorder *recorder, struct pace_point end);
