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

static int compare_then_by_place(const void *left, const void *right, void *context)
{
    int (**compare)(const void *, const void *) = context;
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    const int order = (*compare)(a, b);
    return order != 0 ? order : ORDER_OF(a, b);
}

void array_sort_stable(void *items, size_t count, size_t item_size,
                       int (*compare)(const void *, const void *))
{
    size_t in_order = 1;
    for (const char *at = items; in_order < count && compare(at, at + item_size) <= 0;
         at += item_size)
        in_order++;
    if (in_order >= count)
        return;
    SCOPED_MEMORY char *unsorted = xreallocarray(NULL, count, item_size);
    SCOPED_MEMORY const char **places = xreallocarray(NULL, count, sizeof *places);
    memcpy(unsorted, items, count * item_size);
    for (size_t i = 0; i < count; i++)
        places[i] = unsorted + i * item_size;
    qsort_r(places, count, sizeof *places, compare_then_by_place, &compare);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * item_size, places[i], item_size);
}
