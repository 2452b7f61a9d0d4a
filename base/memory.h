/*
 * Running out of memory is fatal, here and nowhere else, so no caller checks an allocation. A size
 * that comes from input must therefore be held against its limit before it is allocated.
 */
#pragma once

#include <stdlib.h>

/* Says so on standard error, and ends the process with status 1. */
_Noreturn void memory_exhausted(void);

/* For a library's function that gives NULL only when memory runs out. */
static inline void *allocated(void *memory)
{
    if (memory == NULL)
        memory_exhausted();
    return memory;
}

/* As the C library's, but never NULL, even for no bytes. The caller frees the result. */
void *xmalloc(size_t bytes) __attribute__((malloc, returns_nonnull));
void *xcalloc(size_t count, size_t item_size) __attribute__((malloc, returns_nonnull));
void *xreallocarray(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((malloc, returns_nonnull));
