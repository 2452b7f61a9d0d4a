#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void memory_exhausted(void)
{
    (void)fputs("rpkisim: out of memory\n", stderr);
    /* Other threads may still be using what exit's handlers would free. */
    _exit(EXIT_FAILURE);
}

void *xmalloc(size_t bytes)
{
    return allocated(malloc(bytes > 0 ? bytes : 1));
}

void *xcalloc(size_t count, size_t item_size)
{
    return allocated(calloc(count > 0 ? count : 1, item_size));
}

void *xreallocarray(void *items, size_t count, size_t item_size)
{
    return allocated(reallocarray(items, count > 0 ? count : 1, item_size));
}

char *xstrdup(const char *text)
{
    return allocated(strdup(text));
}
