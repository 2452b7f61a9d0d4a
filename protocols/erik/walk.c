#include "protocols/erik/walk.h"

#include "corpus/parse.h"
#include "corpus/uri.h"
#include "protocols/common/ledger.h"

bool erik_walk_recall(struct erik_walk *walk, struct error *err)
{
    if (!erik_memory_decode(store_notes(walk->sync->setup.store), &walk->arena, &walk->held, err))
        return false;
    for (size_t i = 0; i < walk->held.manifests.count; i++) {
        const struct erik_manifest *manifest = walk->held.manifests.items[i];
        if (!map_put(&walk->held_by_uri, span_of_text(manifest->file.uri), manifest))
            return fail_memory(err);
    }
    return true;
}

static struct erik_want *add_want(struct erik_walk *walk, const struct digest *hash,
                                  unsigned purpose)
{
    const struct erik_want fresh = {.hash = *hash, .cause = walk->sync->cause, .purpose = purpose};
    struct erik_want *want = arena_copy(&walk->arena, &fresh, 1, sizeof fresh);
    return want != NULL && map_put(&walk->wants, digest_span(&want->hash), want) ? want : NULL;
}

/* Content is fetched once, however many names it has. NULL when memory runs out. */
static struct erik_want *ask_for(struct erik_walk *walk, const struct digest *hash,
                                 unsigned purpose, const struct file *predecessor)
{
    struct erik_want *want = map_get(&walk->wants, digest_span(hash));
    if (want != NULL)
        return want;
    want = add_want(walk, hash, purpose);
    if (want != NULL)
        want->predecessor = predecessor;
    return want != NULL && ARRAY_PUSH(&walk->to_fetch, want) ? want : NULL;
}

static bool hold(struct erik_walk *walk, struct erik_want *want, struct span bytes,
                 struct error *err)
{
    want->state = WANT_HELD;
    want->size = (uint32_t)bytes.len;
    if (want->purpose != PURPOSE_METADATA) {
        const struct vault *vault = walk->sync->setup.vault;
        return vault->put(vault->context, &want->hash, bytes, err);
    }
    want->partition_bytes = span_of(arena_copy(&walk->arena, bytes.data, bytes.len, 1), bytes.len);
    return want->partition_bytes.data != NULL || fail_memory(err);
}

bool erik_walk_prefill(struct erik_walk *walk, struct span bytes, bool is_partition,
                       struct error *err)
{
    const struct digest hash = digest_of(bytes);
    if (map_get(&walk->wants, digest_span(&hash)) != NULL)
        return true;
    struct erik_want *want = add_want(walk, &hash, is_partition ? PURPOSE_METADATA : OBJECT_OTHER);
    return want != NULL ? hold(walk, want, bytes, err) : fail_memory(err);
}

static bool check_manifest(const struct erik_walk *walk, const struct erik_manifest *listed,
                           struct span bytes, const struct parsed_manifest *parsed,
                           struct error *err)
{
    if (!uri_has_host(parsed->object.location, walk->scope))
        return fail(err, "its own location is not on %.*s", SPAN_ARGS(walk->scope));
    return (bytes.len == listed->file.size &&
            span_equal(parsed->object.location, span_of_text(listed->file.uri)) &&
            memcmp(&parsed->facts.issuer, &listed->issuer, KEY_ID_BYTES) == 0 &&
            memcmp(&parsed->facts.number, &listed->number, MANIFEST_NUMBER_BYTES) == 0 &&
            parsed->facts.this_update_s == listed->this_update_s) ||
           fail(err, "it is not as its partition describes it");
}

