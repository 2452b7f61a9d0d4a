/* How much of an old file rsync would find in its successor, from the facts of both. */
#pragma once

#include "corpus/ca/product.h"

struct rsync_match {
    uint64_t blocks;
    uint64_t runs; /* of blocks, between which literals stand */
};

/* Only lists, and long URIs, outlast a reissue for as much as a block. */
struct rsync_match rsync_match_estimate(struct file_change change, uint32_t block_bytes);
