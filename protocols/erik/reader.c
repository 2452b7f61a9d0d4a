#include "protocols/erik/reader.h"

#include "corpus/catalogue/uri.h"
#include "corpus/design/design.h"
#include "protocols/common/ledger.h"

static bool hold(struct erik_walk *walk, struct erik_want *want, struct span bytes,
                 struct error *err)
{
    if (want->purpose != PURPOSE_METADATA) {
        const struct vault *vault = walk->sync->setup.vault;
        return vault->put(vault->context, want->hash, bytes, err);
    }
    want->node->bytes = span_of(arena_copy(&walk->arena, bytes.data, bytes.len, 1), bytes.len);
    return true;
}

bool erik_read_buffered(struct erik_walk *walk, struct span bytes, bool is_node, struct error *err)
{
    const struct file content = {.hash = digest_of(bytes), .size = (uint32_t)bytes.len};
    struct erik_want *fresh = erik_walk_take_buffered(walk, &content, is_node);
    return fresh == NULL || hold(walk, fresh, bytes, err);
}

bool erik_read_fetched(struct erik_walk *walk, struct erik_want *want, struct span bytes,
                       bool is_hash_checked, struct error *err)
{
    const struct digest hash = is_hash_checked ? *want->hash : digest_of(bytes);
    if (!digest_equal(&hash, want->hash))
        return fail(err, "the content does not have the hash that was asked for");
    if (!hold(walk, want, bytes, err))
        return false;
    return erik_walk_received(walk, want, (uint32_t)bytes.len, bytes, err);
}

static bool read_as_listed(const struct erik_walk *walk, const struct erik_manifest *listed,
                           struct span bytes, struct parsed_manifest *parsed, struct error *err)
{
    if (!design_parse_manifest(bytes, parsed, err))
        return false;
    /* For what a design leaves out of its manifests, the partition's word must do. */
    if (parsed->object.location.len == 0)
        parsed->object.location = span_of_text(listed->file.uri);
    memcpy(&parsed->facts.number, &listed->facts.number, parsed->lost_number_bytes);
    if (!uri_has_host(parsed->object.location, walk->fqdn))
        return fail(err, "its own location is not on %.*s", SPAN_ARGS(walk->fqdn));
    if (bytes.len != listed->file.size ||
        !span_equal(parsed->object.location, span_of_text(listed->file.uri)) ||
        memcmp(&parsed->facts.issuer, &listed->facts.issuer, KEY_ID_BYTES) != 0 ||
        memcmp(&parsed->facts.number, &listed->facts.number, MANIFEST_NUMBER_BYTES) != 0 ||
        parsed->facts.this_update_s != listed->facts.this_update_s)
        return fail(err, "it is not as its partition describes it");
    return true;
}

bool erik_read_entries(struct erik_walk *walk, const struct erik_manifest *manifest,
                       struct span bytes,
                       bool (*visit)(void *context, struct file *listed, struct error *err),
                       void *context, struct error *err)
{
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    SCOPED(buf_free) struct buf uri = {0};
    SCOPED(buf_free) struct buf stored = {0};
    const struct vault *vault = walk->sync->setup.vault;
    if (bytes.len == 0) {
        if (!vault->get(vault->context, &manifest->file.hash, &stored, err))
            return false;
        bytes = buf_span(&stored);
    }
    if (!read_as_listed(walk, manifest, bytes, &parsed, err))
        return fail_in(err, "%s", manifest->file.uri);
    for (size_t i = 0; i < parsed.entries.count; i++) {
        buf_clear(&uri);
        buf_add(&uri, uri_folder(manifest->file.uri));
        buf_add(&uri, parsed.entries.items[i].name);
        struct file listed = {.uri = buf_text(&uri), .hash = parsed.entries.items[i].hash};
        if (!visit(context, &listed, err))
            return false;
    }
    return true;
}

static bool require_file(void *context, struct file *listed, struct error *err)
{
    (void)err;
    struct erik_walk *walk = context;
    erik_walk_require(walk, listed,
                      file_set_find(store_files(walk->sync->setup.store), listed->uri));
    return true;
}

static bool read_manifest(struct erik_walk *walk, const struct erik_manifest *manifest,
                          struct span bytes, struct error *err)
{
    return erik_read_entries(walk, manifest, bytes, require_file, walk, err);
}

static bool offer_entry(struct erik_walk *walk, const struct erik_want *partition,
                        const struct erik_entry *entry, struct error *err)
{
    SCOPED(buf_free) struct buf uri = {0};
    if (!erik_entry_location(entry, walk->fqdn, &uri, err))
        return false;
    const struct erik_manifest listed = {
        .file = {.uri = arena_text(&walk->arena, buf_span(&uri)),
                 .hash = entry->hash,
                 .size = (uint32_t)MIN_OF(entry->size, UINT32_MAX)},
        .facts = {.issuer = entry->issuer, .number = entry->number, .this_update_s = entry->time_s},
        .path = erik_path_through(partition)};
    return erik_walk_offer(walk, &listed, err);
}

static bool read_node(struct erik_walk *walk, const struct erik_want *want, struct error *err)
{
    if (want->size != want->node->listed_size)
        return fail(err, "a partition is not of the size that the index gives");
    const bool is_branch = erik_sniff(want->node->bytes) == ERIK_INDEX;
    SCOPED(erik_message_free) struct erik_message node = {0};
    if (!erik_decode(want->node->bytes, is_branch ? ERIK_INDEX : ERIK_PARTITION, &node, err))
        return false;
    if (is_branch)
        return erik_walk_take_branch(walk, want, &node, err);
    for (size_t i = 0; i < node.entries.count; i++) {
        if (!offer_entry(walk, want, &node.entries.items[i], err))
            return false;
    }
    return true;
}

const struct erik_reader erik_byte_reader = {.read_node = read_node,
                                             .read_manifest = read_manifest};