static bool visit_entries(struct erik_walk *walk, const struct erik_manifest *manifest,
                          struct span bytes,
                          bool (*visit)(void *context, struct file *listed, struct error *err),
                          void *context, struct error *err)
{
    struct parsed_manifest parsed = {0};
    struct buf uri = {0};
    bool ok = (parse_manifest(bytes, &parsed, err) &&
               check_manifest(walk, manifest, bytes, &parsed, err)) ||
              fail_in(err, "%s", manifest->file.uri);
    for (size_t i = 0; ok && i < parsed.entries.count; i++) {
        buf_clear(&uri);
        buf_add(&uri, uri_folder(manifest->file.uri));
        buf_add(&uri, parsed.entries.items[i].name);
        struct file listed = {.uri = buf_text(&uri), .hash = parsed.entries.items[i].hash};
        ok = buf_check(&uri, err) && visit(context, &listed, err);
    }
    buf_free(&uri);
    parsed_manifest_free(&parsed);
    return ok;
}

bool erik_walk_entries(struct erik_walk *walk, struct erik_manifest *manifest,
                       bool (*visit)(void *context, struct file *listed, struct error *err),
                       void *context, struct error *err)
{
    const struct vault *vault = walk->sync->setup.vault;
    struct buf bytes = {0};
    const bool ok = vault->get(vault->context, &manifest->file.hash, &bytes, err) &&
                    visit_entries(walk, manifest, buf_span(&bytes), visit, context, err);
    buf_free(&bytes);
    return ok;
}

static bool ask_for_file(void *context, struct file *listed, struct error *err)
{
    struct erik_walk *walk = context;
    const struct file *held = file_set_find(store_files(walk->sync->setup.store), listed->uri);
    return (held != NULL && digest_equal(&held->hash, &listed->hash)) ||
           ask_for(walk, &listed->hash, object_type_of(listed->uri), held) != NULL ||
           fail_memory(err);
}

static bool make_current(struct erik_walk *walk, struct erik_manifest *manifest, struct error *err)
{
    const struct span uri = span_of_text(manifest->file.uri);
    if (map_get(&walk->current_by_uri, uri) != NULL)
        return fail(err, "the tree lists %s twice", manifest->file.uri);
    return (map_put(&walk->current_by_uri, uri, manifest) &&
            ARRAY_PUSH(&walk->current, manifest)) ||
           fail_memory(err);
}

static bool keep_manifest(struct erik_walk *walk, struct erik_manifest *held, struct error *err)
{
    return make_current(walk, held, err) &&
           (!held->is_incomplete || erik_walk_entries(walk, held, ask_for_file, walk, err));
}

/* The client stays with the version that it has, if any, until the relay can give the new one. */
static bool do_without(struct erik_walk *walk, const struct erik_manifest *offered,
                       struct error *err)
{
    struct erik_manifest *held = map_get(&walk->held_by_uri, span_of_text(offered->file.uri));
    if (!ARRAY_PUSH(&walk->unfinished_partitions, offered->partition))
        return fail_memory(err);
    if (held != NULL)
        held->partition = offered->partition;
    return held == NULL || keep_manifest(walk, held, err);
}

static bool take_offer(struct erik_walk *walk, const struct digest *partition,
                       const struct erik_entry *entry, struct error *err)
{
    struct span uri;
    if (!erik_entry_location(entry, walk->scope, &uri, err))
        return false;
    struct erik_manifest *held = map_get(&walk->held_by_uri, uri);
    if (!erik_is_newer(entry, held)) {
        held->partition = *partition;
        return keep_manifest(walk, held, err);
    }
    if (entry->size > OBJECT_MAX_BYTES)
        return fail(err, "%.*s is larger than the limit of %d MiB for one object", SPAN_ARGS(uri),
                    OBJECT_MAX_BYTES >> 20);
    const struct erik_manifest described = {
        .file = {.uri = arena_text(&walk->arena, uri),
                 .hash = entry->hash,
                 .size = (uint32_t)entry->size,
                 .mtime_s = 0},
        .issuer = entry->issuer,
        .number = entry->number,
        .this_update_s = entry->time_s,
        .partition = *partition,
        .is_incomplete = true,
    };
    struct erik_manifest *offered = arena_copy(&walk->arena, &described, 1, sizeof described);
    struct erik_want *want =
        ask_for(walk, &entry->hash, OBJECT_MANIFEST, held != NULL ? &held->file : NULL);
    if (described.file.uri == NULL || offered == NULL || want == NULL)
        return fail_memory(err);
    if (want->manifest != NULL || want->purpose == PURPOSE_METADATA)
        return fail(err, "the tree lists one hash twice");
    want->manifest = offered;
    if (want->state == WANT_ABSENT)
        return do_without(walk, offered, err);
    return want->state == WANT_PENDING || keep_manifest(walk, offered, err);
}

