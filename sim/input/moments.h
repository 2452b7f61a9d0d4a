/* Archives that hold different parts of the RPKI at one moment, such as one for each trust anchor.
 */
#pragma once

#include "sim/input/input.h"

/*
 * Call it once all paths are listed. It makes one state of caches or snapshots that stand within 12
 * hours of each other, if none holds the top CA of another's largest tree. Where order matters, it
 * looks only at those that the plan starts with, and puts what it has joined in the order of time.
 */
void moments_join(struct input_plan *plan);
