/* The rules that hold between the axes of one cell of `run`. */
#pragma once

#include "sim/config/matrix.h"

/* The message names the option at fault. */
bool cell_check(const struct cell *cell, struct error *err);
/* Its part for a timeline's events, which needs no clients or protocol. */
bool cell_check_events(const struct cell *cell, struct error *err);
