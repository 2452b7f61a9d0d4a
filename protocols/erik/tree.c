#include "protocols/erik/tree.h"

#include <math.h>

#include "corpus/crypto/oid.h"
#include "corpus/format/encode.h"
#include "corpus/real/survey.h"

/* Appends a manifest's location to `locations`, of which the entry has only the length so far. */
static struct erik_entry entry_of(const struct file *child, struct buf *locations)
{
    const struct manifest_facts *facts = object_of(child)->manifest;
    if (facts == NULL)
        return (struct erik_entry){.hash = child->hash, .size = child->size};
    const size_t start = locations->len;
    encode_access_description(locations, SPAN(OID_ACCESS_SIGNED_OBJECT), span_of_text(child->uri));
    return (struct erik_entry){.hash = child->hash,
                               .size = child->size,
                               .time_s = facts->this_update_s,
                               .issuer = facts->issuer,
                               .number = facts->number,
                               .locations = {.len = locations->len - start}};
}

static struct erik_message head_of(const struct erik_node *node)
{
    return (struct erik_message){
        .kind = node->kind, .fqdn = span_of_text(node->host->name), .time_s = node->time_s};
}

static void encode_node(struct buf *out, const struct erik_node *node)
{
    SCOPED(erik_message_free) struct erik_message message = head_of(node);
    SCOPED(buf_free) struct buf locations = {0};
    for (size_t i = 0; i < node->children.count; i++)
        ARRAY_PUSH(&message.entries, entry_of(node->children.items[i], &locations));
    /* Only now has the buffer stopped moving. */
    struct span rest = buf_span(&locations);
    for (size_t i = 0; i < message.entries.count; i++)
        message.entries.items[i].locations =
            span_take(&rest, message.entries.items[i].locations.len);
    erik_encode(out, &message);
}

static bool render_node(const struct object *object, struct buf *out, struct error *err)
{
    (void)err;
    encode_node(out, (const struct erik_node *)object);
    return true;
}

/* The bytes of the entries for those of `files` that `others` lacks. Their hashes go into `sum`. */
static uint64_t tally_difference(enum erik_kind kind, struct file_set files, struct file_set others,
                                 struct digest *sum)
{
    SCOPED(buf_free) struct buf scratch = {0};
    SCOPED(buf_free) struct buf location = {0};
    uint64_t bytes = 0;
    for (size_t i = 0, at = 0; i < files.count; i++) {
        if (erik_lists_next(others, &at, files.items[i]))
            continue;
        buf_clear(&location);
        buf_clear(&scratch);
        struct erik_entry entry = entry_of(files.items[i], &location);
        entry.locations = buf_span(&location);
        erik_encode_entry(&scratch, kind, &entry);
        bytes += scratch.len;
        for (size_t j = 0; j < DIGEST_BYTES; j++)
            sum->bytes[j] ^= entry.hash.bytes[j];
    }
    return bytes;
}

/* Gives a node its size and hash. `old` is its predecessor, or NULL. */
static bool measure_node(struct erik_node *node, const struct erik_node *old, bool is_estimated,
                         struct error *err)
{
    enum { MANY_CHILDREN = 16 };
    if (old != NULL) {
        node->entry_bytes = old->entry_bytes;
        node->children_sum = old->children_sum;
    }
    node->entry_bytes +=
        tally_difference(node->kind, node->children, erik_children_of(old), &node->children_sum);
    node->entry_bytes -=
        tally_difference(node->kind, erik_children_of(old), node->children, &node->children_sum);
    const struct erik_message head = head_of(node);
    const uint64_t size = erik_message_bytes(&head, node->entry_bytes);
    if (size > UINT32_MAX)
        return fail(err, "an Erik partition of %s is over 4 GiB", node->host->name);
    node->object.file.size = (uint32_t)size;
    node->tree_bytes += size;
    if (is_estimated && node->children.count > MANY_CHILDREN) {
        node->object.file.hash = digest_of(digest_span(&node->children_sum));
        return true;
    }
    SCOPED(buf_free) struct buf bytes = {0};
    encode_node(&bytes, node);
    node->object.file.hash = digest_of(buf_span(&bytes));
    return true;
}

