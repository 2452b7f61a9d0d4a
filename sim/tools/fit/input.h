/* Tells by its content what a path holds, and streams that into the evidence. */
#pragma once

#include "sim/tools/fit/evidence.h"

/*
 * A path is an RRDP file, a CCR, or a folder or tar. The manifests and ROAs of a folder or tar are
 * one cache, and it may hold any of the other inputs too. Every error names the path.
 */
bool input_read(struct evidence *evidence, const char *path, struct error *err);
