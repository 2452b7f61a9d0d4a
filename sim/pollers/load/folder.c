#include "sim/pollers/load/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"

#define LIST_NAME ".rpkisim-load"
#define LIST_HEADING "rpkisim load, version 1"

/* A name as the list has it: without the number of a version. */
static struct span key_of(const char *name, struct buf *key)
{
    struct span rest = span_of_text(name);
    uint64_t version = 0;
    if (span_equal(span_take_until(&rest, '/'), SPAN(LOAD_VERSIONS)) &&
        text_to_uint(span_take_until(&rest, '/'), &version))
        buf_printf(key, LOAD_VERSIONS "/*%s%.*s", rest.len > 0 ? "/" : "", SPAN_ARGS(rest));
    else
        buf_add_text(key, name);
    return buf_span(key);
}

/* The folders above it are kept with a final slash. */
static void remember(struct load_folder *folder, struct span key)
{
    const char *copy = arena_text(&folder->arena, key);
    for (size_t len = 1; len <= key.len; len++) {
        if (len == key.len || copy[len - 1] == '/')
            map_put(&folder->own, span_of(copy, len), copy);
    }
}

static bool is_own(const struct load_folder *folder, const struct fs_entry *entry)
{
    const char *name = entry->path + strlen(folder->root) + 1;
    const bool is_folder = S_ISDIR(entry->status->st_mode);
    struct span rest = span_of_text(name);
    if (span_equal(span_take_until(&rest, '/'), SPAN(LOAD_SCRATCH)))
        return is_folder || rest.len > 0;
    if (!is_folder &&
        span_starts_with(span_of_text(strrchr(entry->path, '/') + 1), SPAN(FS_PARTIAL_PREFIX)))
        return true;
    SCOPED(buf_free) struct buf key = {0};
    key_of(name, &key);
    if (is_folder)
        buf_add_byte(&key, '/');
    return map_get(&folder->own, buf_span(&key)) != NULL;
}

static bool is_root(const struct load_folder *folder, const struct fs_entry *entry)
{
    return strlen(entry->path) <= strlen(folder->root) + 1;
}

static bool check_entry(void *context, const struct fs_entry *entry, struct error *err)
{
    const struct load_folder *folder = context;
    if (is_root(folder, entry) || strcmp(entry->relative, LIST_NAME) == 0 || is_own(folder, entry))
        return true;
    return fail(err, "%s holds %s, which load did not write; give it an empty folder", folder->root,
                entry->relative);
}

static bool remove_entry(void *context, const struct fs_entry *entry, struct error *err)
{
    const struct load_folder *folder = context;
    if (is_root(folder, entry) || !is_own(folder, entry))
        return true;
    const int status = S_ISDIR(entry->status->st_mode) ? rmdir(entry->path) : unlink(entry->path);
    return status == 0 || errno == ENOTEMPTY || fail_errno(err, "cannot remove %s", entry->path);
}

static bool read_list(struct load_folder *folder, const char *path, struct error *err)
{
    SCOPED(buf_free) struct buf text = {0};
    if (!fs_read(path, sink_into(&text), err))
        return false;
    struct span rest = buf_span(&text);
    if (rest.len > 0 && !span_equal(span_take_until(&rest, '\n'), SPAN(LIST_HEADING)))
        return fail(err, "%s is not a list that this release wrote; give an empty folder", path);
    while (rest.len > 0)
        remember(folder, span_take_until(&rest, '\n'));
    return true;
}

static bool take_over(struct load_folder *folder, struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    const char *list = load_folder_path(folder, LIST_NAME, &path);
    if (access(list, F_OK) != 0 && !fs_walk(folder->root, check_entry, folder, err))
        return false;
    folder->list_fd = open(list, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (folder->list_fd < 0)
        return fail_errno(err, "cannot write to %s", list);
    if (flock(folder->list_fd, LOCK_EX | LOCK_NB) != 0)
        return fail(err, "another load is using %s", folder->root);
    if (!read_list(folder, list, err) || !fs_walk(folder->root, check_entry, folder, err) ||
        !fs_walk(folder->root, remove_entry, folder, err))
        return false;
    map_free(&folder->own);
    folder->own = (struct map){0};
    if (ftruncate(folder->list_fd, 0) != 0)
        return fail_errno(err, "%s", list);
    return fs_write_all(folder->list_fd, SPAN(LIST_HEADING "\n"), err) || fail_in(err, "%s", list);
}

bool load_folder_open(struct load_folder *folder, const char *path, struct error *err)
{
    char root[PATH_MAX];
    *folder = (struct load_folder){.list_fd = -1};
    if (!fs_make_folders(path, err))
        return false;
    if (realpath(path, root) == NULL)
        return fail_errno(err, "%s", path);
    if (strcmp(root, "/") == 0)
        return fail(err, "/ is not empty; give it an empty folder");
    folder->root = arena_text(&folder->arena, span_of_text(root));
    if (take_over(folder, err))
        return true;
    folder->root = NULL;
    return false;
}

bool load_folder_close(struct load_folder *folder, struct error *err)
{
    SCOPED(buf_free) struct buf list = {0};
    bool ok = true;
    if (folder->root != NULL)
        ok = fs_walk(folder->root, remove_entry, folder, err) &&
             fs_remove_tree(load_folder_path(folder, LIST_NAME, &list), err);
    if (folder->list_fd >= 0)
        close(folder->list_fd);
    map_free(&folder->own);
    arena_free(&folder->arena);
    return ok;
}

bool load_folder_claim(struct load_folder *folder, const char *name, struct error *err)
{
    SCOPED(buf_free) struct buf key = {0};
    if (map_get(&folder->own, key_of(name, &key)) != NULL)
        return true;
    remember(folder, buf_span(&key));
    buf_add_byte(&key, '\n');
    return fs_write_all(folder->list_fd, buf_span(&key), err) ||
           fail_in(err, "%s/" LIST_NAME, folder->root);
}

bool load_folder_remove(struct load_folder *folder, const char *name, struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    struct stat status;
    const struct fs_entry entry = {load_folder_path(folder, name, &path), name, &status};
    if (lstat(entry.path, &status) != 0)
        return errno == ENOENT || fail_errno(err, "%s", entry.path);
    if (S_ISDIR(status.st_mode))
        return fs_walk(entry.path, remove_entry, folder, err);
    if (!remove_entry(folder, &entry, err))
        return false;
    do
        path.len = (size_t)(strrchr(buf_text(&path), '/') - buf_text(&path));
    while (path.len > strlen(folder->root) && rmdir(buf_text(&path)) == 0);
    return true;
}

const char *load_folder_path(const struct load_folder *folder, const char *name, struct buf *path)
{
    buf_clear(path);
    buf_printf(path, "%s/%s", folder->root, name);
    return buf_text(path);
}
