/* Bytes in motion, so that a large body never has to be in memory at once. */
#pragma once

#include "base/buf.h"

/* A source that is pulled. Implementations embed this as their first member. */
struct stream {
    /* Gives the next chunk, valid until the next call. An empty one is the end. */
    bool (*next)(struct stream *stream, struct span *chunk, struct error *err);
    void (*close)(struct stream *stream);
};

/* A destination that is pushed to. It must not keep `chunk`. */
struct sink {
    bool (*take)(void *context, struct span chunk, struct error *err);
    void *context;
};

/* A stream of `bytes`, which must outlive it. */
struct stream *stream_borrowing(struct span bytes);
/* A stream of a buffer's content. It takes the buffer over. */
struct stream *stream_owning(struct buf *bytes);
/* Frees a stream; NULL is allowed. */
void stream_close(struct stream *stream);
/* Pushes all that is left of a stream into a sink. */
bool stream_drain(struct stream *stream, struct sink sink, struct error *err);

/* A sink that appends to a buffer. */
struct sink sink_into(struct buf *out);
/* A sink that keeps nothing. */
struct sink sink_nowhere(void);
