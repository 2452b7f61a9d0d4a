/* Growable arrays of any type. `{0}` is an empty one; it owns `items`, not what they point to. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

#define ARRAY_MEMBERS(type)                                                                        \
    __typeof__(type) *items;                                                                       \
    size_t count;                                                                                  \
    size_t capacity
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        ARRAY_MEMBERS(type);                                                                       \
    }

#define ARRAY_RESERVE(array, needed)                                                               \
    array_reserve((array)->items != NULL, &(array)->items, &(array)->capacity, needed,             \
                  sizeof *(array)->items)
#define ARRAY_PUSH(array, item)                                                                    \
    (ARRAY_RESERVE(array, (array)->count + 1), (void)((array)->items[(array)->count++] = (item)))

#define ARRAY_SORT(array, compare)                                                                 \
    array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)
#define ARRAY_FREE(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* `items_address` is the address of the pointer to the first item. */
void array_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size);

static inline void array_reserve(bool has_items, void *items_address, size_t *capacity,
                                 size_t needed, size_t item_size)
{
    if (!has_items || needed > *capacity)
        array_grow(items_address, capacity, needed, item_size);
}

/* qsort, for which `items` may be NULL when there are none. */
void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *));
/* The same, but items that compare equal keep their order. */
void array_sort_stable(void *items, size_t count, size_t item_size,
                       int (*compare)(const void *, const void *));
