#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/huge_pages.h"

enum { ALIGNMENT = 8, FIRST_BLOCK_BYTES = 1024, LARGEST_BLOCK_BYTES = 16 << 20 };

struct arena_block {
    struct arena_block *older;
    size_t used;
    size_t capacity;
    _Alignas(ALIGNMENT) uint8_t bytes[];
};

/* `alignment` is a power of two, and at most ALIGNMENT. */
static void *allocate(struct arena *arena, size_t count, size_t item_size, size_t alignment)
{
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
        memory_exhausted();

    struct arena_block *block = arena->newest;
    size_t start = block != NULL ? (block->used + alignment - 1) & ~(alignment - 1) : 0;
    if (block == NULL || start > block->capacity || block->capacity - start < size) {
        const size_t doubled = block == NULL ? FIRST_BLOCK_BYTES : block->capacity * 2;
        const size_t usual = MIN_OF(doubled, (size_t)LARGEST_BLOCK_BYTES);
        const size_t capacity = MAX_OF(size, usual);
        block = xcalloc(1, sizeof *block + capacity);
        huge_pages_advise(block, capacity);
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
        start = 0;
    }
    block->used = start + size;
    return block->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t item_size)
{
    return allocate(arena, count, item_size, ALIGNMENT);
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = arena_alloc(arena, count, item_size);
    if (count > 0)
        memcpy(copy, items, count * item_size);
    return copy;
}

char *arena_text(struct arena *arena, struct span text)
{
    char *copy = allocate(arena, text.len + 1, 1, 1);
    if (text.len > 0)
        memcpy(copy, text.data, text.len);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    const int len = vasprintf(&text, format, args);
    va_end(args);
    if (len < 0)
        memory_exhausted();
    char *copy = arena_text(arena, span_of(text, (size_t)len));
    free(text);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->newest != NULL) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}
