/* Files and folders. Every error names its path. */
#pragma once

#include <sys/stat.h>

#include "base/stream.h"

/* Pushes a file into a sink. */
bool fs_read(const char *path, struct sink sink, struct error *err);
/* The same, but a gzipped file is decompressed on the way. */
bool fs_read_plain(const char *path, struct sink sink, struct error *err);
/* Appends the first `len` bytes that fs_read_plain would give, or all if there are fewer. */
bool fs_peek_plain(const char *path, size_t len, struct buf *out, struct error *err);

bool fs_write_all(int fd, struct span bytes, struct error *err);
/* The same, but a failure takes back what it added to the end of a regular file. */
bool fs_write_all_or_none(int fd, struct span bytes, struct error *err);
#define FS_PARTIAL_PREFIX ".rpkisim-partial-"
/* Writes a whole file under a temporary name and renames it, making its folders as needed. */
bool fs_write_stream(const char *path, struct stream *content, struct error *err);
bool fs_write(const char *path, struct span content, struct error *err);
/*
 * Removes the temporary files that killed writers left directly in `folder`, which may be absent.
 */
bool fs_remove_partials(const char *folder, struct error *err);
bool fs_set_mtime(const char *path, int64_t mtime_s, struct error *err);

/* Makes a folder and those above it. */
bool fs_make_folders(const char *path, struct error *err);
/* Makes the folders above a path. */
bool fs_make_parents(const char *path, struct error *err);
/* True if nothing is at `path`, or an empty folder. */
bool fs_is_vacant(const char *path);
/* Removes a file, or a folder with all that it holds. Links are removed, not followed. */
bool fs_remove_tree(const char *path, struct error *err);

/* Makes a new folder under $TMPDIR, and appends its path to `path`. */
bool fs_make_temporary_folder(struct buf *path, struct error *err);
/* An open file under $TMPDIR that has no name, and so cannot be left behind. -1 on failure. */
int fs_open_nameless(struct error *err);

struct fs_entry {
    const char *path;
    const char *relative; /* to the root of the walk, for which it is empty */
    const struct stat *status;
};

/*
 * Visits all under `root` in name order, each folder after its content. Only `root` itself may be
 * reached through a link.
 */
bool fs_walk(const char *root, bool (*visit)(void *, const struct fs_entry *, struct error *),
             void *context, struct error *err);
