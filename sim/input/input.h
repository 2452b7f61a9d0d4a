/* Tells by its content what a path holds, and streams that into a sink. */
#pragma once

#include "sim/input/sink.h"

/*
 * A path is an RRDP file, a CCR, or a folder or tar. The manifests and ROAs of a folder or tar are
 * one cache, and it may hold any of the other inputs too. Every error names the path.
 */
bool input_read(const struct input_sink *sink, const char *path, struct error *err);
/* An RRDP file or a CCR that is in memory. */
bool input_parse(const struct input_sink *sink, struct span bytes, struct error *err);
