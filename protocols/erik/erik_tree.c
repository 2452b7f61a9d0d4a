#include "protocols/erik/erik_tree.h"

#include "base/rng.h"
#include "corpus/encode.h"
#include "corpus/oid.h"
#include "corpus/survey.h"

struct stand_in {
    struct object object;
    const struct erik_tree *tree;
    /* A partition's */
    const struct tree_partition *partition;
    uint32_t depth;
    /* An index's: for each partition, the low bits of its depth with the highest set, or 0 */
    const uint16_t *versions;
};

static uint64_t element_bytes(uint64_t content)
{
    return 2 + content + (content > 0x7f) + (content > 0xff) + (content > 0xffff) +
           (content > 0xffffff);
}

static uint64_t integer_bytes(uint64_t value)
{
    uint64_t bytes = 3;
    for (; value > 0x7f; value >>= 8)
        bytes++;
    return bytes;
}

enum {
    HASH_BYTES = 2 + DIGEST_BYTES,
    TIME_BYTES = 17,
    TYPE_BYTES = 13,
    ALGORITHM_BYTES = 13,
    METHOD_BYTES = 10
};

static uint64_t message_bytes(uint64_t scope_bytes, uint64_t entry_bytes)
{
    return element_bytes(TYPE_BYTES +
                         element_bytes(element_bytes(scope_bytes + TIME_BYTES + ALGORITHM_BYTES +
                                                     element_bytes(entry_bytes))));
}

static uint64_t manifest_entry_bytes(const struct file *file)
{
    const uint8_t *number = object_of(file)->manifest->number.bytes;
    size_t zeros = 0;
    while (zeros + 1 < MANIFEST_NUMBER_BYTES && number[zeros] == 0)
        zeros++;
    return element_bytes(
        HASH_BYTES + integer_bytes(file->size) + element_bytes(KEY_ID_BYTES) +
        element_bytes(MANIFEST_NUMBER_BYTES - zeros + (number[zeros] > 0x7f)) + TIME_BYTES +
        element_bytes(element_bytes(METHOD_BYTES + element_bytes(strlen(file->uri)))));
}

static struct digest draw_hash(uint64_t entity, uint64_t version)
{
    struct digest hash;
    struct rng rng = rng_for(0, "stand-in", entity, version);
    rng_fill(&rng, hash.bytes, DIGEST_BYTES);
    return hash;
}

struct digest erik_tree_index_id(uint32_t depth)
{
    return draw_hash(ERIK_MAX_PARTITIONS, depth);
}

static int compare_entries(const void *a, const void *b)
{
    return digest_compare(&((const struct erik_entry *)a)->hash,
                          &((const struct erik_entry *)b)->hash);
}

/* The partition's manifests as they first were, with one of them changed. */
static bool list_manifests(const struct stand_in *self, struct erik_message *message,
                           struct arena *locations)
{
    const struct file_list *pattern = &self->partition->pattern;
    struct buf location = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pattern->count; i++) {
        const struct file *file = pattern->items[i];
        const struct manifest_facts *facts = object_of(file)->manifest;
        const bool is_changed = self->depth % pattern->count == i;
        buf_clear(&location);
        encode_access_description(&location, SPAN(OID_ACCESS_SIGNED_OBJECT),
                                  span_of_text(file->uri));
        const struct erik_entry entry = {
            .hash = is_changed ? draw_hash(rng_entity(digest_span(&file->hash)), self->depth)
                               : file->hash,
            .size = file->size,
            .time_s = is_changed ? message->time_s : facts->this_update_s,
            .issuer = facts->issuer,
            .number = facts->number,
            .locations = {arena_copy(locations, location.data, location.len, 1), location.len}};
        ok = !location.failed && entry.locations.data != NULL &&
             ARRAY_PUSH(&message->entries, entry);
    }
    buf_free(&location);
    return ok;
}

