#include "base/stream.h"

struct memory_stream {
    struct stream stream;
    struct span rest;
    struct buf owned;
};

static bool memory_next(struct stream *stream, struct span *chunk, struct error *err)
{
    (void)err;
    struct memory_stream *self = (struct memory_stream *)stream;
    *chunk = span_take(&self->rest, self->rest.len);
    return true;
}

static void memory_close(struct stream *stream)
{
    buf_free(&((struct memory_stream *)stream)->owned);
    free(stream);
}

struct stream *stream_borrowing(struct span bytes)
{
    struct memory_stream *self = xmalloc(sizeof *self);
    *self = (struct memory_stream){.stream = {memory_next, memory_close}, .rest = bytes};
    return &self->stream;
}

struct stream *stream_owning(struct buf *bytes)
{
    struct stream *stream = stream_borrowing(buf_span(bytes));
    ((struct memory_stream *)stream)->owned = *bytes;
    *bytes = (struct buf){0};
    return stream;
}

void stream_close(struct stream *stream)
{
    if (stream != NULL)
        stream->close(stream);
}

bool stream_drain(struct stream *stream, struct sink sink, struct error *err)
{
    for (;;) {
        struct span chunk;
        if (!stream->next(stream, &chunk, err))
            return false;
        if (chunk.len == 0)
            return true;
        if (!sink.take(sink.context, chunk, err))
            return false;
    }
}

static bool append(void *context, struct span chunk, struct error *err)
{
    (void)err;
    buf_add(context, chunk);
    return true;
}

struct sink sink_into(struct buf *out)
{
    return (struct sink){append, out};
}

static bool discard(void *context, struct span chunk, struct error *err)
{
    (void)context, (void)chunk, (void)err;
    return true;
}

struct sink sink_nowhere(void)
{
    return (struct sink){discard, NULL};
}
