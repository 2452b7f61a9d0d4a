#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/gzip.h"

bool fs_read(const char *path, struct sink sink, struct error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, "%s", path);
    uint8_t chunk[1 << 16];
    bool ok = true;
    while (ok) {
        const ssize_t len = read(fd, chunk, sizeof chunk);
        if (len == 0)
            break;
        if (len > 0)
            ok = sink.take(sink.context, span_of(chunk, (size_t)len), err) ||
                 fail_in(err, "%s", path);
        else if (errno != EINTR)
            ok = fail_errno(err, "%s", path);
    }
    close(fd);
    return ok;
}

struct plain_reader {
    struct sink sink;
    struct gunzip *gunzip;
    bool started;
};

static bool take_plain(void *context, struct span chunk, struct error *err)
{
    struct plain_reader *reader = context;
    if (!reader->started && gzip_has_magic(chunk))
        reader->gunzip = gunzip_new(reader->sink);
    reader->started = true;
    return reader->gunzip != NULL ? gunzip_feed(reader->gunzip, chunk, err)
                                  : reader->sink.take(reader->sink.context, chunk, err);
}

bool fs_read_plain(const char *path, struct sink sink, struct error *err)
{
    struct plain_reader reader = {.sink = sink};
    bool ok = fs_read(path, (struct sink){take_plain, &reader}, err);
    if (ok && reader.gunzip != NULL)
        ok = gunzip_finish(reader.gunzip, err) || fail_in(err, "%s", path);
    gunzip_free(reader.gunzip);
    return ok;
}

struct peek {
    struct buf *out;
    size_t wanted;
};

static bool take_peeked(void *context, struct span chunk, struct error *err)
{
    struct peek *peek = context;
    const struct span taken = span_take(&chunk, peek->wanted);
    buf_add(peek->out, taken);
    peek->wanted -= taken.len;
    return peek->wanted > 0 || fail(err, "read far enough");
}

bool fs_peek_plain(const char *path, size_t len, struct buf *out, struct error *err)
{
    struct peek peek = {out, len};
    return fs_read_plain(path, (struct sink){take_peeked, &peek}, err) || peek.wanted == 0;
}
