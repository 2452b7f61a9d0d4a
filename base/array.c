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
