/* The knobs of --vary greedy, and the cells that a set of them makes. */
#pragma once

#include "sim/config/matrix.h"

/* A later value of an option's list, or of a key of --set. */
struct knob {
    const char *name; /* as in "reissue=48h" */
    enum option_id axis;
    struct value value; /* unless the axis is --set */
};

struct knobs {
    ARRAY_MEMBERS(struct knob);
};

/* Whether a search turns this axis. A list in any other gives each of its values a search. */
bool knob_axis_is_searched(enum option_id id);
/* Appends an axis's name and value, as in "poll=1h". */
void knob_add_name(struct buf *out, enum option_id id, struct value value);
/* Fails if there is none to search, or if one is no change of design. Names lie in `arena`. */
bool knobs_find(const struct settings *settings, struct arena *arena, struct knobs *knobs,
                struct error *err);
/* Adds a knob for each key that takes it back to the baseline's value. */
void knobs_add_undoing(struct knobs *knobs, struct arena *arena);
bool knob_undoes(const struct knob *knob);
bool knobs_share_key(const struct knob *a, const struct knob *b);
/* `knobs` and then `knob`, which replaces any other value of its key. The caller frees them. */
struct knobs knobs_with(const struct knobs *knobs, struct knob knob);
/* A baseline's cell with these knobs turned. New text lies in `arena`. */
struct cell knobs_apply(const struct knobs *knobs, const struct cell *baseline,
                        struct arena *arena);
/* Whether a knob can act in a cell that has it. If not, `why` says why. */
bool knob_acts(const struct knob *knob, const struct cell *cell, struct error *why);
