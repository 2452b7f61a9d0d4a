/* Splits an experiment among machines, and puts its results together again. */
#pragma once

#include "sim/config/matrix.h"
#include "sim/results/results.h"

struct cell_indexes {
    ARRAY_MEMBERS(size_t);
};

/* Reads "I/N". */
bool shard_parse(const char *text, struct shard *shard, struct error *err);
/* Appends the shard's cells. Those that share a sync, as on different links, stay together. */
void shard_select(const struct matrix *matrix, struct shard shard, struct cell_indexes *cells);
/*
 * Loads every shard of one experiment, in any order, as the results of an unsharded run. Only those
 * of another release may be unfinished.
 */
bool shard_merge(const char *const *folders, size_t count, struct results *merged,
                 struct error *err);
