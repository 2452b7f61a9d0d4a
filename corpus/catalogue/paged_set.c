#include "corpus/catalogue/paged_set.h"

struct file_pages {
    ARRAY_MEMBERS(struct file_page);
};

/* A set in one piece counts as cut into pages, so that its next version can share them. */
static size_t count_pages(struct paged_set set)
{
    if (set.page_count > 0)
        return set.page_count;
    return MAX_OF(set.count / PAGE_FILES, 1U);
}

static struct file_set page_at(struct paged_set set, size_t index)
{
    if (set.page_count > 0)
        return (struct file_set){set.pages[index].items, set.pages[index].count};
    if (count_pages(set) == 1)
        return (struct file_set){set.items, set.count};
    const size_t first = index * PAGE_FILES;
    const bool is_last = index + 1 == count_pages(set);
    return (struct file_set){set.items + first, is_last ? set.count - first : PAGE_FILES};
}

/* The page on which a URI stands or belongs. */
static size_t page_of_uri(struct paged_set set, const char *uri)
{
    size_t low = 0;
    for (size_t high = count_pages(set); high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(page_at(set, middle).items[0]->uri, uri) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct file_set paged_run(struct paged_set set, size_t at)
{
    if (set.page_count == 0)
        return (struct file_set){set.items + at, set.count - at};
    size_t low = 0;
    for (size_t high = set.page_count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (set.pages[middle].first <= at)
            low = middle;
        else
            high = middle;
    }
    const struct file_page page = set.pages[low];
    return (struct file_set){page.items + (at - page.first), page.count - (at - page.first)};
}

const struct file *paged_find(struct paged_set set, const char *uri)
{
    return file_set_find(page_at(set, page_of_uri(set, uri)), uri);
}

size_t paged_common_run(struct paged_set a, size_t in_a, struct paged_set b, size_t in_b)
{
    size_t run = 0;
    while (in_a + run < a.count && in_b + run < b.count) {
        const struct file_set left = paged_run(a, in_a + run);
        const struct file_set right = paged_run(b, in_b + run);
        const size_t most = MIN_OF(left.count, right.count);
        size_t same = left.items == right.items ? most : 0;
        while (same < most && left.items[same] == right.items[same])
            same++;
        run += same;
        if (same < most)
            break;
    }
    return run;
}

struct paged_set paged_keep(struct file_set set, struct arena *arena)
{
    set.items = arena_copy(arena, set.items, set.count, sizeof *set.items);
    return paged_view(set);
}

static void add_pages(struct file_pages *pages, struct paged_set piece, uint32_t *count)
{
    for (size_t i = 0; piece.count > 0 && i < count_pages(piece); i++) {
        const struct file_set page = page_at(piece, i);
        ARRAY_PUSH(pages, ((struct file_page){page.items, *count, (uint32_t)page.count}));
        *count += (uint32_t)page.count;
    }
}

static struct paged_set change_page(struct file_set page, const struct file_change *changes,
                                    size_t change_count, struct arena *arena)
{
    if (change_count == 0)
        return paged_view(page);
    SCOPED_MEMORY struct file_list merged = {0};
    file_set_apply(page, changes, change_count, &merged);
    return paged_keep(file_list_view(&merged), arena);
}

struct paged_set paged_apply(struct paged_set set, const struct file_changes *changes,
                             struct arena *arena)
{
    if (changes->count == 0)
        return set;
    if (count_pages(set) == 1)
        return change_page(page_at(set, 0), changes->items, changes->count, arena);
    SCOPED_MEMORY struct file_pages pages = {0};
    uint32_t count = 0;
    size_t next = 0;
    size_t next_page = page_of_uri(set, file_change_uri(&changes->items[0]));
    for (size_t i = 0; i < count_pages(set); i++) {
        const size_t first = next;
        while (next_page == i && ++next < changes->count)
            next_page = page_of_uri(set, file_change_uri(&changes->items[next]));
        add_pages(&pages, change_page(page_at(set, i), changes->items + first, next - first, arena),
                  &count);
    }
    return (struct paged_set){.pages =
                                  arena_copy(arena, pages.items, pages.count, sizeof *pages.items),
                              .count = count,
                              .page_count = (uint32_t)pages.count};
}

void paged_copy(struct paged_set set, struct file_list *out)
{
    ARRAY_RESERVE(out, set.count);
    for (out->count = 0; out->count < set.count;) {
        const struct file_set run = paged_run(set, out->count);
        memcpy(out->items + out->count, run.items, run.count * sizeof *run.items);
        out->count += run.count;
    }
}

void paged_diff(struct paged_set from, struct paged_set to, struct file_changes *out)
{
    out->count = 0;
    for (size_t from_at = 0, to_at = 0;;) {
        const size_t same = paged_common_run(from, from_at, to, to_at);
        from_at += same;
        to_at += same;
        struct file_change change = {from_at < from.count ? paged_at(from, from_at) : NULL,
                                     to_at < to.count ? paged_at(to, to_at) : NULL};
        if (change.before == NULL && change.after == NULL)
            return;
        int order = 0;
        if (change.before != NULL && change.after != NULL)
            order = strcmp(change.before->uri, change.after->uri);
        if (order < 0)
            change.after = NULL;
        if (order > 0)
            change.before = NULL;
        from_at += change.before != NULL;
        to_at += change.after != NULL;
        ARRAY_PUSH(out, change);
    }
}
