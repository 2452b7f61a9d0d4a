/* A nameless temporary file that keeps bytes out of memory. `{0}` is one that is not open yet. */
#pragma once

#include <stdatomic.h>

#include "base/buf.h"

struct spool {
    bool is_open;
    int fd;
    _Atomic uint64_t bytes;
};

/* Does nothing if it is open already. After it, any thread may put and get. */
bool spool_open(struct spool *spool, struct error *err);
bool spool_put(struct spool *spool, struct span bytes, uint64_t *offset, struct error *err);
/* Appends to `out`. */
bool spool_get(const struct spool *spool, uint64_t offset, size_t len, struct buf *out,
               struct error *err);
/* Gives the room of these bytes back, where the file system can. */
void spool_discard(struct spool *spool, uint64_t offset, size_t len);
void spool_close(struct spool *spool);
