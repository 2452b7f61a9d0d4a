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

/*
 * Before a local variable's type, these free it wherever its scope ends, so that a function can
 * return early. It must be initialised where it is declared: `SCOPED(buf_free) struct buf b = {0}`.
 * SCOPED_MEMORY is for a pointer from the functions above, or an array of base/array.h.
 */
#define SCOPED(free_function) __attribute__((cleanup(free_function)))
#define SCOPED_MEMORY SCOPED(free_pointee)

static inline void free_pointee(const void *address)
{
    void *memory = NULL;
    __builtin_memcpy(&memory, address, sizeof memory);
    free(memory);
}
