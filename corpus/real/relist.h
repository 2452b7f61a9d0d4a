/* A real manifest with some of its hashes overwritten, so that it keeps its size and encoding. */
#pragma once

#include "corpus/catalogue/corpus.h"

struct relisting {
    const struct digest *listed;
    const struct file *file; /* whose hash takes its place; it must outlive the result */
};

/* In the order of the manifest's entries. */
struct relistings {
    ARRAY_MEMBERS(struct relisting);
};

/* `bytes` are the manifest's, and become the result's. That lies in the arena. */
const struct file *relisted_manifest(struct arena *arena, const struct file *manifest,
                                     struct buf *bytes, const struct relistings *changes);
