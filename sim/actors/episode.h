/* The polls that a fault calls for, and what it wasted in them. */
#pragma once

#include "sim/actors/cycle.h"

enum episode_kind {
    EPISODE_OF_MANY, /* one poll of a timeline, whose other polls make up for it */
    /* A scenario's only poll, with any that the fault needs before it, and a sound one after. */
    EPISODE_ALONE,
};

/* As cycle_run, which is all that it is without a fault. */
bool episode_run(const struct cycle_setup *setup, enum episode_kind kind, struct caches *caches,
                 struct cycle *cycle, struct error *err);
