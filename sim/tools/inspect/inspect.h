/* Describes an object, an RRDP or Erik file, or a whole cache, as one row of named values. */
#pragma once

#include "sim/input/input.h"
#include "sim/tools/inspect/description.h"

/*
 * The plan starts empty, and takes the parts of a folder or tar. The caller frees it and the
 * description's sheet whatever the outcome. Every error names the path.
 */
bool inspect_path(const char *path, int64_t now_s, struct input_plan *plan,
                  struct description *description, struct error *err);
