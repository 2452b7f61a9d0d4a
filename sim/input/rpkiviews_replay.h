/* Imports a stretch of an RPKIViews tree, with a step for each delta. */
#pragma once

#include "corpus/real/import.h"
#include "sim/input/input.h"

struct replay_choice {
    const char *host; /* or NULL for all */
    int64_t now_s;    /* at which it starts; or 0 */
    int64_t length_s; /* or 0 for all */
    struct input_progress *progress;
};

/* The rsync host that a name of either kind stands for in the plan's archive; else that name. */
const char *replay_rsync_host(const struct input_plan *plan, const char *host);
/*
 * Goes on from `state`, the importer's last step, which is NULL if it has none. That and the deltas
 * before the start become the baseline. Time in which the archive saw nothing is cut out. It gives
 * the last step, or NULL on failure, and appends to `notes` a line for each thing to tell the user.
 * Without a state, the importer also gets the rest of the archive's first day, as later steps.
 */
const struct step *replay_archive(struct importer *importer, const struct step *state,
                                  const struct input_plan *plan, struct replay_choice choice,
                                  struct buf *notes, struct error *err);
