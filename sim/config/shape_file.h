/* Reads a shape file: the hosts of a generated world. */
#pragma once

#include "sim/config/shape_keys.h"

#define SHAPE_GLOBAL "global"

/* What --shape offers: the simple shapes, the built-in files, and names for dated ones. */
const char *shape_choice(size_t index);
/* For a name such as global, the newest built-in shape with a date after it; else the name. */
const char *shape_dated_name(const char *name);

/* `name` is a built-in shape or a path. The shape lies in the arena. NULL on failure. */
const struct shape *shape_file_read(const char *name, struct arena *arena, struct error *err);

/* The entry of the host that is called so. NULL if there is none, or `shape` is NULL. */
const struct host_setup *shape_host_setup(const struct shape *shape, const char *name);
