/* One sync over real sockets, in a sandbox, verified as a simulated one is. */
#pragma once

#include "netem/testbed/testbed.h"
#include "sim/sync/in_process.h"

struct emulation {
    const struct store_set *before;
    /* By module, for rsync: how much a daemon sends before a fault breaks its connection. */
    const uint64_t *sound_bytes;
    struct origin *origin;
    struct testbed testbed; /* but for its folder */
};

struct emulated {
    struct sync_result poll;
    struct measurement measurement;
    int64_t shortest_ns;
    int64_t longest_ns;
};

/*
 * Runs it `repeats` times, each with another seed for the link. Gives the run of median time, or
 * the first that failed other than by a fault. It changes none of its arguments. The process must
 * have no other thread.
 */
bool emulate(struct emulation *emulation, uint64_t repeats, struct emulated *result,
             struct error *err);

/* Adds the time and counts of a run that follows those in `total`, which starts as `{0}`. */
void emulated_add(struct emulated *total, const struct emulated *next);

/* Checks that a link can be shaped here. If not, the message says what to enable. */
bool emulate_check_shaper(enum shaper_kind kind, struct error *err);