static bool read_partition(struct erik_walk *walk, const struct erik_want *want, struct error *err)
{
    struct erik_message partition = {0};
    bool ok = (want->size == want->listed_size ||
               fail(err, "a partition is not of the size that the index gives")) &&
              erik_decode(want->partition_bytes, ERIK_PARTITION, &partition, err);
    for (size_t i = 0; ok && i < partition.entries.count; i++)
        ok = take_offer(walk, &want->hash, &partition.entries.items[i], err);
    ARRAY_FREE(&partition.entries);
    return ok;
}

bool erik_walk_start(struct erik_walk *walk, const struct erik_message *index, struct error *err)
{
    struct map listed = {0};
    bool is_known[ERIK_MAX_PARTITIONS] = {false};
    const size_t count = index != NULL ? index->entries.count : 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct span hash = digest_span(&index->entries.items[i].hash);
        ok = map_get(&listed, hash) == NULL
                 ? map_put(&listed, hash, &is_known[i]) || fail_memory(err)
                 : fail(err, "the index lists a partition twice");
    }
    for (size_t i = 0; ok && i < walk->held.manifests.count; i++) {
        struct erik_manifest *held = walk->held.manifests.items[i];
        bool *partition_is_known = map_get(&listed, digest_span(&held->partition));
        if (partition_is_known != NULL)
            *partition_is_known = true;
        if (partition_is_known != NULL || index == NULL)
            ok = keep_manifest(walk, held, err);
    }
    map_free(&listed);
    for (size_t i = 0; ok && i < count; i++) {
        if (is_known[i])
            continue;
        struct erik_want *want =
            ask_for(walk, &index->entries.items[i].hash, PURPOSE_METADATA, NULL);
        if (want == NULL)
            return fail_memory(err);
        if (want->purpose != PURPOSE_METADATA)
            return fail(err, "the index lists an object that is not a partition");
        want->listed_size = index->entries.items[i].size;
        ok = want->state == WANT_PENDING || read_partition(walk, want, err);
    }
    return ok;
}

struct erik_want *erik_walk_next(struct erik_walk *walk)
{
    return walk->next_to_fetch < walk->to_fetch.count ? walk->to_fetch.items[walk->next_to_fetch++]
                                                      : NULL;
}

bool erik_walk_received(struct erik_walk *walk, struct erik_want *want, struct span bytes,
                        struct error *err)
{
    const struct digest hash = digest_of(bytes);
    if (!digest_equal(&hash, &want->hash))
        return fail(err, "the content does not have the hash that was asked for");
    if (!hold(walk, want, bytes, err))
        return false;
    if (want->purpose == PURPOSE_METADATA)
        return read_partition(walk, want, err);
    return want->manifest == NULL ||
           (make_current(walk, want->manifest, err) &&
            visit_entries(walk, want->manifest, bytes, ask_for_file, walk, err));
}

bool erik_walk_not_found(struct erik_walk *walk, struct erik_want *want, struct error *err)
{
    want->state = WANT_ABSENT;
    /* Without a partition, the client cannot tell which of its manifests to keep. */
    if (want->purpose == PURPOSE_METADATA)
        return fail(err, "the relay lacks a partition that its index lists");
    return want->manifest == NULL || do_without(walk, want->manifest, err);
}

void erik_walk_free(struct erik_walk *walk)
{
    ARRAY_FREE(&walk->held.manifests);
    ARRAY_FREE(&walk->current);
    ARRAY_FREE(&walk->to_fetch);
    ARRAY_FREE(&walk->unfinished_partitions);
    map_free(&walk->held_by_uri);
    map_free(&walk->current_by_uri);
    map_free(&walk->wants);
    arena_free(&walk->arena);
}
