/* A binary heap that can move or remove any node. It borrows its nodes. `{0}` is an empty one. */
#pragma once

#include <stdint.h>

#include "base/array.h"

/* Embed it in what is to be ordered. The least key comes first, and among equals the least tie. */
struct heap_node {
    int64_t key;
    uint64_t tie;
    size_t place; /* one more than its index; 0 while it is in no heap */
};

struct heap {
    ARRAY_MEMBERS(struct heap_node *);
};

/* Adds a node, or moves one whose key has changed. */
void heap_put(struct heap *heap, struct heap_node *node);
/* Does nothing if the node is in no heap. */
void heap_remove(struct heap *heap, struct heap_node *node);

/* NULL if it is empty. */
static inline struct heap_node *heap_first(const struct heap *heap)
{
    return heap->count > 0 ? heap->items[0] : NULL;
}

/* The struct of which `pointer` is the named member. */
#define OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
