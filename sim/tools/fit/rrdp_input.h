/* Takes evidence from RRDP files: a snapshot is a cache, and a delta says what changed. */
#pragma once

#include "sim/tools/fit/evidence.h"

/* Both pass over a notification, and a delta that they have read before. */
bool rrdp_input_read(struct evidence *evidence, const char *path, struct error *err);
bool rrdp_input_parse(struct evidence *evidence, struct span xml, struct error *err);
