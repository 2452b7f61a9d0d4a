#include "corpus/history/journal.h"

#include "corpus/history/discovery.h"

void journals_open(struct journals *journals, const struct corpus *corpus,
                   const struct locations *locations)
{
    *journals = (struct journals){.locations = locations,
                                  .items = xcalloc(locations->count, sizeof *journals->items),
                                  .step = corpus->baseline};
    for (size_t i = 0; i < locations->count; i++) {
        journals->items[i].listing = listing_of(&locations->items[i]);
        const struct file_set files = journals_files(journals, i);
        for (size_t j = 0; j < files.count; j++) {
            file_set_prefetch(files, j);
            inventory_add(&journals->items[i].inventory, files.items[j]);
        }
        /* Few ask for the files again, and then mostly at another step. */
        listing_free(&journals->items[i].listing);
    }
}

static void note_change(struct journals *journals, struct journal *journal,
                        const struct file_change *change, struct journal_mark mark)
{
    const struct span uri = span_of_text(file_change_uri(change));
    const uint64_t old_bytes = journal->inventory.bytes;
    if (change->before != NULL)
        inventory_remove(&journal->inventory, change->before);
    if (change->after != NULL)
        inventory_add(&journal->inventory, change->after);
    journal->resized_bytes +=
        MAX_OF(journal->inventory.bytes, old_bytes) - MIN_OF(journal->inventory.bytes, old_bytes);
    const struct journal_mark *last =
        journal->marks.count > 0 ? &journal->marks.items[journal->marks.count - 1] : NULL;
    if (last == NULL || last->depth != mark.depth || last->time_s != mark.time_s)
        ARRAY_PUSH(&journal->marks, mark);
    journal->marks.items[journal->marks.count - 1].count += change->after != NULL;

    struct journal_entry *previous = map_get(&journals->latest, uri);
    if (previous != NULL && previous->depth == mark.depth) {
        previous->change.after = change->after;
        return;
    }
    if (previous != NULL)
        previous->is_superseded = true;
    const struct journal_entry fresh = {
        .change = *change, .previous = previous, .depth = mark.depth};
    struct journal_entry *entry = arena_copy(&journals->arena, &fresh, 1, sizeof fresh);
    ARRAY_PUSH(&journal->entries, entry);
    map_put(&journals->latest, uri, entry);
}

static void note_step(struct journals *journals, const struct step *step, uint32_t published_depth)
{
    const struct locations *locations = journals->locations;
    const struct journal_mark mark = {
        .depth = published_depth, .time_s = step->time_s, .shown_s = journals->now_s};
    uint32_t at = 0;
    for (size_t i = 0; i < step->change_count; i++) {
        file_changes_prefetch(step->changes, step->change_count, i);
        const struct file_change *change = &step->changes[i];
        const struct file *file = change->after != NULL ? change->after : change->before;
        if (!location_has(&locations->items[at], file))
            at = location_of_file(locations, file);
        note_change(journals, &journals->items[at], change, mark);
    }
    journals->step = step;
}

void journals_advance(struct journals *journals, const struct step *step, bool as_batch)
{
    SCOPED_MEMORY ARRAY(const struct step *) newest_first = {0};
    for (const struct step *at = step; at->depth > journals->step->depth; at = at->parent)
        ARRAY_PUSH(&newest_first, at);
    while (newest_first.count > 0) {
        const struct step *next = newest_first.items[--newest_first.count];
        note_step(journals, next, as_batch ? step->depth : next->depth);
    }
}

struct file_set journals_files(struct journals *journals, size_t location)
{
    struct listing *listing = &journals->items[location].listing;
    listing_seek(listing, journals->step);
    return listing_files(listing);
}

void journals_free(struct journals *journals)
{
    for (size_t i = 0; journals->items != NULL && i < journals->locations->count; i++) {
        ARRAY_FREE(&journals->items[i].entries);
        ARRAY_FREE(&journals->items[i].marks);
        listing_free(&journals->items[i].listing);
    }
    free(journals->items);
    map_free(&journals->latest);
    arena_free(&journals->arena);
}

size_t journal_since(const struct journal *journal, uint32_t depth)
{
    size_t low = 0;
    for (size_t high = journal->entries.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (journal->entries.items[middle]->depth <= depth)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct file_change journal_net_change(const struct journal_entry *entry, uint32_t depth)
{
    const struct journal_entry *first = entry;
    while (first->previous != NULL && first->previous->depth > depth)
        first = first->previous;
    return (struct file_change){.before = first->change.before, .after = entry->change.after};
}

/* Whether no later entry under its URI was published by this depth. */
static bool stands_at(const struct journals *journals, const struct journal_entry *entry,
                      uint32_t depth)
{
    if (!entry->is_superseded)
        return true;
    const struct journal_entry *named = entry;
    while (named != NULL && named->change.before == NULL && named->change.after == NULL)
        named = named->previous;
    if (named == NULL)
        return false;
    const struct journal_entry *last =
        map_get(&journals->latest, span_of_text(file_change_uri(&named->change)));
    while (last->depth > depth)
        last = last->previous;
    return last == entry;
}

void journals_add_changes(const struct journals *journals, size_t location, uint32_t from_depth,
                          uint32_t to_depth, struct file_changes *changes)
{
    const struct journal *journal = &journals->items[location];
    const size_t end = journal_since(journal, to_depth);
    for (size_t i = journal_since(journal, from_depth); i < end; i++) {
        const struct journal_entry *entry = journal->entries.items[i];
        if (!stands_at(journals, entry, to_depth))
            continue;
        const struct file_change change = journal_net_change(entry, from_depth);
        if (!files_match(change.before, change.after))
            ARRAY_PUSH(changes, change);
    }
}

bool journals_have_replaced(const struct journals *journals, const struct file *file)
{
    const struct journal_entry *latest = map_get(&journals->latest, span_of_text(file->uri));
    return latest != NULL && !files_match(latest->change.after, file);
}

struct journal_stamp journals_stamp(const struct journals *journals, size_t first, size_t count)
{
    struct journal_stamp stamp = {0};
    for (size_t i = first; i < first + count; i++) {
        stamp.objects += journals->items[i].inventory.objects;
        stamp.bytes += journals->items[i].inventory.bytes;
        stamp.entries += journals->items[i].entries.count;
        stamp.resized_bytes += journals->items[i].resized_bytes;
    }
    return stamp;
}

bool journal_has_drifted(struct journal_stamp then, struct journal_stamp now, double share)
{
    return then.objects == 0 ||
           (double)(now.entries - then.entries) > share * (double)then.objects ||
           (double)(now.resized_bytes - then.resized_bytes) > share * (double)then.bytes;
}
