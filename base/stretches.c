#include "base/stretches.h"

enum { CHUNK_BYTES = 64, LEAST_SLOT_BITS = 4, SLOTS_PER_CHUNK = 4 };
#define SPREADER UINT64_C(0x9e3779b97f4a7c15)

/* Where the old text's chunks end, by their hashes; 0 in an empty slot. */
struct chunk_table {
    size_t *ends;
    unsigned slot_bits;
};

void stretches_add(struct stretches *stretches, uint64_t start, uint64_t end)
{
    if (end > start && end - start >= stretches->least_bytes)
        ARRAY_PUSH(stretches, ((struct stretch){start, end}));
}

/* The shift drops each byte from the hash a chunk later. */
static uint64_t roll(uint64_t hash, uint8_t byte)
{
    return (hash << 1) + (byte + 1U) * SPREADER;
}

static size_t *slot_of(const struct chunk_table *table, uint64_t hash)
{
    return &table->ends[hash * SPREADER >> (64 - table->slot_bits)];
}

static struct chunk_table index_chunks(struct span text)
{
    struct chunk_table table = {.slot_bits = LEAST_SLOT_BITS};
    while ((size_t)1 << table.slot_bits < text.len / CHUNK_BYTES * SLOTS_PER_CHUNK)
        table.slot_bits++;
    table.ends = xcalloc((size_t)1 << table.slot_bits, sizeof *table.ends);
    uint64_t hash = 0;
    for (size_t end = 1; end <= text.len; end++) {
        hash = roll(hash, text.data[end - 1]);
        if (end % CHUNK_BYTES == 0)
            *slot_of(&table, hash) = end;
    }
    return table;
}

/* How many bytes the two have in common just before these places, up to `most`. */
static size_t common_before(const uint8_t *a, const uint8_t *b, size_t most)
{
    size_t len = 0;
    while (len < most && *--a == *--b)
        len++;
    return len;
}

void stretches_find(struct stretches *stretches, struct span old, struct span later)
{
    const struct chunk_table table = index_chunks(old);
    uint64_t hash = 0;
    size_t taken = 0; /* of `later`, by the stretches so far */
    for (size_t at = 0; at < later.len;) {
        hash = roll(hash, later.data[at++]);
        size_t end = *slot_of(&table, hash);
        const size_t len = common_before(old.data + end, later.data + at, MIN_OF(end, at - taken));
        if (len < CHUNK_BYTES)
            continue;
        const size_t start = end - len;
        for (; end < old.len && at < later.len && old.data[end] == later.data[at]; end++)
            hash = roll(hash, later.data[at++]);
        stretches_add(stretches, start, end);
        if (end - start >= stretches->least_bytes)
            taken = at;
    }
    free(table.ends);
}