static bool render_stand_in(const struct object *object, struct buf *out, struct error *err)
{
    const struct stand_in *self = (const struct stand_in *)object;
    struct erik_message message = {.kind = self->partition != NULL ? ERIK_PARTITION : ERIK_INDEX,
                                   .scope = span_of_text(self->tree->host->name),
                                   .time_s = object->file.mtime_s};
    struct arena locations = {0};
    bool ok = self->partition == NULL || list_manifests(self, &message, &locations);
    for (size_t i = 0; ok && self->partition == NULL && i < ERIK_MAX_PARTITIONS; i++) {
        const struct erik_entry entry = {.hash = draw_hash(i, self->versions[i]),
                                         .size = self->tree->partitions[i].part.plain_bytes};
        ok = self->versions[i] == 0 || ARRAY_PUSH(&message.entries, entry);
    }
    ARRAY_SORT(&message.entries, compare_entries);
    erik_encode(out, &message);
    ARRAY_FREE(&message.entries);
    arena_free(&locations);
    return ok || fail_memory(err);
}

static bool make_part(struct erik_tree *tree, struct stand_in stand_in, uint64_t bytes,
                      int64_t now_s, struct body_part *part)
{
    stand_in.object = (struct object){.file.mtime_s = now_s, .render = render_stand_in};
    stand_in.tree = tree;
    *part = (struct body_part){
        .change = {.after = arena_copy(&tree->arena, &stand_in, 1, sizeof stand_in)},
        .plain_bytes = bytes,
        .type = OBJECT_TYPE_COUNT + (stand_in.partition != NULL ? ERIK_PARTITION : ERIK_INDEX),
        .name = part,
        .issuer = tree};
    return part->change.after != NULL;
}

static bool count_manifest(struct erik_tree *tree, const struct file *file, bool is_removal,
                           uint32_t depth)
{
    if (file == NULL || object_of(file)->manifest == NULL ||
        map_get(&tree->uncounted, digest_span(&file->hash)) != NULL)
        return true;
    struct tree_partition *partition =
        &tree->partitions[object_of(file)->manifest->issuer.bytes[0]];
    const uint64_t bytes = manifest_entry_bytes(file);
    partition->entry_bytes =
        is_removal ? partition->entry_bytes - bytes : partition->entry_bytes + bytes;
    partition->depth = tree->index_depth = depth;
    return is_removal || (depth > 0 && partition->pattern.count > 0) ||
           ARRAY_PUSH(&partition->pattern, file);
}

/* `segment` takes the messages that are new, unless it is NULL. */
static bool renew_messages(struct erik_tree *tree, struct tree_segment *segment, int64_t now_s)
{
    uint16_t *versions = arena_alloc(&tree->arena, ERIK_MAX_PARTITIONS, sizeof *versions);
    uint64_t entry_bytes = 0;
    bool ok = versions != NULL;
    for (size_t i = 0; ok && i < ERIK_MAX_PARTITIONS; i++) {
        struct tree_partition *partition = &tree->partitions[i];
        if (partition->entry_bytes == 0) {
            partition->part = (struct body_part){0};
            continue;
        }
        if (partition->depth == tree->index_depth) {
            partition->modified_s = now_s;
            ok = make_part(tree,
                           (struct stand_in){.partition = partition, .depth = partition->depth},
                           message_bytes(0, partition->entry_bytes), now_s, &partition->part) &&
                 (segment == NULL ||
                  ARRAY_PUSH(&segment->arrivals, (struct tree_arrival){.part = partition->part}));
        }
        versions[i] = (uint16_t)(partition->depth | 0x8000);
        entry_bytes += element_bytes(HASH_BYTES + integer_bytes(partition->part.plain_bytes));
    }
    tree->index = (struct body_part){0};
    tree->index_modified_s = now_s;
    return ok && (entry_bytes == 0 ||
                  (make_part(tree, (struct stand_in){.versions = versions},
                             message_bytes(element_bytes(strlen(tree->host->name)), entry_bytes),
                             now_s, &tree->index) &&
                   (segment == NULL ||
                    ARRAY_PUSH(&segment->arrivals, (struct tree_arrival){.part = tree->index}))));
}

static struct tree_segment *open_segment(struct erik_tree *tree, uint32_t depth, int64_t now_s)
{
    const struct tree_segment fresh = {.start_s = now_s - now_s % ERIK_SEGMENT_S,
                                       .first_depth = depth};
    struct tree_segment *segments = tree->segments.items;
    if (tree->segments.count == 0 || segments[tree->segments.count - 1].start_s < fresh.start_s) {
        if (tree->segments.count == ERIK_MAX_SEGMENTS) {
            ARRAY_FREE(&segments[0].arrivals);
            memmove(segments, segments + 1, --tree->segments.count * sizeof *segments);
        }
        if (!ARRAY_PUSH(&tree->segments, fresh))
            return NULL;
    }
    struct tree_segment *segment = &tree->segments.items[tree->segments.count - 1];
    segment->modified_s = now_s;
    return segment;
}

