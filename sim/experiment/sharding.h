/* Decides which cells each shard runs. sim/results/shard.h puts their results together again. */
#pragma once

#include "sim/config/matrix.h"
#include "sim/results/results.h"

struct cell_indexes {
    ARRAY_MEMBERS(size_t);
};

/*
 * Appends the shard's cells, in the matrix's order. Shards get about the same expected cost. Cells
 * that share a history stay together, unless there are more shards than histories; those that share
 * a sync always do. Any shards that are then left empty are the last.
 */
void sharding_select(const struct matrix *matrix, struct shard shard, struct cell_indexes *cells);
