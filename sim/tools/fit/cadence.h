/* When requests came, in any order and in little memory, and what that says of who sent them. */
#pragma once

#include <stdint.h>

#include "base/array.h"

struct busy_stretch {
    int64_t first_s;
    int64_t last_s;
};

/* The time that a log covers. `{0}` is none; free it as an array. */
struct logged_time {
    ARRAY_MEMBERS(struct busy_stretch); /* in order; one for each hour, until it is finished */
    size_t latest;                      /* the one that was last added to */
    uint64_t polls;
    double span_s; /* once finished, and without its holes */
    double holes_s;
};

void logged_time_add(struct logged_time *covered, int64_t time_s);
/* Leaves out the silences that chance cannot explain, such as that of a missing file. */
void logged_time_finish(struct logged_time *covered);

/* Whether there is enough of it to tell from the clients that came how many did not. */
static inline bool shows_rate(const struct logged_time *covered)
{
    return covered->polls >= 10 && covered->span_s >= 30;
}

enum { CADENCE_SAMPLE = 64 };

/* One address's polls of one file or module. `{0}` has none. */
struct cadence {
    uint64_t polls;
    int64_t last_s;
    int64_t earliest_s[CADENCE_SAMPLE]; /* in order */
};

void cadence_add(struct cadence *cadence, int64_t time_s);

struct rhythm {
    double instances;  /* that share the address */
    double interval_s; /* of each; 0 if the polls do not show it */
};

/* Only clients that keep to a fixed interval can be told apart. */
struct rhythm cadence_rhythm(const struct cadence *cadence, const struct logged_time *covered,
                             bool has_fixed_interval);
/* The mean number of clients over the log that so many polls at this rhythm stand for. */
double rhythm_clients(struct rhythm rhythm, uint64_t polls, double span_s);
