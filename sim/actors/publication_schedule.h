/*
 * Plays a history on the engine. Publishers show clients what CAs have done, each protocol at its
 * own interval; a relay follows after its lag; and sessions are reset. It ends with the timeline.
 */
#pragma once

#include "sim/actors/relay.h"
#include "sim/config/timeline_settings.h"

/* All that this points to is borrowed. */
struct schedule_setup {
    struct engine *engine; /* whose time 0 is the baseline's */
    struct publishers *publishers;
    struct relay *relay; /* may be NULL */
    const struct publisher_profile *profile;
    const struct timeline_settings *timeline;
    const struct step *last_step;
};

struct publication_schedule;

/* NULL on failure. */
struct publication_schedule *publication_schedule_new(const struct schedule_setup *setup,
                                                      struct error *err);
/* NULL is allowed. */
void publication_schedule_free(struct publication_schedule *schedule);

/* The most that the servers have held. */
struct server_storage publication_schedule_storage(const struct publication_schedule *schedule);
