/* Each adds what one kind of file holds to a description. Every error names the path. */
#pragma once

#include "sim/input/input.h"
#include "sim/tools/inspect/description.h"

/* An RPKI object, an Erik message, or a buffer of them. */
bool describe_der_file(struct description *description, const char *path, struct error *err);
/* A notification, a snapshot or a delta. */
bool describe_rrdp(struct description *description, const char *path, struct error *err);
/* A CCR, whose hashes it checks. */
bool describe_ccr(struct description *description, const char *path, struct error *err);
/* A plan that has nothing but an archive's deltas. */
void describe_tree(struct description *description, const struct input_plan *plan);
