#include "protocols/rsync/delta.h"

#include <librsync.h>

/* This kind has rsync's own rolling checksum. The formats are those of librsync's doc/format.md. */
#define SIGNATURE_KIND RS_MD4_SIG_MAGIC

enum {
    SIGNATURE_HEADER_BYTES = 12,
    DELTA_HEADER_BYTES = 4,
    LAST_SHORT_LITERAL = 0x40,
    FIRST_LITERAL = 0x41,
    FIRST_COPY = 0x45,
    LAST_COPY = 0x54,
};

/* Runs a job over the whole of `input`, and frees it. */
static bool run_job(rs_job_t *job, struct span input, struct buf *out, struct error *err)
{
    char chunk[1 << 14];
    /* librsync only reads its input, but does not say so in its types. */
    const union {
        const uint8_t *given;
        char *as_asked;
    } next_in = {input.data};
    rs_buffers_t buffers = {.next_in = next_in.as_asked, .avail_in = input.len, .eof_in = 1};
    rs_result result = RS_BLOCKED;
    while (result == RS_BLOCKED) {
        buffers.next_out = chunk;
        buffers.avail_out = sizeof chunk;
        result = rs_job_iter(job, &buffers);
        buf_add(out, span_of(chunk, sizeof chunk - buffers.avail_out));
    }
    rs_job_free(job);
    return result == RS_DONE || fail(err, "librsync: %s", rs_strerror(result));
}

bool rsync_add_signature(struct buf *out, struct span basis, const struct rsync_blocks *blocks,
                         struct error *err)
{
    if (blocks->count == 0)
        return true;
    SCOPED(buf_free) struct buf signature = {0};
    rs_job_t *job = rs_sig_begin(blocks->length, blocks->strong_length, SIGNATURE_KIND);
    if (!run_job(job, basis, &signature, err))
        return false;
    struct span sums = buf_span(&signature);
    span_take(&sums, SIGNATURE_HEADER_BYTES);
    buf_add(out, sums);
    return true;
}

static void put_big_endian(struct buf *out, uint32_t value)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        buf_add_byte(out, (uint8_t)(value >> shift));
}

static uint64_t take_big_endian(struct rsync_in *in, size_t len)
{
    const struct span bytes = rsync_take(in, len);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.len; i++)
        value = value << 8 | bytes.data[i];
    return value;
}

static bool make_delta(struct span content, const struct rsync_blocks *blocks,
                       struct span signature, struct buf *delta, struct error *err)
{
    SCOPED(buf_free) struct buf stored = {0};
    put_big_endian(&stored, SIGNATURE_KIND);
    put_big_endian(&stored, blocks->length);
    put_big_endian(&stored, blocks->strong_length);
    buf_add(&stored, signature);
    rs_signature_t *loaded = NULL;
    bool ok = run_job(rs_loadsig_begin(&loaded), buf_span(&stored), delta, err);
    if (ok && rs_build_hash_table(loaded) != RS_DONE)
        ok = fail(err, "librsync: unusable signature");
    if (ok)
        ok = run_job(rs_delta_begin(loaded), content, delta, err);
    if (loaded != NULL)
        rs_free_sumset(loaded);
    return ok;
}

/* Joins what librsync, unlike rsync, cuts up. */
static void add_piece(struct rsync_pieces *pieces, struct rsync_piece piece)
{
    struct rsync_piece *last = pieces->count > 0 ? &pieces->items[pieces->count - 1] : NULL;
    if (last != NULL && last->block_count == 0 && piece.block_count == 0)
        last->literal.len += piece.literal.len;
    else if (last != NULL && last->block_count > 0 && piece.block_count > 0 &&
             last->first_block + last->block_count == piece.first_block)
        last->block_count += piece.block_count;
    else
        ARRAY_PUSH(pieces, piece);
}

static bool read_delta(struct span delta, struct span content, uint32_t block_length,
                       struct rsync_pieces *pieces, struct error *err)
{
    struct rsync_in in = {.rest = delta};
    rsync_take(&in, DELTA_HEADER_BYTES);
    for (uint64_t command; (command = take_big_endian(&in, 1)) != 0 && command <= LAST_COPY;) {
        struct rsync_piece piece = {0};
        if (command >= FIRST_COPY) {
            const uint64_t offset = take_big_endian(&in, (size_t)1 << (command - FIRST_COPY) / 4);
            const uint64_t len = take_big_endian(&in, (size_t)1 << (command - FIRST_COPY) % 4);
            piece.first_block = (uint32_t)(offset / block_length);
            piece.block_count = (uint32_t)((len + block_length - 1) / block_length);
            span_take(&content, len);
        } else {
            const uint64_t len = command <= LAST_SHORT_LITERAL
                                     ? command
                                     : take_big_endian(&in, (size_t)1 << (command - FIRST_LITERAL));
            piece.literal = span_take(&content, rsync_take(&in, len).len);
        }
        add_piece(pieces, piece);
    }
    if (in.failed || content.len > 0)
        return fail(err, "librsync: a delta of an unknown format");
    return true;
}

bool rsync_match(struct span content, const struct rsync_blocks *blocks, struct span signature,
                 struct rsync_pieces *pieces, struct error *err)
{
    pieces->count = 0;
    if (content.len == 0)
        return true;
    if (blocks->count == 0) {
        add_piece(pieces, (struct rsync_piece){.literal = content});
        return true;
    }
    SCOPED(buf_free) struct buf delta = {0};
    if (!make_delta(content, blocks, signature, &delta, err))
        return false;
    return read_delta(buf_span(&delta), content, blocks->length, pieces, err);
}
