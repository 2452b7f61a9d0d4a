/*
 * A sorted set of files that never changes. Its next version shares every page that has no change,
 * so making that, keeping it and comparing the two take about the time and memory of the changes.
 */
#pragma once

#include "base/arena.h"
#include "corpus/catalogue/file_set.h"

enum { PAGE_FILES = 256 }; /* a page has up to twice as many */

struct file_page {
    const struct file *const *items;
    uint32_t first; /* the place in the set of the first of them */
    uint32_t count;
};

/* It owns nothing. `{0}` is empty. */
struct paged_set {
    union {
        const struct file *const *items; /* if it has no pages, but is in one piece */
        const struct file_page *pages;
    };
    uint32_t count;
    uint32_t page_count;
};

/* It borrows the array. */
static inline struct paged_set paged_view(struct file_set set)
{
    return (struct paged_set){.items = set.items, .count = (uint32_t)set.count};
}

/* The files from a place in it on that lie in one piece: at least one. */
struct file_set paged_run(struct paged_set set, size_t at);

static inline const struct file *paged_at(struct paged_set set, size_t at)
{
    return set.page_count == 0 ? set.items[at] : paged_run(set, at).items[0];
}

/* NULL if there is none. */
const struct file *paged_find(struct paged_set set, const char *uri);
/* How many files from these two places on are the very same ones. It reads none of them. */
size_t paged_common_run(struct paged_set a, size_t in_a, struct paged_set b, size_t in_b);

/* These two keep what is new in the arena. `changes` are as for file_set_apply. */
struct paged_set paged_keep(struct file_set set, struct arena *arena);
struct paged_set paged_apply(struct paged_set set, const struct file_changes *changes,
                             struct arena *arena);

/* These two replace what `out` held. */
void paged_copy(struct paged_set set, struct file_list *out);
/* Unlike file_set_diff, it takes another file with the same content for a change. */
void paged_diff(struct paged_set from, struct paged_set to, struct file_changes *out);
