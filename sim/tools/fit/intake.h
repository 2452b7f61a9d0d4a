/* Turns what the readers find into fit's evidence. */
#pragma once

#include "sim/input/input.h"
#include "sim/tools/fit/evidence.h"

/* These take what input_read and input_parse do. A delta that was read before is passed over. */
bool intake_read(struct evidence *evidence, const struct input_plan *plan, struct error *err);
bool intake_parse(struct evidence *evidence, struct span bytes, struct error *err);
