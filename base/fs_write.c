#include "base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Leaves in `bytes` what it could not write. */
static bool write_from(int fd, struct span *bytes, struct error *err)
{
    while (bytes->len > 0) {
        const ssize_t written = write(fd, bytes->data, bytes->len);
        if (written >= 0)
            span_take(bytes, (size_t)written);
        else if (errno != EINTR)
            return fail_errno(err, "cannot write");
    }
    return true;
}

bool fs_write_all(int fd, struct span bytes, struct error *err)
{
    return write_from(fd, &bytes, err);
}

bool fs_write_all_or_none(int fd, struct span bytes, struct error *err)
{
    struct span rest = bytes;
    if (write_from(fd, &rest, err))
        return true;
    const off_t written = (off_t)(bytes.len - rest.len);
    const off_t end = lseek(fd, 0, SEEK_CUR);
    struct stat status;
    /* Bytes past our own are another writer's, and must stay. */
    if (written > 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size == end && ftruncate(fd, end - written) == 0)
        (void)lseek(fd, end - written, SEEK_SET);
    return false;
}

static bool write_chunk(void *fd, struct span chunk, struct error *err)
{
    return fs_write_all(*(const int *)fd, chunk, err);
}

static bool write_and_rename(const char *partial, const char *path, struct stream *content,
                             struct error *err)
{
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW;
    int fd = open(partial, flags, 0666);
    if (fd < 0 && errno == ENOENT) {
        if (!fs_make_parents(path, err))
            return false;
        fd = open(partial, flags, 0666);
    }
    if (fd < 0)
        return fail_errno(err, "%s", path);
    if (!stream_drain(content, (struct sink){write_chunk, &fd}, err)) {
        close(fd);
        return fail_in(err, "%s", path);
    }
    if (close(fd) != 0 || rename(partial, path) != 0)
        return fail_errno(err, "%s", path);
    return true;
}

bool fs_write_stream(const char *path, struct stream *content, struct error *err)
{
    /* A short name in the same folder: the real one may already be as long as names can be. */
    const char *slash = strrchr(path, '/');
    SCOPED(buf_free) struct buf partial = {0};
    buf_add(&partial, span_of(path, slash != NULL ? (size_t)(slash + 1 - path) : 0));
    buf_printf(&partial, FS_PARTIAL_PREFIX "%ld", (long)gettid());
    const bool ok = write_and_rename(buf_text(&partial), path, content, err);
    if (!ok)
        unlink(buf_text(&partial));
    return ok;
}

bool fs_write(const char *path, struct span content, struct error *err)
{
    struct stream *stream = stream_borrowing(content);
    const bool ok = fs_write_stream(path, stream, err);
    stream_close(stream);
    return ok;
}

bool fs_remove_partials(const char *folder, struct error *err)
{
    DIR *listing = opendir(folder);
    if (listing == NULL)
        return errno == ENOENT || errno == ENOTDIR || fail_errno(err, "%s", folder);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing)) != NULL;) {
        if (span_starts_with(span_of_text(entry->d_name), SPAN(FS_PARTIAL_PREFIX)))
            ok = unlinkat(dirfd(listing), entry->d_name, 0) == 0 ||
                 fail_errno(err, "cannot remove %s/%s", folder, entry->d_name);
    }
    closedir(listing);
    return ok;
}

bool fs_set_mtime(const char *path, int64_t mtime_s, struct error *err)
{
    const struct timespec times[2] = {{.tv_sec = (time_t)mtime_s}, {.tv_sec = (time_t)mtime_s}};
    return utimensat(AT_FDCWD, path, times, 0) == 0 || fail_errno(err, "%s", path);
}

static bool make_folder(const char *path, struct error *err)
{
    struct stat status;
    if (mkdir(path, 0777) == 0)
        return true;
    const int cause = errno == EEXIST ? ENOTDIR : errno;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    errno = cause;
    return fail_errno(err, "cannot make the folder %s", path);
}

bool fs_make_parents(const char *path, struct error *err)
{
    SCOPED_MEMORY char *copy = xstrdup(path);
    for (char *slash = strchr(copy, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash != copy && !make_folder(copy, err))
            return false;
        *slash = '/';
    }
    return true;
}

bool fs_make_folders(const char *path, struct error *err)
{
    return fs_make_parents(path, err) && make_folder(path, err);
}

static void add_temporary_template(struct buf *path)
{
    const char *folder = secure_getenv("TMPDIR");
    buf_printf(path, "%s/rpkisim-XXXXXX", folder != NULL && *folder != '\0' ? folder : "/tmp");
    (void)buf_text(path);
}

bool fs_make_temporary_folder(struct buf *path, struct error *err)
{
    add_temporary_template(path);
    if (mkdtemp((char *)path->data) == NULL)
        return fail_errno(err, "cannot make the folder %s", buf_text(path));
    return true;
}

int fs_open_nameless(struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    add_temporary_template(&path);
    const int fd = mkostemp((char *)path.data, O_CLOEXEC);
    if (fd < 0)
        error_set_errno(err, "cannot make the temporary file %s", buf_text(&path));
    else
        unlink(buf_text(&path));
    return fd;
}