/* Makes a node of these children `current`, unless that has the same bytes. */
static bool renew_node(struct erik_tree *tree, struct erik_node node, int64_t now_s,
                       const struct erik_node **current, struct error *err)
{
    if (node.children.count == 0) {
        *current = NULL;
        return true;
    }
    node.object = (struct object){.file = {.mtime_s = now_s}, .render = render_node};
    node.host = tree->host;
    if (!measure_node(&node, *current, tree->is_estimated, err))
        return false;
    if (*current != NULL && files_match(&(*current)->object.file, &node.object.file))
        return true;
    node.children.items = arena_copy(&tree->nodes, node.children.items, node.children.count,
                                     sizeof *node.children.items);
    *current = arena_copy(&tree->nodes, &node, 1, sizeof node);
    ARRAY_PUSH(&tree->arrivals, &(*current)->object.file);
    return true;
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

static void insert_by_hash(struct file_list *list, const struct file *file)
{
    const size_t at = erik_place_by_hash(file_list_view(list), &file->hash);
    ARRAY_RESERVE(list, list->count + 1);
    memmove(list->items + at + 1, list->items + at, (list->count++ - at) * sizeof *list->items);
    list->items[at] = file;
}

static void remove_by_hash(struct file_list *list, const struct file *file)
{
    const size_t at = erik_place_by_hash(file_list_view(list), &file->hash);
    if (at < list->count && files_match(list->items[at], file))
        memmove(list->items + at, list->items + at + 1, (--list->count - at) * sizeof *list->items);
}

static size_t place_by_number(const struct erik_slots *slots, uint32_t number)
{
    size_t low = 0;
    for (size_t high = slots->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (slots->items[middle]->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adds the slot if it is new. */
static struct erik_slot *find_slot(struct erik_tree *tree, struct erik_slots *slots,
                                   uint32_t number)
{
    const size_t at = place_by_number(slots, number);
    if (at < slots->count && slots->items[at]->number == number)
        return slots->items[at];
    struct erik_slot *slot = arena_alloc(&tree->nodes, 1, sizeof *slot);
    ARRAY_RESERVE(slots, slots->count + 1);
    slot->number = number;
    memmove(slots->items + at + 1, slots->items + at, (slots->count++ - at) * sizeof *slots->items);
    return slots->items[at] = slot;
}

/* Of 256 partitions, this is the first octet, as in the draft. */
static uint32_t partition_number(const struct erik_tree *tree, const struct key_id *issuer)
{
    const uint64_t leading_octets = (uint64_t)issuer->bytes[0] << 8 | issuer->bytes[1];
    return (uint32_t)(leading_octets * tree->parameters.partitions / ERIK_MOST_PARTITIONS);
}

const struct erik_slot *erik_tree_partition(const struct erik_tree *tree,
                                            const struct key_id *issuer)
{
    const uint32_t number = partition_number(tree, issuer);
    const size_t at = place_by_number(&tree->partitions, number);
    return at < tree->partitions.count && tree->partitions.items[at]->number == number
               ? tree->partitions.items[at]
               : NULL;
}

/* Marks the partition of a manifest for renewal. */
static struct erik_slot *touch_partition(struct erik_tree *tree, const struct file *manifest)
{
    const uint32_t number = partition_number(tree, &object_of(manifest)->manifest->issuer);
    struct erik_slot *partition = find_slot(tree, &tree->partitions, number);
    if (tree->parameters.depth > 1 && partition->branch == NULL) {
        /* So the index and a branch are about equally long. */
        const uint32_t fan_out = (uint32_t)ceil(sqrt(tree->parameters.partitions));
        partition->branch = find_slot(tree, &tree->branches, number / fan_out);
    }
    partition->is_touched = true;
    tree->renew_s = INT64_MIN;
    return partition;
}

static bool is_manifest(const struct file *file)
{
    return file != NULL && object_of(file)->manifest != NULL;
}

/* Whether a partition need not be surveyed anew, as one manifest only succeeds another. */
static bool is_plain_succession(const struct erik_slot *partition, struct file_change change)
{
    if (!is_manifest(change.before) || !is_manifest(change.after) ||
        erik_children_of(partition->current).count != partition->members.count)
        return false;
    const struct manifest_facts *old = object_of(change.before)->manifest;
    const struct manifest_facts *new = object_of(change.after)->manifest;
    return new->names == NULL &&span_equal(key_id_span(&old->issuer), key_id_span(&new->issuer)) &&
           new->this_update_s >= old->this_update_s &&new->next_update_s >= partition->renew_s &&
           (change.after->size >= change.before->size ||
            change.before->size < partition->largest_bytes);
}

static void add_to_survey(struct erik_slot *partition, const struct file *manifest)
{
    partition->time_s = MAX_OF(partition->time_s, object_of(manifest)->manifest->this_update_s);
    partition->largest_bytes = MAX_OF(partition->largest_bytes, manifest->size);
}

static void take_change(struct erik_tree *tree, struct file_change change)
{
    bool is_plain = false;
    if (is_manifest(change.before)) {
        struct erik_slot *partition = touch_partition(tree, change.before);
        is_plain = is_plain_succession(partition, change);
        remove_by_hash(&partition->members, change.before);
        if (!is_plain)
            partition->renew_s = INT64_MIN;
    }
    if (is_manifest(change.after)) {
        struct erik_slot *partition = touch_partition(tree, change.after);
        insert_by_hash(&partition->members, change.after);
        add_to_survey(partition, change.after);
        if (!is_plain)
            partition->renew_s = INT64_MIN;
    }
    if (change.after != NULL)
        ARRAY_PUSH(&tree->arrivals, change.after);
}

/* Puts a node into its slot, and into the list of the branch or the index above. */
static bool renew_slot(struct erik_tree *tree, struct erik_slot *slot, struct erik_node node,
                       int64_t now_s, struct error *err)
{
    struct file_list *above = slot->branch != NULL ? &slot->branch->members : &tree->listed;
    if (slot->branch != NULL)
        slot->branch->renew_s = INT64_MIN;
    if (slot->current != NULL)
        remove_by_hash(above, &slot->current->object.file);
    node.slot = slot;
    if (!renew_node(tree, node, now_s, &slot->current, err))
        return false;
    if (slot->current != NULL)
        insert_by_hash(above, &slot->current->object.file);
    return true;
}

/* Finds the current manifests among all members, and until when they are. */
static void survey_partition(struct erik_slot *partition, int64_t time_s, struct file_list *current)
{
    current_manifests(file_list_view(&partition->members), time_s, current);
    partition->renew_s = INT64_MAX;
    partition->time_s = INT64_MIN;
    partition->largest_bytes = 0;
    for (size_t i = 0; i < partition->members.count; i++) {
        const struct manifest_facts *facts = object_of(partition->members.items[i])->manifest;
        partition->renew_s = MIN_OF(partition->renew_s, manifest_next_renaming_s(facts, time_s));
    }
    for (size_t i = 0; i < current->count; i++) {
        add_to_survey(partition, current->items[i]);
        partition->renew_s =
            MIN_OF(partition->renew_s, object_of(current->items[i])->manifest->next_update_s);
    }
}

static bool renew_partition(struct erik_tree *tree, struct erik_slot *partition, bool surveys,
                            int64_t now_s, struct error *err)
{
    SCOPED_MEMORY struct file_list current = {0};
    if (surveys)
        survey_partition(partition, tree->step->time_s, &current);
    partition->is_touched = false;
    struct erik_node node = {.kind = ERIK_PARTITION,
                             .time_s = partition->time_s,
                             .children = file_list_view(surveys ? &current : &partition->members),
                             .largest_manifest_bytes = partition->largest_bytes};
    node.manifest_count = (uint32_t)node.children.count;
    return renew_slot(tree, partition, node, now_s, err);
}

/* An index or a branch that lists these nodes. */
static struct erik_node node_over(const struct file_list *nodes)
{
    struct erik_node node = {
        .kind = ERIK_INDEX, .time_s = INT64_MIN, .children = file_list_view(nodes)};
    for (size_t i = 0; i < nodes->count; i++) {
        const struct erik_node *child = erik_node_of(nodes->items[i]);
        node.time_s = MAX_OF(node.time_s, child->time_s);
        node.largest_manifest_bytes =
            MAX_OF(node.largest_manifest_bytes, child->largest_manifest_bytes);
        node.tree_bytes += child->tree_bytes;
        node.manifest_count += child->manifest_count;
    }
    return node;
}

static bool renew_tree(struct erik_tree *tree, bool renews_all, int64_t now_s, struct error *err)
{
    tree->renew_s = INT64_MAX;
    for (size_t i = 0; i < tree->partitions.count; i++) {
        struct erik_slot *partition = tree->partitions.items[i];
        const bool is_due = renews_all || partition->renew_s <= tree->step->time_s;
        if ((is_due || partition->is_touched) &&
            !renew_partition(tree, partition, is_due, now_s, err))
            return false;
        tree->renew_s = MIN_OF(tree->renew_s, partition->renew_s);
    }
    for (size_t i = 0; i < tree->branches.count; i++) {
        struct erik_slot *branch = tree->branches.items[i];
        const bool is_due = branch->renew_s == INT64_MIN;
        if (is_due && !renew_slot(tree, branch, node_over(&branch->members), now_s, err))
            return false;
        branch->renew_s = INT64_MAX;
    }
    return renew_node(tree, node_over(&tree->listed), now_s, &tree->index, err);
}

/* The segment of the present window, started if need be. A quiet window gets none. */
static struct erik_segment *open_segment(struct erik_tree *tree, int64_t now_s)
{
    const struct erik_segment fresh = {.start_s = now_s - now_s % tree->parameters.segment_s};
    struct erik_segment *segments = tree->segments.items;
    if (tree->segments.count > 0 && segments[tree->segments.count - 1].start_s >= fresh.start_s)
        return &segments[tree->segments.count - 1];
    if (tree->segments.count == tree->parameters.segments) {
        ARRAY_FREE(&segments[0].objects);
        memmove(segments, segments + 1, --tree->segments.count * sizeof *segments);
    }
    ARRAY_PUSH(&tree->segments, fresh);
    return &tree->segments.items[tree->segments.count - 1];
}

static void log_arrivals(struct erik_tree *tree, int64_t now_s)
{
    const struct file *index = &tree->index->object.file;
    /* What the relay starts with arrived before any segment, which then holds only the index. */
    const struct file_set arrivals = tree->segments.count == 0
                                         ? (struct file_set){.items = &index, .count = 1}
                                         : file_list_view(&tree->arrivals);
    struct erik_segment *segment = open_segment(tree, now_s);
    if (!digest_equal(&segment->last_index, &index->hash))
        tree->segment_index_modified_s = now_s;
    segment->last_index = index->hash;
    segment->modified_s = now_s;
    for (size_t i = 0; i < arrivals.count; i++) {
        if (object_of(arrivals.items[i])->is_unframed)
            continue;
        ARRAY_PUSH(&segment->objects, arrivals.items[i]);
        segment->bytes += arrivals.items[i]->size;
    }
}

bool erik_tree_update(struct erik_tree *tree, const struct step *step, int64_t now_s,
                      struct error *err)
{
    /* A real history may go back in time, and so revive manifests that had expired. */
    const bool renews_all = tree->step == NULL || step->time_s < tree->step->time_s;
    struct file_changes changes = {0};
    step_changes_between(tree->step, step, tree->host->prefix, &changes);
    tree->step = step;
    ARRAY_FREE(&tree->arrivals);
    if (changes.count > 0)
        tree->modified_s = now_s;
    for (size_t i = 0; i < changes.count; i++)
        take_change(tree, changes.items[i]);
    ARRAY_FREE(&changes);
    const bool is_due = renews_all || tree->renew_s <= step->time_s;
    if (is_due && !renew_tree(tree, renews_all, now_s, err))
        return false;
    if (tree->arrivals.count > 0 && tree->index != NULL)
        log_arrivals(tree, now_s);
    return true;
}

struct erik_message erik_tree_segment_index(const struct erik_tree *tree)
{
    struct erik_message message = {.kind = ERIK_SEGMENT_INDEX,
                                   .fqdn = span_of_text(tree->host->name),
                                   .time_s = tree->index->time_s};
    for (size_t i = 0; i < tree->segments.count; i++) {
        const struct erik_entry entry = {.hash = tree->segments.items[i].last_index,
                                         .time_s = tree->segments.items[i].start_s};
        ARRAY_PUSH(&message.entries, entry);
    }
    return message;
}

const struct erik_segment *erik_tree_segment(const struct erik_tree *tree, int64_t start_s)
{
    for (size_t i = 0; i < tree->segments.count; i++) {
        if (tree->segments.items[i].start_s == start_s)
            return &tree->segments.items[i];
    }
    return NULL;
}

static void free_slots(struct erik_slots *slots)
{
    for (size_t i = 0; i < slots->count; i++)
        ARRAY_FREE(&slots->items[i]->members);
    ARRAY_FREE(slots);
}

void erik_tree_free(struct erik_tree *tree)
{
    free_slots(&tree->partitions);
    free_slots(&tree->branches);
    for (size_t i = 0; i < tree->segments.count; i++)
        ARRAY_FREE(&tree->segments.items[i].objects);
    ARRAY_FREE(&tree->segments);
    ARRAY_FREE(&tree->arrivals);
    ARRAY_FREE(&tree->listed);
    arena_free(&tree->nodes);
}
