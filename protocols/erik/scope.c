#include "protocols/erik/scope.h"

#include "corpus/encode.h"
#include "corpus/oid.h"
#include "corpus/survey.h"

struct message_object {
    struct object object;
    struct span bytes;
};

struct update {
    struct erik_scope *scope;
    struct erik_shelf *shelf;
    int64_t now_s;
    struct file_list arrivals;
    int64_t latest_s; /* the latest partition time */
};

static bool render_message(const struct object *object, struct buf *out, struct error *err)
{
    buf_add(out, ((const struct message_object *)object)->bytes);
    return buf_check(out, err);
}

/* Encodes a message into `slot`, which keeps its object if the bytes are the same. */
static bool renew(struct update *update, const struct erik_message *message,
                  const struct file **slot, struct error *err)
{
    struct buf bytes = {0};
    erik_encode(&bytes, message);
    const struct digest hash = digest_of(buf_span(&bytes));
    bool ok = !bytes.failed;
    if (ok && (*slot == NULL || !digest_equal(&(*slot)->hash, &hash))) {
        struct arena *arena = &update->shelf->arena;
        const struct message_object made = {
            {.file =
                 {.uri = NULL, .hash = hash, .size = (uint32_t)bytes.len, .mtime_s = update->now_s},
             .render = render_message},
            {arena_copy(arena, bytes.data, bytes.len, 1), bytes.len}};
        *slot = arena_copy(arena, &made, 1, sizeof made);
        ok = made.bytes.data != NULL && *slot != NULL &&
             (message->kind == ERIK_SEGMENT_INDEX || ARRAY_PUSH(&update->arrivals, *slot));
    }
    buf_free(&bytes);
    return ok || fail_memory(err);
}

static uint8_t partition_of(const struct file *manifest)
{
    return object_of(manifest)->manifest->issuer.bytes[0];
}

static int compare_in_partitions(const void *left, const void *right)
{
    const struct file *a = *(const struct file *const *)left;
    const struct file *b = *(const struct file *const *)right;
    const int order = ORDER_OF(partition_of(a), partition_of(b));
    return order != 0 ? order : digest_compare(&a->hash, &b->hash);
}

static bool renew_partition(struct update *update, struct file_set manifests,
                            const struct file **slot, struct error *err)
{
    struct erik_message partition = {.kind = ERIK_PARTITION, .time_s = INT64_MIN};
    struct arena locations = {0};
    struct buf location = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < manifests.count; i++) {
        const struct file *file = manifests.items[i];
        const struct manifest_facts *facts = object_of(file)->manifest;
        buf_clear(&location);
        encode_access_description(&location, SPAN(OID_ACCESS_SIGNED_OBJECT),
                                  span_of_text(file->uri));
        const struct erik_entry entry = {
            .hash = file->hash,
            .size = file->size,
            .time_s = facts->this_update_s,
            .issuer = facts->issuer,
            .number = facts->number,
            .locations = {arena_copy(&locations, location.data, location.len, 1), location.len}};
        partition.time_s = MAX_OF(partition.time_s, facts->this_update_s);
        ok = (!location.failed && entry.locations.data != NULL &&
              ARRAY_PUSH(&partition.entries, entry)) ||
             fail_memory(err);
    }
    update->latest_s = MAX_OF(update->latest_s, partition.time_s);
    ok = ok && renew(update, &partition, slot, err);
    ARRAY_FREE(&partition.entries);
    buf_free(&location);
    arena_free(&locations);
    return ok;
}

static int compare_entries(const void *a, const void *b)
{
    return digest_compare(&((const struct erik_entry *)a)->hash,
                          &((const struct erik_entry *)b)->hash);
}

