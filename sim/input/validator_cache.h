/* Picks a repository's files out of a validator's cache, an rsync mirror, or a tar of either. */
#pragma once

#include "sim/input/input.h"

/* Gives the sink each object once, as a publish, and counts the rest. */
bool validator_cache_read(const struct input_sink *sink, const char *path, enum source_form form,
                          struct omissions *omissions, struct error *err);
