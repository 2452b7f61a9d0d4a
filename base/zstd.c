#include "base/zstd.h"

#include <zstd.h>

#include "base/array.h"
#include "base/expansion.h"

/* RFC 9842, section 5: a skippable frame that holds the dictionary's SHA-256. */
#define DCZ_MAGIC "\x5e\x2a\x4d\x18\x20\x00\x00\x00"

enum {
    LEVEL = 3, /* libzstd's default, and rsync's */
    CHUNK_BYTES = 1 << 16,
    DCZ_MAGIC_BYTES = sizeof DCZ_MAGIC - 1,
    /* The window that every client must take, and the most that a dictionary can raise it to. */
    USUAL_WINDOW_BYTES = 8 << 20,
    LARGEST_WINDOW_BYTES = 128 << 20,
    /* This level's larger hash table has so many entries, and forgets the start of more. */
    SHORT_DICTIONARY_BYTES = 1 << 17,
};

static uint64_t window_limit(uint64_t dictionary_bytes)
{
    const uint64_t grown = dictionary_bytes + dictionary_bytes / 4;
    return MIN_OF(MAX_OF(grown, (uint64_t)USUAL_WINDOW_BYTES), (uint64_t)LARGEST_WINDOW_BYTES);
}

static int log2_rounded_up(uint64_t value)
{
    int log = 0;
    while (UINT64_C(1) << log < value)
        log++;
    return log;
}

static void write_dcz_header(uint8_t header[DCZ_HEADER_BYTES], const struct digest *hash)
{
    memcpy(header, DCZ_MAGIC, DCZ_MAGIC_BYTES);
    memcpy(header + DCZ_MAGIC_BYTES, hash->bytes, DIGEST_BYTES);
}

struct zstd_stream {
    struct stream stream;
    struct stream *plain;
    struct span unread;
    bool plain_ended;
    bool ended;
    ZSTD_CCtx *context;
    struct buf dictionary;
    size_t header_len; /* of what waits at the start of the first chunk */
    uint8_t chunk[CHUNK_BYTES];
};

static bool zstd_next(struct stream *stream, struct span *chunk, struct error *err)
{
    struct zstd_stream *self = (struct zstd_stream *)stream;
    ZSTD_outBuffer out = {self->chunk, sizeof self->chunk, self->header_len};
    self->header_len = 0;
    while (!self->ended && out.pos < out.size) {
        if (self->unread.len == 0 && !self->plain_ended) {
            if (!self->plain->next(self->plain, &self->unread, err))
                return false;
            self->plain_ended = self->unread.len == 0;
        }
        /* Input that came with the end would skip libzstd's buffer, and be cut differently. */
        ZSTD_inBuffer in = {self->unread.data, self->unread.len, 0};
        const size_t left = ZSTD_compressStream2(self->context, &out, &in,
                                                 self->plain_ended ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left))
            return fail(err, "zstd: %s", ZSTD_getErrorName(left));
        span_take(&self->unread, in.pos);
        self->ended = self->plain_ended && left == 0;
    }
    *chunk = span_of(self->chunk, out.pos);
    return true;
}

static void zstd_close(struct stream *stream)
{
    struct zstd_stream *self = (struct zstd_stream *)stream;
    ZSTD_freeCCtx(self->context);
    buf_free(&self->dictionary);
    stream_close(self->plain);
    free(self);
}

/* libzstd refuses no value that is given here, so no setting is checked. */
struct stream *zstd_stream(struct stream *plain, uint64_t size)
{
    struct zstd_stream *self = xcalloc(1, sizeof *self);
    self->stream = (struct stream){zstd_next, zstd_close};
    self->plain = plain;
    self->context = allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setPledgedSrcSize(self->context, size);
    return &self->stream;
}

static void use_dictionary(ZSTD_CCtx *context, struct span dictionary, uint64_t size)
{
    /* A frame that fits its window declares its own size instead, so only a longer one must round
     * the limit down. */
    const uint64_t limit = window_limit(dictionary.len);
    const int window_log = size <= limit ? log2_rounded_up(limit) : log2_rounded_up(limit + 1) - 1;
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window_log);
    if (dictionary.len > SHORT_DICTIONARY_BYTES)
        ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_refPrefix(context, dictionary.data, dictionary.len);
}

struct stream *dcz_stream(struct stream *plain, uint64_t size, struct buf *dictionary,
                          const struct digest *hash)
{
    struct zstd_stream *self = (struct zstd_stream *)zstd_stream(plain, size);
    self->dictionary = *dictionary;
    *dictionary = (struct buf){0};
    write_dcz_header(self->chunk, hash);
    self->header_len = DCZ_HEADER_BYTES;
    use_dictionary(self->context, buf_span(&self->dictionary), size);
    return &self->stream;
}

