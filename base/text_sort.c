#include "base/text_sort.h"

#include <string.h>

#include "base/array.h"

struct keyed_item {
    const char *text;
    size_t index;
};

static int compare_keyed(const void *a, const void *b)
{
    const struct keyed_item *left = a;
    const struct keyed_item *right = b;
    const int order = strcmp(left->text, right->text);
    return order != 0 ? order : ORDER_OF(left->index, right->index);
}

void text_sort(void *items, size_t count, size_t item_size,
               const char *(*text_of)(const void *item))
{
    if (count < 2)
        return;
    char *unsorted = xreallocarray(NULL, count, item_size);
    struct keyed_item *keys = xreallocarray(NULL, count, sizeof *keys);
    memcpy(unsorted, items, count * item_size);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct keyed_item){text_of(unsorted + i * item_size), i};
    qsort(keys, count, sizeof *keys, compare_keyed);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * item_size, unsorted + keys[i].index * item_size, item_size);
    free(keys);
    free(unsorted);
}
