/* What is known of a file without reading it, and sorted sets of such files. */
#pragma once

#include "base/array.h"
#include "base/digest.h"
#include "base/error.h"

enum object_type {
    OBJECT_ROA,
    OBJECT_MANIFEST,
    OBJECT_CRL,
    OBJECT_CERTIFICATE,
    OBJECT_OTHER,
    OBJECT_TYPE_COUNT
};

/* By the extension of a name or URI. */
enum object_type object_type_of(const char *name);
const char *object_type_name(enum object_type type);

struct file {
    const char *uri;
    struct digest hash;
    uint32_t size;
    int64_t mtime_s;
};

/* A view of files in the byte order of their URIs. It owns nothing. */
struct file_set {
    const struct file *const *items;
    size_t count;
};

/* The same, owning the array but not the files. Free it with ARRAY_FREE. */
struct file_list {
    ARRAY_MEMBERS(const struct file *);
};

/* An addition has no `before`, and a withdrawal no `after`. */
struct file_change {
    const struct file *before;
    const struct file *after;
};

struct file_changes {
    ARRAY_MEMBERS(struct file_change);
};

static inline struct file_set file_list_view(const struct file_list *list)
{
    return (struct file_set){list->items, list->count};
}

static inline const char *file_change_uri(const struct file_change *change)
{
    /* Analysers cannot see that a change has at least one side. */
    if (change->after == NULL && change->before == NULL)
        __builtin_unreachable();
    return change->after != NULL ? change->after->uri : change->before->uri;
}

/*
 * For a loop over many changes that is at `at`: starts to load the files and URIs that come next.
 * They lie all over memory, and waiting for it takes longer than most work on them.
 */
static inline void file_changes_prefetch(const struct file_change *changes, size_t count, size_t at)
{
    enum { URIS_AHEAD = 6, FILES_AHEAD = 12, LINE_BYTES = 64 };
    if (at + FILES_AHEAD >= count)
        return;
    const struct file_change *far = &changes[at + FILES_AHEAD];
    const char *uri = file_change_uri(&changes[at + URIS_AHEAD]);
    const struct file *files[] = {far->before, far->after};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] != NULL) {
            __builtin_prefetch(files[i]);
            __builtin_prefetch(files[i] + 1);
        }
    }
    __builtin_prefetch(uri);
    __builtin_prefetch(uri + LINE_BYTES);
}

/* The same for a loop over a set. */
static inline void file_set_prefetch(struct file_set set, size_t at)
{
    enum { URIS_AHEAD = 8, FILES_AHEAD = 16, LINE_BYTES = 64 };
    if (at + FILES_AHEAD >= set.count)
        return;
    __builtin_prefetch(set.items[at + FILES_AHEAD]);
    __builtin_prefetch(set.items[at + FILES_AHEAD] + 1);
    const char *uri = set.items[at + URIS_AHEAD]->uri;
    if (uri != NULL) {
        __builtin_prefetch(uri);
        __builtin_prefetch(uri + LINE_BYTES);
    }
}

/* Whether both are absent, or have the same content. */
static inline bool files_match(const struct file *a, const struct file *b)
{
    return a == b || (a != NULL && b != NULL && digest_equal(&a->hash, &b->hash));
}

/* NULL if there is none. */
const struct file *file_set_find(struct file_set set, const char *uri);
/* The files whose URI starts with `prefix`. */
struct file_set file_set_under(struct file_set set, struct span prefix);
/* The same for a set that starts with them, in the time of those alone. */
struct file_set file_set_leading(struct file_set set, struct span prefix);
uint64_t file_set_bytes(struct file_set set);
/* RRDP can name both "a" and "a/b", which no folder, and so no rsync module, can hold. */
bool file_set_check_is_tree(struct file_set set, struct error *err);

/* By URI. Those of one URI keep their order. */
void file_list_sort(struct file_list *list);
void file_changes_sort(struct file_changes *changes);

/* Each of these replaces what `out` held. `changes` are sorted, with at most one for each URI. */
void file_set_copy(struct file_set set, struct file_list *out);
void file_set_apply(struct file_set set, const struct file_change *changes, size_t change_count,
                    struct file_list *out);
/* The changes of content that lead from one set to another. */
void file_set_diff(struct file_set from, struct file_set to, struct file_changes *out);
