#include "base/gzip.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/array.h"
#include "base/expansion.h"

enum {
    LEVEL = 6,
    GZIP_WINDOW_BITS = 15 + 16,
    MEMORY_LEVEL = 8,
    CHUNK_BYTES = 1 << 16,
    MAX_INPUT_BYTES = 1 << 30, /* zlib counts in 32 bits */
};

struct gzip_stream {
    struct stream stream;
    struct stream *plain;
    struct span unread;
    bool plain_ended;
    bool ended;
    z_stream zlib;
    uint8_t chunk[CHUNK_BYTES];
};

static void start_deflate(z_stream *zlib)
{
    if (deflateInit2(zlib, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        memory_exhausted();
}

static void refill(z_stream *zlib, struct span *unread)
{
    const struct span input = span_take(unread, MAX_INPUT_BYTES);
    zlib->next_in = input.data;
    zlib->avail_in = (uInt)input.len;
}

static bool gzip_next(struct stream *stream, struct span *chunk, struct error *err)
{
    struct gzip_stream *self = (struct gzip_stream *)stream;
    self->zlib.next_out = self->chunk;
    self->zlib.avail_out = sizeof self->chunk;
    while (!self->ended && self->zlib.avail_out > 0) {
        if (self->zlib.avail_in == 0 && !self->plain_ended) {
            if (self->unread.len == 0 && !self->plain->next(self->plain, &self->unread, err))
                return false;
            self->plain_ended = self->unread.len == 0;
            refill(&self->zlib, &self->unread);
        }
        const int result = deflate(&self->zlib, self->plain_ended ? Z_FINISH : Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return fail(err, "gzip: %s", zError(result));
        self->ended = result == Z_STREAM_END;
    }
    *chunk = span_of(self->chunk, sizeof self->chunk - self->zlib.avail_out);
    return true;
}

static void gzip_close(struct stream *stream)
{
    struct gzip_stream *self = (struct gzip_stream *)stream;
    deflateEnd(&self->zlib);
    stream_close(self->plain);
    free(self);
}

struct stream *gzip_stream(struct stream *plain)
{
    struct gzip_stream *self = xcalloc(1, sizeof *self);
    start_deflate(&self->zlib);
    self->stream = (struct stream){gzip_next, gzip_close};
    self->plain = plain;
    return &self->stream;
}

/* Compresses some input and throws the output away, for zlib to count it. */
static void deflate_unseen(z_stream *zlib, struct span input, int flush)
{
    uint8_t unseen[CHUNK_BYTES];
    int result = Z_OK;
    do {
        if (zlib->avail_in == 0)
            refill(zlib, &input);
        zlib->next_out = unseen;
        zlib->avail_out = sizeof unseen;
        result = deflate(zlib, input.len == 0 ? flush : Z_NO_FLUSH);
    } while (result == Z_OK && (flush == Z_FINISH || zlib->avail_in > 0 || input.len > 0));
    zlib->next_out = NULL;
}

uint64_t gzip_added_bytes(struct span context, struct span more)
{
    z_stream with = {0};
    z_stream without = {0};
    start_deflate(&with);
    if (context.len > 0) {
        deflate_unseen(&with, context, Z_NO_FLUSH);
        if (deflateCopy(&without, &with) != Z_OK)
            memory_exhausted();
        deflate_unseen(&without, SPAN(""), Z_FINISH);
    }
    deflate_unseen(&with, more, Z_FINISH);
    const uint64_t added = with.total_out - MIN_OF(without.total_out, with.total_out);
    deflateEnd(&with);
    deflateEnd(&without);
    return added;
}

bool gzip_has_magic(struct span start)
{
    return span_starts_with(start, SPAN("\x1f\x8b"));
}

struct gunzip {
    struct sink sink;
    bool member_ended;
    struct expansion expansion;
    z_stream zlib;
};

struct gunzip *gunzip_new(struct sink sink)
{
    struct gunzip *gunzip = xcalloc(1, sizeof *gunzip);
    if (inflateInit2(&gunzip->zlib, GZIP_WINDOW_BITS) != Z_OK)
        memory_exhausted();
    gunzip->sink = sink;
    return gunzip;
}

bool gunzip_feed(struct gunzip *gunzip, struct span compressed, struct error *err)
{
    z_stream *zlib = &gunzip->zlib;
    uint8_t chunk[CHUNK_BYTES];
    bool output_pending = false;
    gunzip->expansion.compressed += compressed.len;
    while (compressed.len > 0 || zlib->avail_in > 0 || output_pending) {
        if (zlib->avail_in == 0)
            refill(zlib, &compressed);
        /* Zeros after a member are padding, as a tape's blocks have and gzip itself allows. */
        if (gunzip->member_ended && *zlib->next_in == 0) {
            zlib->next_in++;
            zlib->avail_in--;
            continue;
        }
        if (gunzip->member_ended && inflateReset(zlib) != Z_OK)
            return fail(err, "gzip: cannot start the next member");
        zlib->next_out = chunk;
        zlib->avail_out = sizeof chunk;
        const int result = inflate(zlib, Z_NO_FLUSH);
        zlib->next_out = NULL;
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return fail(err, "damaged: corrupt gzip data (%s)",
                        zlib->msg ? zlib->msg : zError(result));
        gunzip->member_ended = result == Z_STREAM_END;
        output_pending = zlib->avail_out == 0 && !gunzip->member_ended;
        const struct span plain = span_of(chunk, sizeof chunk - zlib->avail_out);
        gunzip->expansion.plain += plain.len;
        if (!expansion_check(gunzip->expansion, err) ||
            (plain.len > 0 && !gunzip->sink.take(gunzip->sink.context, plain, err)))
            return false;
    }
    return true;
}

bool gunzip_finish(const struct gunzip *gunzip, struct error *err)
{
    return gunzip->member_ended || fail(err, "the gzip data is cut short");
}

void gunzip_free(struct gunzip *gunzip)
{
    if (gunzip != NULL)
        inflateEnd(&gunzip->zlib);
    free(gunzip);
}
