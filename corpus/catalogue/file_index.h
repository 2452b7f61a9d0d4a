/*
 * Files by their hash; `{0}` is an empty index. It borrows the files. A slot is one pointer, a
 * third of a general map's, since a file holds its own key.
 */
#pragma once

#include "corpus/catalogue/file_set.h"

struct file_index {
    const struct file **slots;
    size_t count;
    size_t capacity;
    bool has_aliases; /* one hash has been put under two URIs */
};

/* Makes room for `more` files. */
void file_index_reserve(struct file_index *index, size_t more);
/* Room must have been reserved. It replaces any file that has the same hash. */
void file_index_put(struct file_index *index, const struct file *file);
/* Starts to load what a put or a find of this hash will soon need. */
void file_index_prefetch(const struct file_index *index, const struct digest *hash);
/* NULL if there is none. */
const struct file *file_index_find(const struct file_index *index, const struct digest *hash);
void file_index_free(struct file_index *index);
