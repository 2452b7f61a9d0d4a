/* Sorts by texts that share long starts and lie all over memory, as URIs do. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * In the order of strcmp, and stable. It reads each text a few times, where qsort would at every
 * comparison.
 */
void text_sort(void *items, size_t count, size_t item_size,
               const char *(*text_of)(const void *item));