bool erik_tree_open(struct erik_tree *tree, struct file_set files, const struct step *baseline,
                    struct error *err)
{
    struct file_list current = {0};
    if (!current_manifests(files, baseline->time_s, &current, err)) {
        ARRAY_FREE(&current);
        return false;
    }
    bool ok = true;
    for (size_t i = 0, next = 0; ok && i < files.count; i++) {
        const struct file *file = files.items[i];
        if (next < current.count && current.items[next] == file)
            ok = count_manifest(tree, current.items[next++], false, 0);
        else if (object_of(file)->manifest != NULL)
            ok = map_put(&tree->uncounted, digest_span(&file->hash), file);
    }
    ARRAY_FREE(&current);
    ok = ok && renew_messages(tree, NULL, baseline->time_s);
    if (ok && tree->index.change.after != NULL) {
        struct tree_segment *segment = open_segment(tree, 0, baseline->time_s);
        ok = segment != NULL &&
             ARRAY_PUSH(&segment->arrivals, (struct tree_arrival){.part = tree->index});
    }
    return ok || fail_memory(err);
}

bool erik_tree_update(struct erik_tree *tree, const struct journal *journal, uint32_t depth,
                      int64_t now_s, struct error *err)
{
    if (tree->entries_seen == journal->entries.count)
        return true;
    struct tree_segment *segment = open_segment(tree, depth, now_s);
    bool ok = segment != NULL;
    for (; ok && tree->entries_seen < journal->entries.count; tree->entries_seen++) {
        const struct journal_entry *entry = journal->entries.items[tree->entries_seen];
        const struct file *after = entry->change.after;
        ok = count_manifest(tree, entry->change.before, true, depth) &&
             count_manifest(tree, after, false, depth) &&
             (after == NULL || object_of(after)->is_unframed ||
              ARRAY_PUSH(
                  &segment->arrivals,
                  ((struct tree_arrival){
                      body_part_of((struct file_change){.after = after}, after->size), entry})));
    }
    ok = ok && (tree->index_depth != depth || renew_messages(tree, segment, now_s));
    if (ok)
        segment->last_depth = tree->index_depth;
    return ok || fail_memory(err);
}

bool erik_tree_segment_index(const struct erik_tree *tree, struct erik_message *message)
{
    *message = (struct erik_message){.kind = ERIK_SEGMENT_INDEX,
                                     .scope = span_of_text(tree->host->name),
                                     .time_s = tree->index_modified_s};
    bool ok = true;
    for (size_t i = 0; ok && i < tree->segments.count; i++) {
        const struct tree_segment *segment = &tree->segments.items[i];
        ok = ARRAY_PUSH(&message->entries,
                        ((struct erik_entry){.hash = erik_tree_index_id(segment->last_depth),
                                             .time_s = segment->start_s}));
    }
    return ok;
}

uint64_t erik_tree_bytes(const struct erik_tree *tree)
{
    uint64_t bytes = tree->index.plain_bytes;
    for (size_t i = 0; i < ERIK_MAX_PARTITIONS; i++)
        bytes += tree->partitions[i].part.plain_bytes;
    for (size_t i = 0; i < tree->segments.count; i++) {
        for (size_t j = 0; j < tree->segments.items[i].arrivals.count; j++)
            bytes += tree->segments.items[i].arrivals.items[j].part.plain_bytes;
    }
    return bytes;
}

void erik_tree_free(struct erik_tree *tree)
{
    for (size_t i = 0; i < ERIK_MAX_PARTITIONS; i++)
        ARRAY_FREE(&tree->partitions[i].pattern);
    for (size_t i = 0; i < tree->segments.count; i++)
        ARRAY_FREE(&tree->segments.items[i].arrivals);
    ARRAY_FREE(&tree->segments);
    map_free(&tree->uncounted);
    arena_free(&tree->arena);
}
