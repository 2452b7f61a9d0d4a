#include "protocols/erik/walk.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "protocols/common/ledger.h"
#include "protocols/erik/erik.h"

static bool plan(struct erik_walk *walk, enum fetch_kind kind, int64_t start_s, struct error *err)
{
    const struct erik_fetch fetch = {
        .kind = kind, .cause = walk->sync->cause, .segment_start_s = start_s};
    walk->prefetches_pending += kind != FETCH_INDEX;
    return ARRAY_PUSH(&walk->planned, fetch) || fail_memory(err);
}

bool erik_walk_begin(struct erik_walk *walk, struct error *err)
{
    for (size_t i = 0; i < walk->held.manifests.count; i++) {
        const struct erik_manifest *manifest = walk->held.manifests.items[i];
        if (!map_put(&walk->held_by_uri, span_of_text(manifest->file.uri), manifest))
            return fail_memory(err);
    }
    return plan(walk, FETCH_INDEX, 0, err);
}

bool erik_walk_next(struct erik_walk *walk, struct erik_fetch *fetch)
{
    if (walk->next_planned < walk->planned.count) {
        *fetch = walk->planned.items[walk->next_planned++];
        return true;
    }
    if (walk->next_to_fetch == walk->to_fetch.count)
        return false;
    struct erik_want *want = walk->to_fetch.items[walk->next_to_fetch++];
    *fetch = (struct erik_fetch){.kind = FETCH_BY_HASH, .cause = want->cause, .want = want};
    return true;
}

void erik_walk_add_path(struct buf *out, const struct erik_walk *walk,
                        const struct erik_fetch *fetch)
{
    static const char *const paths[] = {[FETCH_INDEX] = ERIK_INDEX_PATH,
                                        [FETCH_SEGMENT_INDEX] = ERIK_SEGMENT_INDEX_PATH,
                                        [FETCH_SNAPSHOT] = ERIK_SNAPSHOT_PATH,
                                        [FETCH_SEGMENT] = ERIK_SEGMENT_PATH,
                                        [FETCH_BY_HASH] = ERIK_HASH_PATH};
    buf_add_text(out, paths[fetch->kind]);
    if (fetch->want != NULL)
        base64url_encode(out, digest_span(&fetch->want->hash));
    else
        buf_add(out, walk->scope);
    if (fetch->kind == FETCH_SEGMENT)
        buf_printf(out, "/%" PRId64, fetch->segment_start_s);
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

bool erik_walk_require(struct erik_walk *walk, const struct file *listed, const struct file *held,
                       struct error *err)
{
    return files_match(held, listed) ||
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
           (!held->is_incomplete || walk->reader->read_manifest(walk, held, SPAN(""), err));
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

bool erik_walk_offer(struct erik_walk *walk, const struct erik_manifest *listed, struct error *err)
{
    struct erik_manifest *held = map_get(&walk->held_by_uri, span_of_text(listed->file.uri));
    if (held != NULL && !manifest_supersedes(&listed->facts, &held->facts)) {
        if (!files_match(&held->file, &listed->file))
            http_sync_tell(walk->sync,
                           "the relay's %s is ignored, as its number is not above that of the one "
                           "in the cache",
                           listed->file.uri);
        held->partition = listed->partition;
        return keep_manifest(walk, held, err);
    }
    if (listed->file.size > OBJECT_MAX_BYTES)
        return fail(err, "%s is larger than the limit of %d MiB for one object", listed->file.uri,
                    OBJECT_MAX_BYTES >> 20);
    struct erik_manifest *offered = arena_copy(&walk->arena, listed, 1, sizeof *listed);
    struct erik_want *want =
        ask_for(walk, &listed->file.hash, OBJECT_MANIFEST, held != NULL ? &held->file : NULL);
    if (offered == NULL || want == NULL)
        return fail_memory(err);
    offered->is_incomplete = true;
    if (want->manifest != NULL || want->purpose == PURPOSE_METADATA)
        return fail(err, "the tree lists one hash twice");
    want->manifest = offered;
    if (want->state == WANT_ABSENT)
        return do_without(walk, offered, err);
    return want->state == WANT_PENDING || keep_manifest(walk, offered, err);
}

bool erik_walk_compare(struct erik_walk *walk, bool is_unchanged, struct error *err)
{
    const struct erik_message *index = &walk->index;
    struct map listed = {0};
    bool is_known[ERIK_MAX_PARTITIONS] = {false};
    const size_t count = is_unchanged ? 0 : index->entries.count;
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
        if (partition_is_known != NULL || is_unchanged)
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
        ok = want->state == WANT_PENDING || walk->reader->read_partition(walk, want, err);
    }
    return ok;
}

bool erik_walk_take_index(struct erik_walk *walk, const struct digest *hash, bool holds_manifests,
                          struct error *err)
{
    if (!walk->prefetches || digest_equal(hash, &walk->held.index))
        return erik_walk_compare(walk, false, err);
    return plan(walk, holds_manifests ? FETCH_SEGMENT_INDEX : FETCH_SNAPSHOT, 0, err);
}

bool erik_walk_take_segment_index(struct erik_walk *walk, const struct erik_message *segments,
                                  struct error *err)
{
    bool ok = true;
    for (size_t i = erik_first_segment(segments, &walk->held); ok && i < segments->entries.count;
         i++)
        ok = plan(walk, FETCH_SEGMENT, segments->entries.items[i].time_s, err);
    return ok;
}

bool erik_walk_take_buffered(struct erik_walk *walk, const struct file *content, bool is_partition,
                             struct erik_want **fresh, struct error *err)
{
    *fresh = NULL;
    if (map_get(&walk->wants, digest_span(&content->hash)) != NULL)
        return true;
    *fresh = add_want(walk, &content->hash, is_partition ? PURPOSE_METADATA : OBJECT_OTHER);
    if (*fresh == NULL)
        return fail_memory(err);
    (*fresh)->state = WANT_HELD;
    (*fresh)->size = content->size;
    return true;
}

bool erik_walk_end_prefetch(struct erik_walk *walk, struct error *err)
{
    return --walk->prefetches_pending > 0 || erik_walk_compare(walk, false, err);
}

bool erik_walk_received(struct erik_walk *walk, struct erik_want *want, uint32_t size,
                        struct span bytes, struct error *err)
{
    want->state = WANT_HELD;
    want->size = size;
    if (want->purpose == PURPOSE_METADATA)
        return walk->reader->read_partition(walk, want, err);
    return want->manifest == NULL ||
           (make_current(walk, want->manifest, err) &&
            walk->reader->read_manifest(walk, want->manifest, bytes, err));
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
    ARRAY_FREE(&walk->index.entries);
    ARRAY_FREE(&walk->planned);
    ARRAY_FREE(&walk->current);
    ARRAY_FREE(&walk->to_fetch);
    ARRAY_FREE(&walk->unfinished_partitions);
    map_free(&walk->held_by_uri);
    map_free(&walk->current_by_uri);
    map_free(&walk->wants);
    arena_free(&walk->arena);
}
