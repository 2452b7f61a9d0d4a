/* The shapes that are fitted to the public RPKI. docs/shapes.md gives the data, and the fit. */
#pragma once

#include "corpus/shape/generate.h"

#define MEASURED_LEAST_SCALE 0.001
#define MEASURED_MOST_SCALE 100.0

/* These append to `plans`, at a scale within those limits. False when memory runs out. */
bool measured_plan_ripe(double scale, struct ca_plans *plans);
bool measured_plan_global(double scale, struct ca_plans *plans);
