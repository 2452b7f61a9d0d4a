#include "sim/sync/floor.h"

#include "corpus/ca/anatomy.h"
#include "corpus/ca/product.h"
#include "corpus/catalogue/uri.h"
#include "corpus/real/survey.h"

/* A key that reappears under another name is still held. */
static void index_withdrawn_keys(const struct file_changes *changes, struct map *by_key)
{
    for (size_t i = 0; i < changes->count; i++) {
        const struct file_change *change = &changes->items[i];
        const struct key *key = change->after == NULL ? anatomy_key(change->before) : NULL;
        if (key != NULL)
            map_put(by_key, key_id_span(&key->id), change->before);
    }
}

static uint64_t gained_bytes(struct file_change change, const struct map *withdrawn_by_key)
{
    if (change.before == NULL && withdrawn_by_key->count > 0) {
        const struct key *key = anatomy_key(change.after);
        if (key != NULL)
            change.before = map_get(withdrawn_by_key, key_id_span(&key->id));
    }
    return anatomy_new_bytes(change);
}

/* Keeps the additions that a validator has a use for: current manifests, and what they list. */
static void drop_unlisted(struct file_changes *changes, int64_t time_s)
{
    SCOPED_MEMORY struct file_list added = {0};
    SCOPED_MEMORY struct file_list manifests = {0};
    file_changes_sort(changes);
    for (size_t i = 0; i < changes->count; i++) {
        if (changes->items[i].after != NULL)
            ARRAY_PUSH(&added, changes->items[i].after);
    }
    const struct file_set all = file_list_view(&added);
    SCOPED_MEMORY bool *is_listed = xcalloc(all.count + 1, sizeof *is_listed);
    current_manifests(all, time_s, &manifests);
    for (size_t i = 0; i < manifests.count; i++) {
        const struct file *manifest = manifests.items[i];
        const struct paged_set listed = ((const struct issued_manifest *)manifest)->files;
        const struct file_set folder = file_set_under(all, uri_folder(manifest->uri));
        for (const struct file *const *at = folder.items; at < folder.items + folder.count; at++)
            is_listed[at - all.items] |=
                *at == manifest || files_match(paged_find(listed, (*at)->uri), *at);
    }
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < changes->count; i++) {
        if (changes->items[i].after == NULL || is_listed[next++])
            changes->items[kept++] = changes->items[i];
    }
    changes->count = kept;
}

static uint64_t floor_of(const struct published *published, struct file_changes *changes,
                         int64_t time_s)
{
    SCOPED(map_free) struct map withdrawn_by_key = {0};
    uint64_t bytes = 0;
    if (corpus_is_real(published->setup.corpus))
        drop_unlisted(changes, time_s);
    index_withdrawn_keys(changes, &withdrawn_by_key);
    for (size_t i = 0; i < changes->count; i++) {
        if (changes->items[i].after != NULL)
            bytes += gained_bytes(changes->items[i], &withdrawn_by_key);
    }
    return bytes;
}

/* Only a timeline is sure to have journals, and only it asks often enough to need them. */
static struct file_changes changes_between(const struct published *published, size_t source,
                                           uint32_t from_depth, uint32_t to_depth)
{
    struct file_changes changes = {0};
    if (published->setup.is_timeline)
        journals_add_changes(&published->journals, source, from_depth, to_depth, &changes);
    else
        location_changes_between(published_location(published, source),
                                 step_at_depth(published->step, from_depth),
                                 step_at_depth(published->step, to_depth), &changes);
    return changes;
}

static uint64_t count_between(const struct published *published, size_t source, uint32_t from_depth,
                              uint32_t to_depth)
{
    SCOPED_MEMORY struct file_changes changes =
        changes_between(published, source, from_depth, to_depth);
    return changes.count > 0 ? floor_of(published, &changes, published->step->time_s) : 0;
}

uint64_t floor_between(const struct published *published, size_t source, uint32_t from_depth,
                       uint32_t to_depth)
{
    if (!published->setup.is_timeline)
        return count_between(published, source, from_depth, to_depth);
    /* A class mostly lacks just what the class before it did. */
    const struct journal *journal = &published->journals.items[source];
    struct last_floor *last = &published->sources[source].last_floor;
    const size_t first = journal_since(journal, from_depth);
    const size_t end = journal_since(journal, to_depth);
    if (first != last->first_entry || end != last->end_entry)
        *last =
            (struct last_floor){first, end, count_between(published, source, from_depth, to_depth)};
    return last->bytes;
}

static uint64_t count_whole(const struct published *published, size_t source,
                            const struct step *step)
{
    SCOPED_MEMORY struct file_changes all = {0};
    location_changes_between(published_location(published, source), NULL, step, &all);
    return floor_of(published, &all, step->time_s);
}

/* How much more the keys and signatures of a source come to at the later of two depths. */
static int64_t growth_between(const struct published *published, size_t source, uint32_t from_depth,
                              uint32_t to_depth)
{
    SCOPED_MEMORY struct file_changes changes =
        changes_between(published, source, from_depth, to_depth);
    int64_t bytes = 0;
    for (size_t i = 0; i < changes.count; i++) {
        bytes += (int64_t)anatomy_new_bytes((struct file_change){.after = changes.items[i].after});
        bytes -= (int64_t)anatomy_new_bytes((struct file_change){.after = changes.items[i].before});
    }
    return bytes;
}

uint64_t floor_from_empty(const struct published *published, size_t source, uint32_t depth)
{
    if (!published->setup.is_timeline)
        return count_whole(published, source, step_at_depth(published->step, depth));
    /* A timeline has many cold starts, so each goes on from the count of the last. */
    struct whole_floor *last = &published->sources[source].whole_floor;
    if (!last->is_known)
        last->bytes = (int64_t)count_whole(published, source, published->setup.corpus->baseline);
    if (depth >= last->depth)
        last->bytes += growth_between(published, source, last->depth, depth);
    else
        last->bytes -= growth_between(published, source, depth, last->depth);
    last->is_known = true;
    last->depth = depth;
    return (uint64_t)MAX_OF(last->bytes, 0);
}
