/* Names a part of an experiment, and puts the results of all parts together again. */
#pragma once

#include "sim/results/results.h"

/* Reads "I/N". */
bool shard_parse(const char *text, struct shard *shard, struct error *err);
/*
 * Loads every shard of one experiment, in any order, as the results of an unsharded run. Only those
 * of another release may be unfinished.
 */
bool shard_merge(const char *const *folders, size_t count, struct results *merged,
                 struct error *err);
