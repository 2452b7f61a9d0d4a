#include "protocols/erik/scope.h"

#include "corpus/encode.h"
#include "corpus/oid.h"
#include "corpus/survey.h"

static bool render_node(const struct object *object, struct buf *out, struct error *err)
{
    const struct erik_node *node = (const struct erik_node *)object;
    struct erik_message message = {
        .kind = node->kind, .scope = span_of_text(node->host->name), .time_s = node->time_s};
    struct buf locations = {0};
    const bool ok = ARRAY_RESERVE(&message.entries, node->children.count) || fail_memory(err);
    for (size_t i = 0; ok && i < node->children.count; i++) {
        const struct file *child = node->children.items[i];
        const struct manifest_facts *facts = object_of(child)->manifest;
        struct erik_entry *entry = &message.entries.items[message.entries.count++];
        *entry = (struct erik_entry){.hash = child->hash, .size = child->size};
        if (facts == NULL)
            continue;
        const size_t start = locations.len;
        encode_access_description(&locations, SPAN(OID_ACCESS_SIGNED_OBJECT),
                                  span_of_text(child->uri));
        entry->locations.len = locations.len - start;
        entry->time_s = facts->this_update_s;
        entry->issuer = facts->issuer;
        entry->number = facts->number;
    }
    /* Only now has the buffer stopped moving. */
    struct span rest = buf_span(&locations);
    for (struct erik_entry *entry = message.entries.items;
         ok && entry < message.entries.items + message.entries.count; entry++)
        entry->locations = span_take(&rest, entry->locations.len);
    erik_encode(out, &message);
    out->failed |= locations.failed;
    ARRAY_FREE(&message.entries);
    buf_free(&locations);
    return ok && buf_check(out, err);
}

/* Puts a node of these children into `slot`, which keeps its own if the bytes are the same. */
static bool renew_node(struct erik_scope *scope, struct erik_node node, int64_t now_s,
                       const struct erik_node **slot, struct error *err)
{
    if (node.children.count == 0) {
        *slot = NULL;
        return true;
    }
    node.object.render = render_node;
    node.host = scope->host;
    struct buf bytes = {0};
    const bool ok = render_node(&node.object, &bytes, err) &&
                    (bytes.len <= UINT32_MAX ||
                     fail(err, "an Erik partition of %s is over 4 GiB", scope->host->name));
    node.object.file = (struct file){
        .hash = digest_of(buf_span(&bytes)), .size = (uint32_t)bytes.len, .mtime_s = now_s};
    node.tree_bytes += bytes.len;
    buf_free(&bytes);
    if (!ok || (*slot != NULL && files_match(&(*slot)->object.file, &node.object.file)))
        return ok;
    node.children.items = arena_copy(&scope->nodes, node.children.items, node.children.count,
                                     sizeof *node.children.items);
    *slot = node.children.items != NULL ? arena_copy(&scope->nodes, &node, 1, sizeof node) : NULL;
    return (*slot != NULL && ARRAY_PUSH(&scope->arrivals, &(*slot)->object.file)) ||
           fail_memory(err);
}

