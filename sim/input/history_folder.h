/* A folder of RRDP snapshots and deltas, as the successive states of one repository. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

/* The paths of states, each a whole repository or a delta to the one before. */
struct state_paths {
    ARRAY_MEMBERS(const char *);
    uint64_t early_deltas; /* left out, because no snapshot comes before them */
};

/*
 * Appends the files of such a folder in the order of their serials, whatever they are called and
 * however deep they lie. Any other path is appended as it is. The arena takes the text.
 */
bool history_folder_expand(const char *path, struct state_paths *states, struct arena *arena,
                           struct error *err);
