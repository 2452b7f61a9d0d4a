/*
 * Many small allocations with one lifetime. `{0}` is an empty arena. Memory comes zeroed, never
 * moves, and is all released by arena_free.
 */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/span.h"

struct arena {
    struct arena_block *newest;
};

void *arena_alloc(struct arena *arena, size_t count, size_t item_size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t item_size);
/* A terminated copy of `text`. */
char *arena_text(struct arena *arena, struct span text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(struct arena *arena);
