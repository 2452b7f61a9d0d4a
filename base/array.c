#include "base/array.h"

#include <stdint.h>
#include <string.h>

void array_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size)
{
    const size_t doubled = *capacity <= SIZE_MAX / 2 ? *capacity * 2 : needed;
    const size_t grown = MAX_OF(needed, doubled < 16 ? 16 : doubled);
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    items = xreallocarray(items, grown, item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
}

void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}

/* `spare` has room for half of the items. Halves that are in order already cost one comparison. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the count */
static void merge_sort(char *items, size_t count, size_t item_size,
                       int (*compare)(const void *, const void *), char *spare)
{
    if (count < 2)
        return;
    const size_t left_bytes = count / 2 * item_size;
    const char *right = items + left_bytes;
    const char *end = items + count * item_size;
    merge_sort(items, count / 2, item_size, compare, spare);
    merge_sort(items + left_bytes, count - count / 2, item_size, compare, spare);
    if (compare(right - item_size, right) <= 0)
        return;
    memcpy(spare, items, left_bytes);
    for (const char *left = spare; left < spare + left_bytes; items += item_size) {
        const char **next = right < end && compare(left, right) > 0 ? &right : &left;
        memcpy(items, *next, item_size);
        *next += item_size;
    }
}

void array_sort_stable(void *items, size_t count, size_t item_size,
                       int (*compare)(const void *, const void *))
{
    SCOPED_MEMORY char *spare = xreallocarray(NULL, count / 2, item_size);
    merge_sort(items, count, item_size, compare, spare);
}
