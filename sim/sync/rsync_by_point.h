/*
 * A client that runs rsync for each publication point, and not once for a module. It fetches the
 * same lists and files, and pays for the opening and closing of every further connection.
 */
#pragma once

#include "sim/sync/sync.h"

/*
 * Adds those costs to a sync that has just run, if its protocol and client call for them.
 * `point_count` remembers the module's publication points, and starts as 0.
 */
void split_rsync_by_point(const struct published *published, const struct client_kind *client,
                          uint64_t *point_count, struct sync *sync);
