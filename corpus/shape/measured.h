/* The shapes that are fitted to the public RPKI. docs/shapes.md gives the data, and the fit. */
#pragma once

#include "corpus/shape/generate.h"

#define MEASURED_LEAST_SCALE 0.001
#define MEASURED_MOST_SCALE 100.0

/* These append to `outlines`, at a scale within those limits. */
void measured_outline_ripe(double scale, struct ca_outlines *outlines);
void measured_outline_global(double scale, struct ca_outlines *outlines);

/* The real host that one of theirs models; NULL for any other name. */
const char *measured_stands_for(const char *host);
