#include "corpus/catalogue/tree.h"

#include <errno.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/rng.h"
#include "corpus/catalogue/uri.h"

static bool stamp_folder(void *context, const struct fs_entry *entry, struct error *err)
{
    (void)context;
    if (!S_ISDIR(entry->status->st_mode))
        return true;
    /* An rsync module stays, even when it has nothing in it. */
    const char *slash = strchr(entry->relative, '/');
    const bool is_in_module = slash != NULL && strchr(slash + 1, '/') != NULL;
    if (is_in_module && rmdir(entry->path) == 0)
        return true;
    return fs_set_mtime(entry->path, CONSTANT_MTIME_S, err);
}

bool tree_stamp_folders(const char *root, struct error *err)
{
    return fs_walk(root, stamp_folder, NULL, err);
}

static int compare_scattered(const void *a, const void *b)
{
    const uint64_t rank_a = rng_entity(span_of_text(file_change_uri(a)));
    const uint64_t rank_b = rng_entity(span_of_text(file_change_uri(b)));
    return ORDER_OF(rank_a, rank_b);
}

static bool apply_change(const char *path, const struct file_change *change, struct buf *bytes,
                         struct error *err)
{
    if (change->after == NULL)
        return unlink(path) == 0 || errno == ENOENT || fail_errno(err, "cannot remove %s", path);
    buf_clear(bytes);
    return object_read(change->after, bytes, err) && fs_write(path, buf_span(bytes), err) &&
           fs_set_mtime(path, change->after->mtime_s, err);
}

/* Applies either the withdrawals or the rest. */
static bool apply_changes(const char *root, const struct file_changes *changes, bool withdrawals,
                          struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    SCOPED(buf_free) struct buf bytes = {0};
    for (size_t i = 0; i < changes->count; i++) {
        const struct file_change *change = &changes->items[i];
        if ((change->after == NULL) != withdrawals)
            continue;
        buf_clear(&path);
        buf_printf(&path, "%s/%s", root, uri_cache_path(file_change_uri(change)));
        if (!apply_change(buf_text(&path), change, &bytes, err))
            return false;
    }
    return tree_stamp_folders(root, err);
}

/*
 * Some file systems list a folder in the order of writing, and sorted names would flatter rsync's
 * prefix compression. Withdrawals go first, since a file may take the name of a folder.
 */
static bool apply_scattered(const char *root, struct file_changes *changes, struct error *err)
{
    ARRAY_SORT(changes, compare_scattered);
    return fs_make_folders(root, err) && apply_changes(root, changes, true, err) &&
           apply_changes(root, changes, false, err);
}

bool tree_write(const char *root, struct file_set objects, struct error *err)
{
    SCOPED_MEMORY struct file_changes additions = {0};
    file_set_diff((struct file_set){0}, objects, &additions);
    return apply_scattered(root, &additions, err);
}

bool tree_update(const char *root, const struct file_change *changes, size_t change_count,
                 struct error *err)
{
    SCOPED_MEMORY struct file_changes copy = {0};
    for (size_t i = 0; i < change_count; i++)
        ARRAY_PUSH(&copy, changes[i]);
    return apply_scattered(root, &copy, err);
}

static bool link_entry(void *copy, const struct fs_entry *entry, struct error *err)
{
    SCOPED(buf_free) struct buf joined = {0};
    buf_printf(&joined, "%s/%s", *(const char **)copy, entry->relative);
    const char *path = buf_text(&joined);
    if (S_ISDIR(entry->status->st_mode))
        return fs_make_folders(path, err);
    if (link(entry->path, path) == 0)
        return true;
    if (!fs_make_parents(path, err))
        return false;
    return link(entry->path, path) == 0 || fail_errno(err, "cannot make %s", path);
}

bool tree_link(const char *root, const char *copy, struct error *err)
{
    return fs_walk(root, link_entry, &copy, err);
}
