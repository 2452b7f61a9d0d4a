/* A folder of RRDP snapshots and deltas, as the successive states of one repository. */
#pragma once

#include "sim/input/input.h"

/*
 * Appends the files of such a folder in the order of their serials, whatever they are called and
 * however deep they lie. A delta may also stand alone. For any other path it appends nothing.
 */
bool history_folder_list(const char *path, struct input_plan *plan, struct error *err);
