#include "protocols/erik/memory.h"

#include "corpus/catalogue/uri.h"

void erik_memory_encode(struct buf *out, const struct erik_memory *memory)
{
    http_conditions_encode(out, &memory->conditions);
    der_put(out, DER_OCTETS, digest_span(&memory->index));
    der_put_generalized_time(out, memory->synced_s);
    der_put(out, DER_OCTETS, memory->index_bytes);
    if (memory->node_bytes.len > 0)
        der_put(out, DER_OCTETS, memory->node_bytes);
    for (size_t i = 0; i < memory->manifests.count; i++) {
        const struct erik_manifest *manifest = memory->manifests.items[i];
        der_put(out, DER_URI, span_of_text(manifest->file.uri));
        der_put(out, DER_OCTETS, digest_span(&manifest->file.hash));
        der_put_uint(out, manifest->file.size);
        der_put(out, DER_OCTETS, span_of(manifest->facts.issuer.bytes, KEY_ID_BYTES));
        der_put_big_uint(out, span_of(manifest->facts.number.bytes, MANIFEST_NUMBER_BYTES));
        der_put_generalized_time(out, manifest->facts.this_update_s);
        der_put(out, DER_OCTETS, digest_span(&manifest->path.partition));
        if (!digest_equal(&manifest->path.branch, &(struct digest){0}))
            der_put(out, DER_OCTETS, digest_span(&manifest->path.branch));
        der_put_uint(out, manifest->is_incomplete);
    }
}

struct erik_memory erik_memory_decode(struct span notes, struct arena *arena)
{
    struct erik_memory memory = {.has_synced = true};
    struct error ignored;
    struct der_status status = {0};
    struct der in = {notes, &status};
    http_conditions_decode(&in, &memory.conditions);
    der_take_octets(&in, memory.index.bytes, DIGEST_BYTES);
    memory.synced_s = der_take_time(&in);
    if (der_next_is(&in, DER_OCTETS))
        memory.index_bytes = der_take(&in, DER_OCTETS);
    if (der_next_is(&in, DER_OCTETS))
        memory.node_bytes = der_take(&in, DER_OCTETS);
    while (der_has_more(&in)) {
        const struct span uri = der_take(&in, DER_URI);
        der_require(&in, uri_check_file(uri, &ignored));
        struct erik_manifest *manifest = arena_alloc(arena, 1, sizeof *manifest);
        manifest->file.uri = arena_text(arena, uri);
        ARRAY_PUSH(&memory.manifests, manifest);
        der_take_octets(&in, manifest->file.hash.bytes, DIGEST_BYTES);
        manifest->file.size = (uint32_t)der_take_uint(&in);
        der_take_octets(&in, manifest->facts.issuer.bytes, KEY_ID_BYTES);
        der_take_big_uint(&in, manifest->facts.number.bytes, MANIFEST_NUMBER_BYTES);
        manifest->facts.this_update_s = der_take_time(&in);
        der_take_octets(&in, manifest->path.partition.bytes, DIGEST_BYTES);
        if (der_next_is(&in, DER_OCTETS))
            der_take_octets(&in, manifest->path.branch.bytes, DIGEST_BYTES);
        manifest->is_incomplete = der_take_uint(&in) != 0;
    }
    if (status.malformed) {
        ARRAY_FREE(&memory.manifests);
        return (struct erik_memory){0};
    }
    return memory;
}

size_t erik_first_segment(const struct erik_message *segment_index,
                          const struct erik_memory *memory)
{
    const struct erik_entry *segments = segment_index->entries.items;
    for (size_t i = segment_index->entries.count; i > 0; i--) {
        if (digest_equal(&segments[i - 1].hash, &memory->index))
            return i;
    }
    for (size_t i = segment_index->entries.count; i > 0; i--) {
        if (segments[i - 1].time_s <= memory->synced_s)
            return i - 1;
    }
    return 0;
}
