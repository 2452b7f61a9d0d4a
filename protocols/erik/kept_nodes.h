/* The partitions and branches that a client keeps, as dictionaries for their next versions. */
#pragma once

#include "protocols/erik/walk.h"

/*
 * Fills `nodes` from the walk's memory, as a dictionary's `listed`; it then borrows from the walk.
 * True if they are all that the held index leads to.
 */
bool erik_recall_nodes(struct erik_walk *walk, struct map *nodes);
/* Appends the nodes under an index, from among those and the ones that the walk has brought. */
void erik_keep_nodes(struct buf *out, const struct erik_walk *walk, const struct map *nodes,
                     struct span index);
