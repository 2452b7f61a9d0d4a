/* Folders of RRDP files that are of different repositories over the same time. */
#pragma once

#include "sim/input/rpkiviews.h"

/*
 * If a plan holds only RRDP sessions, and their deltas all overlap in time, none of them follows
 * another. It then makes their first snapshots one state, and lists their deltas as a tree's. It
 * does the same for a lone delta, which has no state to follow.
 */
bool concurrent_merge(const struct input_choice *choice, struct input_plan *plan,
                      struct error *err);
