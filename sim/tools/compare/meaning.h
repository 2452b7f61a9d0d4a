/* One spelling for each meaning of an axis, so that cells which mean the same are equal. */
#pragma once

#include "sim/record/record.h"

/*
 * Respells the axes that a record keeps as they were typed, such as --set and --event. One that
 * only spells out what holds without it becomes null. New text belongs to `arena`.
 */
void axes_respell(struct value *row, struct arena *arena);
/*
 * Whether two rows mean the same by an axis. Records of the ideal client fill in defaults which
 * those that follow a profile leave null.
 */
bool axis_means_same(const struct value *a, const struct value *b, enum field axis);
