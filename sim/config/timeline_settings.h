/* What a timeline works out from its cell's axes. */
#pragma once

#include "sim/config/event.h"
#include "sim/config/matrix.h"

struct timeline_settings {
    const struct cell *cell;
    int64_t duration_s; /* 0: as long as a real history needs */
    struct events events;
};

/* Outside a timeline, it gives no events. */
bool cell_timeline(const struct cell *cell, struct timeline_settings *timeline, struct error *err);
/* Gives each event that names a host its index among these. It fails for an unknown name. */
bool timeline_find_hosts(struct timeline_settings *timeline, const struct locations *hosts,
                         struct error *err);
/* A timeline ends with a real history, whose last step this is, if not before. */
bool timeline_settle_duration(struct timeline_settings *timeline, const struct step *last,
                              int64_t warm_up_s, struct error *err);
/* How many classes of one kind of client an emulated timeline polls with. */
uint64_t timeline_emulated_classes(const struct timeline_settings *timeline, int64_t poll_s);
