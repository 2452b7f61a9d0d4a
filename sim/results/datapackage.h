/* A Frictionless Data Package that gives the types, units and keys of a results folder's tables. */
#pragma once

#include "sim/results/results.h"

/* Appends it as JSON. */
void datapackage_add(struct buf *out, const struct results *results);
