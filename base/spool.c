#include "base/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/fs.h"

bool spool_open(struct spool *spool, struct error *err)
{
    if (!spool->is_open) {
        spool->fd = fs_open_nameless(err);
        spool->is_open = spool->fd >= 0;
    }
    return spool->is_open;
}

bool spool_put(struct spool *spool, struct span bytes, uint64_t *offset, struct error *err)
{
    *offset = atomic_fetch_add(&spool->bytes, bytes.len);
    for (uint64_t at = *offset; bytes.len > 0;) {
        const ssize_t written = pwrite(spool->fd, bytes.data, bytes.len, (off_t)at);
        if (written <= 0)
            return fail_errno(err, "cannot write to a temporary file");
        at += span_take(&bytes, (size_t)written).len;
    }
    return true;
}

bool spool_get(const struct spool *spool, uint64_t offset, size_t len, struct buf *out,
               struct error *err)
{
    uint8_t *room = buf_extend(out, len);
    if (pread(spool->fd, room, len, (off_t)offset) != (ssize_t)len)
        return fail_errno(err, "cannot read back from a temporary file");
    return true;
}

void spool_discard(struct spool *spool, uint64_t offset, size_t len)
{
    (void)fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                    (off_t)len);
}

void spool_close(struct spool *spool)
{
    if (spool->is_open)
        close(spool->fd);
    spool->is_open = false;
}
