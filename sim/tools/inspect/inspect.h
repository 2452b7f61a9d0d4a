/* Describes an object, an RRDP or Erik file, or a whole cache, as one row of named values. */
#pragma once

#include "sim/tools/inspect/description.h"

/* The caller frees the description's sheet whatever the outcome. Every error names the path. */
bool inspect_path(const char *path, int64_t now_s, struct description *description,
                  struct error *err);
