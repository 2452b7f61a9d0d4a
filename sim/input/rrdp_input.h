/* Streams an RRDP file into a sink: a snapshot is a cache, and a delta says what changed. */
#pragma once

#include "sim/input/sink.h"

/* Both pass over a notification. */
bool rrdp_input_read(const struct input_sink *sink, const char *path, struct error *err);
bool rrdp_input_parse(const struct input_sink *sink, struct span xml, struct error *err);
