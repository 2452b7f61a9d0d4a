/*
 * An rpkispool (draft-snijders-rpkispool-format): the objects that validators found in one day,
 * named by their hashes. Its initstate, from which the day starts, is an ordinary tar of caches.
 */
#pragma once

#include "sim/input/input.h"

/* static/xx/yy/HASH, at any depth. */
bool rpkispool_is_object(const char *name);

/*
 * Appends a part for an rpkispool, packed or not, or the parts of a folder of initstates and
 * rpkispools under their published names. For any other path it appends nothing.
 */
bool rpkispool_list(const char *path, struct input_plan *plan, struct error *err);
