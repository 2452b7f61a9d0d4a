#include "protocols/erik/walk.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "protocols/common/ledger.h"
#include "protocols/erik/erik.h"

static void plan(struct erik_walk *walk, enum fetch_kind kind, int64_t start_s)
{
    const struct erik_fetch fetch = {
        .kind = kind, .prerequisite = walk->sync->prerequisite, .segment_start_s = start_s};
    walk->prefetches_pending += kind != FETCH_INDEX;
    ARRAY_PUSH(&walk->planned, fetch);
}

void erik_walk_begin(struct erik_walk *walk)
{
    for (size_t i = 0; i < walk->held.manifests.count; i++) {
        const struct erik_manifest *manifest = walk->held.manifests.items[i];
        map_put(&walk->held_by_uri, span_of_text(manifest->file.uri), manifest);
    }
    plan(walk, FETCH_INDEX, 0);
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
    *fetch = (struct erik_fetch){
        .kind = FETCH_BY_HASH, .prerequisite = want->prerequisite, .want = want};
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
        base64url_encode(out, digest_span(fetch->want->hash));
    else
        buf_add(out, walk->fqdn);
    if (fetch->kind == FETCH_SEGMENT)
        buf_printf(out, "/%" PRId64, fetch->segment_start_s);
}

/* It borrows the hash. */
static struct erik_want *new_want(struct erik_walk *walk, const struct digest *hash,
                                  unsigned purpose)
{
    struct erik_want fresh = {
        .hash = hash, .prerequisite = walk->sync->prerequisite, .purpose = (uint8_t)purpose};
    if (purpose == PURPOSE_METADATA)
        fresh.node = arena_alloc(&walk->arena, 1, sizeof *fresh.node);
    return arena_copy(&walk->arena, &fresh, 1, sizeof fresh);
}

/* One that can be found by its hash, which it copies. */
static struct erik_want *remember_want(struct erik_walk *walk, const struct digest *hash,
                                       unsigned purpose)
{
    struct erik_want *want =
        new_want(walk, arena_copy(&walk->arena, hash, 1, sizeof *hash), purpose);
    map_put(&walk->wants, digest_span(want->hash), want);
    return want;
}

/* Content is fetched once, however many names it has. */
static struct erik_want *ask_for(struct erik_walk *walk, const struct digest *hash,
                                 unsigned purpose, const struct file *predecessor)
{
    struct erik_want *want = map_get(&walk->wants, digest_span(hash));
    if (want != NULL)
        return want;
    if (!walk->lists_content_once || purpose == PURPOSE_METADATA || purpose == OBJECT_MANIFEST)
        want = remember_want(walk, hash, purpose);
    else
        want = new_want(walk, hash, purpose);
    want->predecessor = predecessor;
    ARRAY_PUSH(&walk->to_fetch, want);
    return want;
}

void erik_walk_require(struct erik_walk *walk, const struct file *listed, const struct file *held)
{
    if (!files_match(held, listed))
        ask_for(walk, &listed->hash, object_type_of(listed->uri), held);
}

static bool make_current(struct erik_walk *walk, struct erik_manifest *manifest, struct error *err)
{
    map_put(&walk->current_by_uri, span_of_text(manifest->file.uri), manifest);
    if (walk->current_by_uri.count == walk->current.count)
        return fail(err, "the tree lists %s twice", manifest->file.uri);
    ARRAY_PUSH(&walk->current, manifest);
    return true;
}

static bool keep_manifest(struct erik_walk *walk, struct erik_manifest *held, struct error *err)
{
    if (!make_current(walk, held, err))
        return false;
    return !held->is_incomplete || walk->reader->read_manifest(walk, held, SPAN(""), err);
}

/* The client stays with the version that it has, if any, until the relay can give the new one. */
static bool do_without(struct erik_walk *walk, const struct erik_manifest *offered,
                       struct error *err)
{
    struct erik_manifest *held = map_get(&walk->held_by_uri, span_of_text(offered->file.uri));
    ARRAY_PUSH(&walk->unfinished_paths, offered->path);
    if (held == NULL)
        return true;
    held->path = offered->path;
    return keep_manifest(walk, held, err);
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
        held->path = listed->path;
        return keep_manifest(walk, held, err);
    }
    if (listed->file.size > OBJECT_MAX_BYTES)
        return fail(err, "%s is larger than the limit of %d MiB for one object", listed->file.uri,
                    OBJECT_MAX_BYTES >> 20);
    struct erik_manifest *offered = arena_copy(&walk->arena, listed, 1, sizeof *listed);
    struct erik_want *want =
        ask_for(walk, &listed->file.hash, OBJECT_MANIFEST, held != NULL ? &held->file : NULL);
    offered->is_incomplete = true;
    if (want->purpose == PURPOSE_METADATA || want->manifest != NULL)
        return fail(err, "the tree lists one hash twice");
    want->manifest = offered;
    if (want->state == WANT_ABSENT)
        return do_without(walk, offered, err);
    return want->state == WANT_PENDING || keep_manifest(walk, offered, err);
}

