#include "corpus/journal.h"

#include "corpus/discovery.h"

static void inventory_remove(struct inventory *inventory, const struct file *file)
{
    struct inventory one = {0};
    inventory_add(&one, file);
    inventory_subtract(inventory, &one);
}

bool journals_open(struct journals *journals, const struct corpus *corpus,
                   const struct locations *locations, struct error *err)
{
    *journals = (struct journals){.locations = locations,
                                  .items = calloc(locations->count + 1, sizeof *journals->items),
                                  .step = corpus->baseline};
    bool ok = journals->items != NULL || fail_memory(err);
    for (size_t i = 0; ok && i < locations->count; i++) {
        struct file_set files = {0};
        ok = journals_files(journals, i, &files, err);
        for (size_t j = 0; j < files.count; j++)
            inventory_add(&journals->items[i].inventory, files.items[j]);
    }
    return ok;
}

static bool note_change(struct journals *journals, struct journal *journal,
                        const struct file_change *change, struct journal_mark mark)
{
    const struct span uri = span_of_text(file_change_uri(change));
    if (change->before != NULL)
        inventory_remove(&journal->inventory, change->before);
    if (change->after != NULL)
        inventory_add(&journal->inventory, change->after);
    const struct journal_mark *last =
        journal->marks.count > 0 ? &journal->marks.items[journal->marks.count - 1] : NULL;
    if ((last == NULL || last->depth != mark.depth || last->time_s != mark.time_s) &&
        !ARRAY_PUSH(&journal->marks, mark))
        return false;
    journal->marks.items[journal->marks.count - 1].count += change->after != NULL;

    struct journal_entry *previous = map_get(&journals->latest, uri);
    if (previous != NULL && previous->depth == mark.depth) {
        previous->change.after = change->after;
        return true;
    }
    if (previous != NULL)
        previous->is_superseded = true;
    const struct journal_entry fresh = {
        .change = *change, .previous = previous, .depth = mark.depth};
    struct journal_entry *entry = arena_copy(&journals->arena, &fresh, 1, sizeof fresh);
    return entry != NULL && ARRAY_PUSH(&journal->entries, entry) &&
           map_put(&journals->latest, uri, entry);
}

bool journals_advance(struct journals *journals, const struct step *step, bool as_batch,
                      struct error *err)
{
    const struct locations *locations = journals->locations;
    while (journals->step->depth < step->depth) {
        const struct step *next = journals->step = step_at_depth(step, journals->step->depth + 1);
        const struct journal_mark mark = {as_batch ? step->depth : next->depth, 0, next->time_s};
        uint32_t at = 0;
        for (size_t i = 0; i < next->change_count; i++) {
            const char *uri = file_change_uri(&next->changes[i]);
            if (!span_starts_with(span_of_text(uri), span_of_text(locations->items[at].prefix)))
                at = location_of(locations, uri);
            if (!note_change(journals, &journals->items[at], &next->changes[i], mark))
                return fail_memory(err);
        }
    }
    return true;
}

/* Applies all that the listing lacks at once, where listing_seek would go step by step. */
static bool catch_up(struct journals *journals, struct error *err)
{
    struct listing *listing = &journals->listing;
    if (listing->step == NULL && !listing_seek(listing, step_at_depth(journals->step, 0), err))
        return false;
    if (listing->step == journals->step)
        return true;
    struct file_changes changes = {0};
    bool ok = true;
    for (size_t i = 0; i < journals->locations->count; i++) {
        const struct journal *journal = &journals->items[i];
        struct file_change net;
        for (size_t j = journal_since(journal, listing->step->depth);
             ok && j < journal->entries.count; j++)
            ok = !journal_net_change(journal->entries.items[j], listing->step->depth, &net) ||
                 ARRAY_PUSH(&changes, net);
    }
    file_changes_sort(&changes);
    ok = (ok || fail_memory(err)) &&
         file_set_apply(listing_files(listing), changes.items, changes.count, &listing->files, err);
    listing->step = journals->step;
    ARRAY_FREE(&changes);
    return ok;
}

bool journals_files(struct journals *journals, size_t location, struct file_set *files,
                    struct error *err)
{
    if (!catch_up(journals, err))
        return false;
    *files = file_set_under(listing_files(&journals->listing),
                            span_of_text(journals->locations->items[location].prefix));
    return true;
}

void journals_free(struct journals *journals)
{
    for (size_t i = 0; journals->items != NULL && i < journals->locations->count; i++) {
        ARRAY_FREE(&journals->items[i].entries);
        ARRAY_FREE(&journals->items[i].marks);
    }
    free(journals->items);
    listing_free(&journals->listing);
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

bool journal_net_change(const struct journal_entry *entry, uint32_t depth, struct file_change *net)
{
    if (entry->is_superseded)
        return false;
    net->after = entry->change.after;
    while (entry->previous != NULL && entry->previous->depth > depth)
        entry = entry->previous;
    net->before = entry->change.before;
    return net->before != net->after && (net->before == NULL || net->after == NULL ||
                                         !digest_equal(&net->before->hash, &net->after->hash));
}
