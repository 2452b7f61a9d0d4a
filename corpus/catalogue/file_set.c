#include "corpus/catalogue/file_set.h"

static const struct {
    const char *extension;
    const char *name;
} object_types[OBJECT_TYPE_COUNT] = {
    [OBJECT_ROA] = {".roa", "ROA"}, [OBJECT_MANIFEST] = {".mft", "manifest"},
    [OBJECT_CRL] = {".crl", "CRL"}, [OBJECT_CERTIFICATE] = {".cer", "certificate"},
    [OBJECT_OTHER] = {"", "other"},
};

enum object_type object_type_of(const char *name)
{
    enum { EXTENSION_BYTES = 4 };
    const size_t len = strlen(name);
    enum object_type type = len >= EXTENSION_BYTES ? 0 : OBJECT_OTHER;
    while (type < OBJECT_OTHER &&
           memcmp(name + len - EXTENSION_BYTES, object_types[type].extension, EXTENSION_BYTES) != 0)
        type++;
    return type;
}

const char *object_type_name(enum object_type type)
{
    return object_types[type].name;
}

/* How many files sort before `prefix`; with `inclusive`, those that start with it count too. */
static size_t count_before(struct file_set set, struct span prefix, bool inclusive)
{
    size_t low = 0;
    for (size_t high = set.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = strncmp(set.items[middle]->uri, (const char *)prefix.data, prefix.len);
        if (order < 0 || (inclusive && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The same in steps that double, which reads only a few files if the answer is small. */
static size_t count_few_before(struct file_set set, struct span prefix, bool inclusive)
{
    size_t low = 0;
    for (size_t step = 1; low + step < set.count; low += step, step *= 2) {
        if (count_before((struct file_set){set.items + low + step - 1, 1}, prefix, inclusive) ==
            0) {
            set.count = low + step - 1;
            break;
        }
    }
    if (low >= set.count)
        return low;
    return low +
           count_before((struct file_set){set.items + low, set.count - low}, prefix, inclusive);
}

const struct file *file_set_find(struct file_set set, const char *uri)
{
    for (size_t low = 0, high = set.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = strcmp(set.items[middle]->uri, uri);
        if (order == 0)
            return set.items[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

struct file_set file_set_under(struct file_set set, struct span prefix)
{
    if (set.count == 0)
        return set;
    const size_t first = count_before(set, prefix, false);
    return (struct file_set){set.items + first, count_before(set, prefix, true) - first};
}

struct file_set file_set_leading(struct file_set set, struct span prefix)
{
    return (struct file_set){set.items, count_few_before(set, prefix, true)};
}

uint64_t file_set_bytes(struct file_set set)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < set.count; i++)
        bytes += set.items[i]->size;
    return bytes;
}

bool file_set_check_is_tree(struct file_set set, struct error *err)
{
    for (size_t i = 0; i < set.count; i++) {
        const char *uri = set.items[i]->uri;
        const size_t len = strlen(uri);
        for (size_t j = i + 1; j < set.count && strncmp(set.items[j]->uri, uri, len) == 0; j++) {
            if (set.items[j]->uri[len] == '/')
                return fail(err, "%s is both a file and a folder", uri);
        }
    }
    return true;
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(const struct file *const *)a)->uri, (*(const struct file *const *)b)->uri);
}

void file_list_sort(struct file_list *list)
{
    array_sort_stable(list->items, list->count, sizeof *list->items, compare_files);
}

static int compare_changes(const void *a, const void *b)
{
    return strcmp(file_change_uri(a), file_change_uri(b));
}

void file_changes_sort(struct file_changes *changes)
{
    array_sort_stable(changes->items, changes->count, sizeof *changes->items, compare_changes);
}

void file_set_copy(struct file_set set, struct file_list *out)
{
    file_set_apply(set, NULL, 0, out);
}

/* How many files sort before a change. Finding its very file reads no URI. */
static size_t count_before_change(struct file_set set, const struct file_change *change)
{
    enum { NEAR = 512 };
    for (size_t i = 0; change->before != NULL && i < MIN_OF(set.count, (size_t)NEAR); i++) {
        if (set.items[i] == change->before)
            return i;
    }
    return count_few_before(set, span_of_text(file_change_uri(change)), false);
}

static bool only_replace(const struct file_change *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (changes[i].before == NULL || changes[i].after == NULL)
            return false;
    }
    return count > 0;
}

/* Stops at the first file that the list lacks. Merging the same changes then finishes the work. */
static bool replace_in_place(struct file_list *list, const struct file_change *changes,
                             size_t count)
{
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        if (at < list->count)
            at += count_before_change((struct file_set){list->items + at, list->count - at},
                                      &changes[i]);
        if (at == list->count || list->items[at] != changes[i].before)
            return false;
        list->items[at++] = changes[i].after;
    }
    return true;
}

void file_set_apply(struct file_set set, const struct file_change *changes, size_t change_count,
                    struct file_list *out)
{
    /* Most deltas only replace files, and so need not take the time of the whole set. */
    if (set.items == out->items && set.count == out->count && only_replace(changes, change_count) &&
        replace_in_place(out, changes, change_count))
        return;
    /* A new array, because `set` may be a view of `out`. */
    struct file_list merged = {0};
    ARRAY_RESERVE(&merged, set.count + change_count + 1);
    size_t at = 0;
    for (size_t i = 0; i < change_count; i++) {
        if (at < set.count) {
            const size_t kept =
                count_before_change((struct file_set){set.items + at, set.count - at}, &changes[i]);
            memcpy(merged.items + merged.count, set.items + at, kept * sizeof *set.items);
            merged.count += kept;
            at += kept;
        }
        if (at < set.count && (set.items[at] == changes[i].before ||
                               strcmp(set.items[at]->uri, file_change_uri(&changes[i])) == 0))
            at++;
        if (changes[i].after != NULL)
            merged.items[merged.count++] = changes[i].after;
    }
    for (; at < set.count; at++)
        merged.items[merged.count++] = set.items[at];
    ARRAY_FREE(out);
    *out = merged;
}

/* Takes the next file of each set, or of only one if the other lacks that URI. */
static struct file_change pair_up(struct file_set from, size_t *from_at, struct file_set to,
                                  size_t *to_at)
{
    int order = *from_at == from.count ? 1 : -1;
    if (*from_at < from.count && *to_at < to.count) {
        const struct file *before = from.items[*from_at];
        const struct file *after = to.items[*to_at];
        order = before == after ? 0 : strcmp(before->uri, after->uri);
    }
    return (struct file_change){order <= 0 ? from.items[(*from_at)++] : NULL,
                                order >= 0 ? to.items[(*to_at)++] : NULL};
}

void file_set_diff(struct file_set from, struct file_set to, struct file_changes *out)
{
    out->count = 0;
    for (size_t from_at = 0, to_at = 0; from_at < from.count || to_at < to.count;) {
        if (from_at < from.count && to_at < to.count && from.items[from_at] != to.items[to_at]) {
            file_set_prefetch(from, from_at);
            file_set_prefetch(to, to_at);
        }
        const struct file_change change = pair_up(from, &from_at, to, &to_at);
        if (!files_match(change.before, change.after))
            ARRAY_PUSH(out, change);
    }
}
