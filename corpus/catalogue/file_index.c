#include "corpus/catalogue/file_index.h"

#include "base/huge_pages.h"

/* The capacity need not be a power of two, which could waste half of a large table. */
static size_t home_of(const struct file_index *index, const struct digest *hash)
{
    uint64_t fraction = 0;
    memcpy(&fraction, hash->bytes, sizeof fraction);
    return (size_t)((__uint128_t)fraction * index->capacity >> 64);
}

/* The slot that holds the hash, or the free one where it belongs. */
static const struct file **find_slot(const struct file_index *index, const struct digest *hash)
{
    size_t at = home_of(index, hash);
    while (index->slots[at] != NULL && !digest_equal(&index->slots[at]->hash, hash))
        at = at + 1 < index->capacity ? at + 1 : 0;
    return &index->slots[at];
}

void file_index_reserve(struct file_index *index, size_t more)
{
    if (more > SIZE_MAX / 4 - index->count)
        memory_exhausted();
    /* A probe reads another file, so the table stays under two thirds full. */
    const size_t needed = (index->count + more) / 2 * 3 + 3;
    if (needed <= index->capacity)
        return;
    struct file_index grown = {.capacity = MAX_OF(needed + needed / 4, 2 * index->capacity),
                               .has_aliases = index->has_aliases};
    grown.slots = xcalloc(grown.capacity, sizeof *grown.slots);
    huge_pages_advise(grown.slots, grown.capacity * sizeof *grown.slots);
    for (size_t i = 0; i < index->capacity; i++) {
        __builtin_prefetch(index->slots[MIN_OF(i + 32, index->capacity - 1)]);
        if (index->slots[i] != NULL)
            file_index_put(&grown, index->slots[i]);
    }
    file_index_free(index);
    *index = grown;
}

void file_index_put(struct file_index *index, const struct file *file)
{
    const struct file **slot = find_slot(index, &file->hash);
    index->count += *slot == NULL;
    index->has_aliases |= *slot != NULL && strcmp((*slot)->uri, file->uri) != 0;
    *slot = file;
}

void file_index_prefetch(const struct file_index *index, const struct digest *hash)
{
    if (index->capacity > 0)
        __builtin_prefetch(&index->slots[home_of(index, hash)]);
}

const struct file *file_index_find(const struct file_index *index, const struct digest *hash)
{
    return index->count > 0 ? *find_slot(index, hash) : NULL;
}

void file_index_free(struct file_index *index)
{
    free(index->slots);
    *index = (struct file_index){0};
}