size_t erik_place_by_hash(struct file_set files, const struct digest *hash)
{
    size_t low = 0;
    for (size_t high = files.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (digest_compare(&files.items[middle]->hash, hash) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool insert_by_hash(struct file_list *list, const struct file *file)
{
    const size_t at = erik_place_by_hash(file_list_view(list), &file->hash);
    if (!ARRAY_RESERVE(list, list->count + 1))
        return false;
    memmove(list->items + at + 1, list->items + at, (list->count++ - at) * sizeof *list->items);
    list->items[at] = file;
    return true;
}

static void remove_by_hash(struct file_list *list, const struct file *file)
{
    const size_t at = erik_place_by_hash(file_list_view(list), &file->hash);
    if (at < list->count && files_match(list->items[at], file))
        memmove(list->items + at, list->items + at + 1, (--list->count - at) * sizeof *list->items);
}

/* Marks the partition of a manifest for renewal, and gives its list. NULL for any other file. */
static struct file_list *touch_partition(struct erik_scope *scope, const struct file *file)
{
    if (file == NULL || object_of(file)->manifest == NULL)
        return NULL;
    struct erik_partition *partition =
        &scope->partitions[object_of(file)->manifest->issuer.bytes[0]];
    partition->renew_s = scope->renew_s = INT64_MIN;
    return &partition->published;
}

static bool take_change(struct erik_scope *scope, struct file_change change)
{
    struct file_list *manifests = touch_partition(scope, change.before);
    if (manifests != NULL)
        remove_by_hash(manifests, change.before);
    manifests = touch_partition(scope, change.after);
    return (manifests == NULL || insert_by_hash(manifests, change.after)) &&
           (change.after == NULL || ARRAY_PUSH(&scope->arrivals, change.after));
}

static bool renew_partition(struct erik_scope *scope, uint8_t octet, int64_t now_s,
                            struct error *err)
{
    struct erik_partition *partition = &scope->partitions[octet];
    struct erik_node node = {.kind = ERIK_PARTITION, .octet = octet, .time_s = INT64_MIN};
    struct file_list manifests = {0};
    bool ok = current_manifests(file_list_view(&partition->published), scope->step->time_s,
                                &manifests, err);
    partition->renew_s = INT64_MAX;
    for (size_t i = 0; i < manifests.count; i++) {
        const struct manifest_facts *facts = object_of(manifests.items[i])->manifest;
        node.time_s = MAX_OF(node.time_s, facts->this_update_s);
        partition->renew_s = MIN_OF(partition->renew_s, facts->next_update_s);
    }
    node.children = file_list_view(&manifests);
    ok = ok && renew_node(scope, node, now_s, &partition->current, err);
    ARRAY_FREE(&manifests);
    return ok;
}

static bool renew_tree(struct erik_scope *scope, bool renews_all, int64_t now_s, struct error *err)
{
    struct erik_node index = {.kind = ERIK_INDEX, .time_s = INT64_MIN};
    struct file_list partitions = {0};
    bool ok = true;
    scope->renew_s = INT64_MAX;
    for (size_t octet = 0; ok && octet < ERIK_MAX_PARTITIONS; octet++) {
        const struct erik_partition *partition = &scope->partitions[octet];
        if (renews_all || partition->renew_s <= scope->step->time_s)
            ok = renew_partition(scope, (uint8_t)octet, now_s, err);
        scope->renew_s = MIN_OF(scope->renew_s, partition->renew_s);
        if (!ok || partition->current == NULL)
            continue;
        index.time_s = MAX_OF(index.time_s, partition->current->time_s);
        index.tree_bytes += partition->current->tree_bytes;
        ok = insert_by_hash(&partitions, &partition->current->object.file) || fail_memory(err);
    }
    index.children = file_list_view(&partitions);
    ok = ok && renew_node(scope, index, now_s, &scope->index, err);
    ARRAY_FREE(&partitions);
    return ok;
}

/* The segment of the present window, started if need be. A quiet window gets none. */
static struct erik_segment *open_segment(struct erik_scope *scope, int64_t now_s)
{
    const struct erik_segment fresh = {.start_s = now_s - now_s % ERIK_SEGMENT_S};
    struct erik_segment *segments = scope->segments.items;
    if (scope->segments.count > 0 && segments[scope->segments.count - 1].start_s >= fresh.start_s)
        return &segments[scope->segments.count - 1];
    if (scope->segments.count == ERIK_MAX_SEGMENTS) {
        ARRAY_FREE(&segments[0].objects);
        memmove(segments, segments + 1, --scope->segments.count * sizeof *segments);
    }
    return ARRAY_PUSH(&scope->segments, fresh) ? &scope->segments.items[scope->segments.count - 1]
                                               : NULL;
}

static bool log_arrivals(struct erik_scope *scope, int64_t now_s)
{
    const struct file *index = &scope->index->object.file;
    /* What the relay starts with arrived before any segment, which then holds only the index. */
    const struct file_set arrivals = scope->segments.count == 0
                                         ? (struct file_set){.items = &index, .count = 1}
                                         : file_list_view(&scope->arrivals);
    struct erik_segment *segment = open_segment(scope, now_s);
    if (segment == NULL)
        return false;
    if (!digest_equal(&segment->last_index, &index->hash))
        scope->segment_index_modified_s = now_s;
    segment->last_index = index->hash;
    segment->modified_s = now_s;
    for (size_t i = 0; i < arrivals.count; i++) {
        if (object_of(arrivals.items[i])->is_unframed)
            continue;
        if (!ARRAY_PUSH(&segment->objects, arrivals.items[i]))
            return false;
        segment->bytes += arrivals.items[i]->size;
    }
    return true;
}

bool erik_scope_update(struct erik_scope *scope, const struct step *step, int64_t now_s,
                       struct error *err)
{
    /* A real history may go back in time, and so revive manifests that had expired. */
    const bool renews_all = scope->step == NULL || step->time_s < scope->step->time_s;
    struct file_changes changes = {0};
    bool ok = step_changes_between(scope->step, step, scope->host->prefix, &changes, err);
    scope->step = step;
    ARRAY_FREE(&scope->arrivals);
    if (changes.count > 0)
        scope->modified_s = now_s;
    for (size_t i = 0; ok && i < changes.count; i++)
        ok = take_change(scope, changes.items[i]) || fail_memory(err);
    ARRAY_FREE(&changes);
    if (ok && (renews_all || scope->renew_s <= step->time_s))
        ok = renew_tree(scope, renews_all, now_s, err);
    return ok && (scope->arrivals.count == 0 || scope->index == NULL ||
                  log_arrivals(scope, now_s) || fail_memory(err));
}

bool erik_scope_segment_index(const struct erik_scope *scope, struct erik_message *message,
                              struct error *err)
{
    *message = (struct erik_message){.kind = ERIK_SEGMENT_INDEX,
                                     .scope = span_of_text(scope->host->name),
                                     .time_s = scope->index->time_s};
    for (size_t i = 0; i < scope->segments.count; i++) {
        const struct erik_entry entry = {.hash = scope->segments.items[i].last_index,
                                         .time_s = scope->segments.items[i].start_s};
        if (!ARRAY_PUSH(&message->entries, entry))
            return fail_memory(err);
    }
    return true;
}

const struct erik_segment *erik_scope_segment(const struct erik_scope *scope, int64_t start_s)
{
    for (size_t i = 0; i < scope->segments.count; i++) {
        if (scope->segments.items[i].start_s == start_s)
            return &scope->segments.items[i];
    }
    return NULL;
}

void erik_scope_free(struct erik_scope *scope)
{
    for (size_t i = 0; i < ERIK_MAX_PARTITIONS; i++)
        ARRAY_FREE(&scope->partitions[i].published);
    for (size_t i = 0; i < scope->segments.count; i++)
        ARRAY_FREE(&scope->segments.items[i].objects);
    ARRAY_FREE(&scope->segments);
    ARRAY_FREE(&scope->arrivals);
    arena_free(&scope->nodes);
}
