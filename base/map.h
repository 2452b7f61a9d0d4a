/*
 * A hash table from bytes to pointers; `{0}` is an empty one. It borrows both keys and values.
 * It cannot be iterated, so that nothing is ever emitted in hash order.
 */
#pragma once

#include "base/span.h"

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, struct span key);
/* Adds or replaces. `value` must not be NULL, and a key is shorter than 4 GiB. */
void map_put(struct map *map, struct span key, const void *value);
void map_free(struct map *map);
