/* Finds the options that a user gave, but that cannot act in any cell of the experiment. */
#pragma once

#include "sim/config/matrix.h"

/* Gives the warner a sentence for each, which says why. */
void idle_options_warn(const struct settings *settings, const struct matrix *matrix,
                       struct warner warner);
/* Whether an axis, or for --set its `key`, can act in one cell. If not, `why` says why. */
bool option_acts_in(const struct cell *cell, enum option_id id, struct span key, struct error *why);
