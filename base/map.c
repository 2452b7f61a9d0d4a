#include "base/map.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/huge_pages.h"
#include "base/memory.h"

struct map_slot {
    const uint8_t *key;
    uint32_t key_len;
    uint32_t hash;
    /* Whether a value may be changed is its owner's business, not the table's. */
    union {
        const void *as_given;
        void *as_returned;
    } value;
};

static uint32_t hash_key(struct span key)
{
    return (uint32_t)XXH3_64bits(key.data, key.len);
}

/* The slot that holds the key, or the free one where it belongs. */
static struct map_slot *find_slot(const struct map *map, struct span key, uint32_t hash)
{
    const size_t mask = map->capacity - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct map_slot *slot = &map->slots[at];
        if (slot->value.as_given == NULL ||
            (slot->hash == hash && slot->key_len == key.len &&
             (slot->key == key.data || span_equal(span_of(slot->key, slot->key_len), key))))
            return slot;
    }
}

static void grow(struct map *map)
{
    struct map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.slots = xreallocarray(NULL, grown.capacity, sizeof *grown.slots);
    huge_pages_advise(grown.slots, grown.capacity * sizeof *grown.slots);
    /* calloc's fresh pages would fault twice: when a probe reads them, and when it writes. */
    explicit_bzero(grown.slots, grown.capacity * sizeof *grown.slots);
    for (size_t i = 0; i < map->capacity; i++) {
        const struct map_slot *slot = &map->slots[i];
        if (slot->value.as_given != NULL)
            *find_slot(&grown, span_of(slot->key, slot->key_len), slot->hash) = *slot;
    }
    free(map->slots);
    *map = grown;
}

void *map_get(const struct map *map, struct span key)
{
    return map->count == 0 ? NULL : find_slot(map, key, hash_key(key))->value.as_returned;
}

void map_put(struct map *map, struct span key, const void *value)
{
    if (key.len > UINT32_MAX)
        memory_exhausted();
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    const uint32_t hash = hash_key(key);
    struct map_slot *slot = find_slot(map, key, hash);
    if (slot->value.as_given == NULL)
        map->count++;
    *slot = (struct map_slot){
        .key = key.data, .key_len = (uint32_t)key.len, .hash = hash, .value = {value}};
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