struct erik_path erik_path_through(const struct erik_want *partition)
{
    struct erik_path path = {.partition = *partition->hash};
    if (partition->node->branch != NULL)
        path.branch = *partition->node->branch->hash;
    return path;
}

/* `branch` lists the node, or is NULL if the index does. */
static bool require_node(struct erik_walk *walk, const struct erik_entry *entry,
                         const struct erik_want *branch, struct error *err)
{
    struct erik_want *want = ask_for(walk, &entry->hash, PURPOSE_METADATA, NULL);
    if (want->purpose != PURPOSE_METADATA)
        return fail(err, "the index lists an object that is not a partition");
    if (want->node->is_listed)
        return fail(err, "the tree lists a partition twice");
    want->node->is_listed = true;
    want->node->listed_size = entry->size;
    want->node->branch = branch;
    return want->state == WANT_PENDING || walk->reader->read_node(walk, want, err);
}

/* Which of the index's nodes the client holds. `by_hash` leads to a node's place in `is_held`. */
struct held_nodes {
    struct map by_hash;
    bool *is_held;
};

static bool *node_above(const struct held_nodes *nodes, const struct erik_manifest *manifest)
{
    bool *node = map_get(&nodes->by_hash, digest_span(&manifest->path.partition));
    return node != NULL ? node : map_get(&nodes->by_hash, digest_span(&manifest->path.branch));
}

/* Of the index's first `count` entries. `nodes` starts as `{0}`, and is freed whatever the outcome.
 */
static bool find_held_nodes(const struct erik_walk *walk, size_t count, struct held_nodes *nodes,
                            struct error *err)
{
    nodes->is_held = xcalloc(count, sizeof *nodes->is_held);
    for (size_t i = 0; i < count; i++) {
        const struct span hash = digest_span(&walk->index.entries.items[i].hash);
        if (map_get(&nodes->by_hash, hash) != NULL)
            return fail(err, "the index lists a partition twice");
        map_put(&nodes->by_hash, hash, &nodes->is_held[i]);
    }
    for (size_t i = 0; i < walk->held.manifests.count; i++) {
        bool *is_held = node_above(nodes, walk->held.manifests.items[i]);
        if (is_held != NULL)
            *is_held = true;
    }
    return true;
}

static void held_nodes_free(struct held_nodes *nodes)
{
    map_free(&nodes->by_hash);
    free(nodes->is_held);
}

static int compare_partitions(const void *a, const void *b)
{
    return digest_compare(&((const struct erik_held_entry *)a)->partition,
                          &((const struct erik_held_entry *)b)->partition);
}

bool erik_walk_compare(struct erik_walk *walk, bool is_unchanged, struct error *err)
{
    const size_t count = is_unchanged ? 0 : walk->index.entries.count;
    SCOPED(held_nodes_free) struct held_nodes nodes = {0};
    if (!find_held_nodes(walk, count, &nodes, err))
        return false;
    for (size_t i = 0; i < walk->held.manifests.count; i++) {
        struct erik_manifest *held = walk->held.manifests.items[i];
        if (!is_unchanged && node_above(&nodes, held) == NULL)
            ARRAY_PUSH(&walk->displaced, ((struct erik_held_entry){held->path.partition, held}));
        else if (!keep_manifest(walk, held, err))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!nodes.is_held[i] && !require_node(walk, &walk->index.entries.items[i], NULL, err))
            return false;
    }
    return true;
}