static bool renew_tree(struct update *update, struct file_list *manifests, struct error *err)
{
    struct erik_scope *scope = update->scope;
    struct erik_message index = {.kind = ERIK_INDEX, .scope = span_of_text(scope->host->name)};
    ARRAY_SORT(manifests, compare_in_partitions);
    bool ok = true;
    for (size_t octet = 0, at = 0; ok && octet < ERIK_MAX_PARTITIONS; octet++) {
        const struct file **slot = &scope->partitions[octet];
        const size_t first = at;
        while (at < manifests->count && partition_of(manifests->items[at]) == octet)
            at++;
        if (at == first) {
            *slot = NULL;
            continue;
        }
        ok = renew_partition(update, (struct file_set){manifests->items + first, at - first}, slot,
                             err);
        if (ok) {
            const struct erik_entry entry = {.hash = (*slot)->hash, .size = (*slot)->size};
            ok = ARRAY_PUSH(&index.entries, entry) || fail_memory(err);
        }
    }
    ARRAY_SORT(&index.entries, compare_entries);
    index.time_s = update->latest_s;
    if (index.entries.count == 0)
        scope->index = NULL;
    else
        ok = ok && renew(update, &index, &scope->index, err);
    ARRAY_FREE(&index.entries);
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

static bool log_arrivals(struct update *update, struct error *err)
{
    struct erik_scope *scope = update->scope;
    /* What the relay starts with arrived before any segment, which then holds only the index. */
    const struct file_set arrivals = scope->segments.count == 0
                                         ? (struct file_set){&scope->index, 1}
                                         : file_list_view(&update->arrivals);
    struct erik_segment *segment = open_segment(scope, update->now_s);
    if (segment == NULL)
        return fail_memory(err);
    segment->last_index = scope->index->hash;
    segment->modified_s = update->now_s;
    bool ok = true;
    for (size_t i = 0; ok && i < arrivals.count; i++)
        ok = object_of(arrivals.items[i])->is_unframed ||
             ARRAY_PUSH(&segment->objects, arrivals.items[i]);

    struct erik_message index = {.kind = ERIK_SEGMENT_INDEX,
                                 .scope = span_of_text(scope->host->name),
                                 .time_s = update->latest_s};
    for (size_t i = 0; ok && i < scope->segments.count; i++) {
        const struct erik_entry entry = {.hash = scope->segments.items[i].last_index,
                                         .time_s = scope->segments.items[i].start_s};
        ok = ARRAY_PUSH(&index.entries, entry);
    }
    ok = ok ? renew(update, &index, &scope->segment_index, err) : fail_memory(err);
    ARRAY_FREE(&index.entries);
    return ok;
}

bool erik_scope_update(struct erik_scope *scope, struct erik_shelf *shelf,
                       const struct listing *listing, int64_t now_s, struct error *err)
{
    const struct file_set files =
        file_set_under(listing_files(listing), span_of_text(scope->host->prefix));
    struct update update = {.scope = scope, .shelf = shelf, .now_s = now_s, .latest_s = INT64_MIN};
    struct file_changes changes = {0};
    struct file_list manifests = {0};

    bool ok = file_set_diff(file_list_view(&scope->files), files, &changes, err) &&
              file_set_copy(files, &scope->files, err);
    if (changes.count > 0)
        scope->modified_s = now_s;
    for (size_t i = 0; ok && i < changes.count; i++)
        ok = changes.items[i].after == NULL ||
             ARRAY_PUSH(&update.arrivals, changes.items[i].after) || fail_memory(err);
    ok = ok && current_manifests(files, listing->step->time_s, &manifests, err) &&
         renew_tree(&update, &manifests, err);
    for (size_t i = 0; ok && i < update.arrivals.count; i++) {
        const struct file *file = update.arrivals.items[i];
        ok = map_put(&shelf->by_hash, digest_span(&file->hash), file) || fail_memory(err);
    }
    if (ok && update.arrivals.count > 0 && scope->index != NULL)
        ok = log_arrivals(&update, err);

    ARRAY_FREE(&manifests);
    ARRAY_FREE(&changes);
    ARRAY_FREE(&update.arrivals);
    return ok;
}

void erik_scope_free(struct erik_scope *scope)
{
    for (size_t i = 0; i < scope->segments.count; i++)
        ARRAY_FREE(&scope->segments.items[i].objects);
    ARRAY_FREE(&scope->segments);
    ARRAY_FREE(&scope->files);
}
