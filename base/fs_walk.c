#include "base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <stdio.h>

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool fs_walk(const char *root, bool (*visit)(void *, const struct fs_entry *, struct error *),
             void *context, struct error *err)
{
    SCOPED_MEMORY char *copy = xstrdup(root);
    char *roots[] = {copy, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (walk == NULL)
        return fail_errno(err, "%s", root);
    bool ok = true;
    while (ok) {
        errno = 0;
        const FTSENT *found = fts_read(walk);
        if (found == NULL) {
            ok = errno == 0 || fail_errno(err, "%s", root);
            break;
        }
        if (found->fts_info == FTS_DNR || found->fts_info == FTS_ERR || found->fts_info == FTS_NS) {
            errno = found->fts_errno;
            ok = fail_errno(err, "%s", found->fts_path);
        } else if (found->fts_info != FTS_D) {
            const char *relative = found->fts_level == 0 ? "" : found->fts_path + strlen(root);
            relative += strspn(relative, "/");
            const struct fs_entry entry = {found->fts_path, relative, found->fts_statp};
            ok = visit(context, &entry, err);
        }
    }
    fts_close(walk);
    return ok;
}

bool fs_is_vacant(const char *path)
{
    DIR *folder = opendir(path);
    if (folder == NULL)
        return errno == ENOENT;
    bool vacant = true;
    for (const struct dirent *entry; vacant && (entry = readdir(folder)) != NULL;)
        vacant = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    closedir(folder);
    return vacant;
}

static bool remove_entry(void *context, const struct fs_entry *entry, struct error *err)
{
    (void)context;
    return remove(entry->path) == 0 || fail_errno(err, "cannot remove %s", entry->path);
}

bool fs_remove_tree(const char *path, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail_errno(err, "%s", path);
    if (!S_ISDIR(status.st_mode))
        return remove_entry(NULL, &(struct fs_entry){.path = path}, err);
    return fs_walk(path, remove_entry, NULL, err);
}