/* Keeps the held manifests of a partition that a new branch lists, or else asks for it. */
static bool take_partition_entry(struct erik_walk *walk, const struct erik_want *branch,
                                 const struct erik_entry *entry, struct error *err)
{
    const struct erik_held_entry wanted = {.partition = entry->hash};
    const struct erik_held_entry *first = walk->displaced.items;
    const struct erik_held_entry *held =
        walk->displaced.count > 0
            ? bsearch(&wanted, first, walk->displaced.count, sizeof wanted, compare_partitions)
            : NULL;
    if (held == NULL)
        return require_node(walk, entry, branch, err);
    while (held > first && compare_partitions(held - 1, &wanted) == 0)
        held--;
    for (; held < first + walk->displaced.count && compare_partitions(held, &wanted) == 0; held++) {
        held->manifest->path.branch = *branch->hash;
        if (!keep_manifest(walk, held->manifest, err))
            return false;
    }
    return true;
}

bool erik_walk_take_branch(struct erik_walk *walk, const struct erik_want *branch,
                           const struct erik_message *message, struct error *err)
{
    if (branch->node->branch != NULL)
        return fail(err, "the tree is more than two levels deep");
    if (!walk->has_branches)
        ARRAY_SORT(&walk->displaced, compare_partitions);
    walk->has_branches = true;
    for (size_t i = 0; i < message->entries.count; i++) {
        if (!take_partition_entry(walk, branch, &message->entries.items[i], err))
            return false;
    }
    return true;
}

static bool note_changes(struct erik_walk *walk, const struct file *index, size_t listed,
                         struct error *err)
{
    SCOPED(held_nodes_free) struct held_nodes nodes = {0};
    if (!find_held_nodes(walk, walk->index.entries.count, &nodes, err))
        return false;
    struct erik_changes *changes = &walk->changes;
    changes->index_bytes = index->size;
    changes->listed = listed;
    changes->manifests = MAX_OF(changes->manifests, walk->held.manifests.count);
    changes->since_s = walk->held.synced_s;
    changes->until_s = walk->index.time_s;
    for (size_t i = 0; i < walk->held.manifests.count; i++) {
        const struct erik_manifest *held = walk->held.manifests.items[i];
        if (node_above(&nodes, held) == NULL)
            changes->largest_bytes = MAX_OF(changes->largest_bytes, held->file.size);
    }
    for (size_t i = 0; i < walk->index.entries.count; i++) {
        changes->changed += !nodes.is_held[i];
        changes->changed_bytes += nodes.is_held[i] ? 0 : walk->index.entries.items[i].size;
    }
    return true;
}

bool erik_walk_take_index(struct erik_walk *walk, const struct file *index, size_t listed,
                          bool holds_manifests, struct error *err)
{
    bool prefetches =
        walk->strategy != ERIK_BY_HASH && !digest_equal(&index->hash, &walk->held.index);
    if (prefetches && holds_manifests && walk->strategy == ERIK_ADAPTIVE) {
        if (!note_changes(walk, index, listed, err))
            return false;
        prefetches = erik_segments_may_pay(&walk->changes, walk->sync->setup.rules.compression);
    }
    if (!prefetches)
        return erik_walk_compare(walk, false, err);
    plan(walk, holds_manifests ? FETCH_SEGMENT_INDEX : FETCH_SNAPSHOT, 0);
    return true;
}

void erik_walk_take_segment_index(struct erik_walk *walk, const struct erik_message *segments)
{
    const size_t first =
        walk->strategy == ERIK_ADAPTIVE
            ? erik_choose_segments(&walk->changes, walk->sync->setup.rules.compression, segments,
                                   &walk->held)
            : erik_first_segment(segments, &walk->held);
    for (size_t i = first; i < segments->entries.count; i++)
        plan(walk, FETCH_SEGMENT, segments->entries.items[i].time_s);
}

struct erik_want *erik_walk_take_buffered(struct erik_walk *walk, const struct file *content,
                                          bool is_node)
{
    if (map_get(&walk->wants, digest_span(&content->hash)) != NULL)
        return NULL;
    struct erik_want *want =
        remember_want(walk, &content->hash, is_node ? PURPOSE_METADATA : OBJECT_OTHER);
    want->state = WANT_HELD;
    want->size = content->size;
    return want;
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
        return walk->reader->read_node(walk, want, err);
    if (want->manifest == NULL)
        return true;
    if (!make_current(walk, want->manifest, err))
        return false;
    return walk->reader->read_manifest(walk, want->manifest, bytes, err);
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
    ARRAY_FREE(&walk->unfinished_paths);
    ARRAY_FREE(&walk->displaced);
    map_free(&walk->held_by_uri);
    map_free(&walk->current_by_uri);
    map_free(&walk->wants);
    arena_free(&walk->arena);
}