struct zstd_meter {
    ZSTD_CCtx *context;
    uint8_t chunk[CHUNK_BYTES];
};

struct zstd_meter *zstd_meter_new(void)
{
    struct zstd_meter *meter = xmalloc(sizeof *meter);
    meter->context = allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(meter->context, ZSTD_c_compressionLevel, LEVEL);
    return meter;
}

uint64_t zstd_meter_add(struct zstd_meter *meter, struct span plain)
{
    ZSTD_inBuffer in = {plain.data, plain.len, 0};
    uint64_t bytes = 0;
    for (size_t left = 1; left > 0;) {
        ZSTD_outBuffer out = {meter->chunk, sizeof meter->chunk, 0};
        left = ZSTD_compressStream2(meter->context, &out, &in, ZSTD_e_flush);
        /* No size was pledged, so nothing else can go wrong. */
        if (ZSTD_isError(left))
            memory_exhausted();
        bytes += out.pos;
    }
    return bytes;
}

void zstd_meter_free(struct zstd_meter *meter)
{
    if (meter != NULL)
        ZSTD_freeCCtx(meter->context);
    free(meter);
}

struct unzstd {
    struct sink sink;
    ZSTD_DCtx *context;
    struct span dictionary;
    uint8_t header[DCZ_HEADER_BYTES];
    struct span awaited; /* the part of `header` that has yet to come */
    bool is_in_frame;
    bool has_frame;
    struct expansion expansion;
};

static struct unzstd *new_decoder(struct sink sink, struct span dictionary)
{
    struct unzstd *unzstd = xmalloc(sizeof *unzstd);
    *unzstd = (struct unzstd){
        .sink = sink, .context = allocated(ZSTD_createDCtx()), .dictionary = dictionary};
    ZSTD_DCtx_setParameter(unzstd->context, ZSTD_d_windowLogMax,
                           log2_rounded_up(window_limit(dictionary.len)));
    return unzstd;
}

struct unzstd *unzstd_new(struct sink sink)
{
    return new_decoder(sink, (struct span){0});
}

struct unzstd *unzstd_new_dcz(struct sink sink, struct span dictionary, const struct digest *hash)
{
    struct unzstd *unzstd = new_decoder(sink, dictionary);
    write_dcz_header(unzstd->header, hash);
    unzstd->awaited = span_of(unzstd->header, sizeof unzstd->header);
    return unzstd;
}

bool unzstd_feed(struct unzstd *unzstd, struct span compressed, struct error *err)
{
    const struct span header = span_take(&compressed, unzstd->awaited.len);
    if (!span_equal(header, span_take(&unzstd->awaited, header.len)))
        return fail(err, "the dcz header does not name the dictionary that was offered");
    uint8_t chunk[CHUNK_BYTES];
    unzstd->expansion.compressed += compressed.len;
    ZSTD_inBuffer in = {compressed.data, compressed.len, 0};
    for (bool output_pending = false; in.pos < in.size || output_pending;) {
        ZSTD_outBuffer out = {chunk, sizeof chunk, 0};
        /* A prefix lasts for one frame. */
        if (!unzstd->is_in_frame && unzstd->dictionary.len > 0 &&
            ZSTD_isError(ZSTD_DCtx_refPrefix(unzstd->context, unzstd->dictionary.data,
                                             unzstd->dictionary.len)))
            memory_exhausted();
        const size_t result = ZSTD_decompressStream(unzstd->context, &out, &in);
        if (ZSTD_isError(result))
            return fail(err, "corrupt zstd data (%s)", ZSTD_getErrorName(result));
        unzstd->has_frame = true;
        unzstd->is_in_frame = result != 0;
        output_pending = out.pos == out.size && unzstd->is_in_frame;
        unzstd->expansion.plain += out.pos;
        if (!expansion_check(unzstd->expansion, err) ||
            (out.pos > 0 && !unzstd->sink.take(unzstd->sink.context, span_of(chunk, out.pos), err)))
            return false;
    }
    return true;
}

bool unzstd_finish(const struct unzstd *unzstd, struct error *err)
{
    return (unzstd->has_frame && !unzstd->is_in_frame) || fail(err, "the zstd data is cut short");
}

void unzstd_free(struct unzstd *unzstd)
{
    if (unzstd != NULL)
        ZSTD_freeDCtx(unzstd->context);
    free(unzstd);
}
