#include "protocols/rsync/tokens.h"

enum {
    PLAIN_CHUNK_BYTES = 32 << 10,
    COMPRESSED_CHUNK_BYTES = (1 << 14) - 1,
    LONGEST_RUN = 1 << 16,
    /* The first byte of a compressed token. A RUN bit in either block form adds a 16-bit count. */
    END = 0x00,
    BLOCK_ABSOLUTE = 0x20,
    ABSOLUTE_RUN = 0x01,
    COMPRESSED_DATA = 0x40,
    BLOCK_RELATIVE = 0x80,
    RELATIVE_RUN = 0x40,
    LOW_SIX_BITS = 0x3f,
};

static void put_plain(struct buf *out, struct rsync_piece piece)
{
    while (piece.literal.len > 0) {
        const struct span chunk = span_take(&piece.literal, PLAIN_CHUNK_BYTES);
        rsync_put_fixed(out, chunk.len, 4);
        buf_add(out, chunk);
    }
    for (uint32_t i = 0; i < piece.block_count; i++)
        rsync_put_fixed(out, ~(piece.first_block + i), 4);
}

static bool put_compressed_literal(struct buf *out, struct rsync_tokens *tokens,
                                   struct span literal, struct error *err)
{
    if (tokens->compressor == NULL)
        tokens->compressor = allocated(ZSTD_createCCtx());
    ZSTD_inBuffer input = {literal.data, literal.len, 0};
    uint8_t chunk[COMPRESSED_CHUNK_BYTES];
    for (size_t pending = 1; pending > 0;) {
        ZSTD_outBuffer output = {chunk, sizeof chunk, 0};
        pending = ZSTD_compressStream2(tokens->compressor, &output, &input, ZSTD_e_flush);
        if (ZSTD_isError(pending))
            return fail(err, "zstd: %s", ZSTD_getErrorName(pending));
        if (output.pos > 0) {
            buf_add_byte(out, (uint8_t)(COMPRESSED_DATA | output.pos >> 8));
            buf_add_byte(out, (uint8_t)output.pos);
            buf_add(out, span_of(chunk, output.pos));
        }
    }
    return true;
}

static void put_compressed_run(struct buf *out, struct rsync_piece piece, uint32_t *last_block)
{
    while (piece.block_count > 0) {
        const uint32_t count = MIN_OF(piece.block_count, (uint32_t)LONGEST_RUN);
        const uint32_t step = piece.first_block - *last_block;
        if (piece.first_block >= *last_block && step <= LOW_SIX_BITS) {
            buf_add_byte(out, (uint8_t)(BLOCK_RELATIVE | (count > 1 ? RELATIVE_RUN : 0) | step));
        } else {
            buf_add_byte(out, BLOCK_ABSOLUTE | (count > 1 ? ABSOLUTE_RUN : 0));
            rsync_put_fixed(out, piece.first_block, 4);
        }
        if (count > 1)
            rsync_put_fixed(out, count - 1, 2);
        *last_block = piece.first_block + count - 1;
        piece.first_block += count;
        piece.block_count -= count;
    }
}

bool rsync_put_tokens(struct buf *out, struct rsync_tokens *tokens,
                      const struct rsync_pieces *pieces, struct error *err)
{
    uint32_t last_block = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        const struct rsync_piece piece = pieces->items[i];
        if (!tokens->compresses)
            put_plain(out, piece);
        else if (piece.block_count > 0)
            put_compressed_run(out, piece, &last_block);
        else if (!put_compressed_literal(out, tokens, piece.literal, err))
            return false;
    }
    rsync_put_fixed(out, END, tokens->compresses ? 1 : 4);
    return true;
}

static void copy_blocks(struct buf *file, struct span basis, uint32_t block_length, uint64_t first,
                        uint64_t count)
{
    span_take(&basis, first * block_length);
    buf_add(file, span_take(&basis, count * block_length));
}

static bool decompress(struct rsync_tokens *tokens, struct span data, struct buf *file,
                       struct error *err)
{
    if (tokens->decompressor == NULL)
        tokens->decompressor = allocated(ZSTD_createDCtx());
    ZSTD_inBuffer input = {data.data, data.len, 0};
    uint8_t chunk[PLAIN_CHUNK_BYTES];
    for (bool is_full = true; is_full || input.pos < input.size;) {
        ZSTD_outBuffer output = {chunk, sizeof chunk, 0};
        const size_t result = ZSTD_decompressStream(tokens->decompressor, &output, &input);
        if (ZSTD_isError(result))
            return fail(err, "zstd: %s", ZSTD_getErrorName(result));
        buf_add(file, span_of(chunk, output.pos));
        is_full = output.pos == output.size;
    }
    return true;
}

static bool take_compressed(struct rsync_in *in, struct rsync_tokens *tokens, struct span basis,
                            uint32_t block_length, struct buf *file, struct error *err)
{
    uint64_t block = 0;
    for (uint64_t first; (first = rsync_take_fixed(in, 1)) != END;) {
        if ((first & (BLOCK_RELATIVE | COMPRESSED_DATA)) == COMPRESSED_DATA) {
            const size_t len = (first & LOW_SIX_BITS) << 8 | rsync_take_fixed(in, 1);
            if (!decompress(tokens, rsync_take(in, len), file, err))
                return false;
            continue;
        }
        const bool is_relative = first & BLOCK_RELATIVE;
        block = is_relative ? block + (first & LOW_SIX_BITS) : rsync_take_fixed(in, 4);
        const bool is_run = first & (is_relative ? RELATIVE_RUN : ABSOLUTE_RUN);
        const uint64_t more = is_run ? rsync_take_fixed(in, 2) : 0;
        copy_blocks(file, basis, block_length, block, 1 + more);
        block += more;
    }
    return true;
}

bool rsync_take_tokens(struct rsync_in *in, struct rsync_tokens *tokens, struct span basis,
                       uint32_t block_length, struct buf *file, struct error *err)
{
    if (tokens->compresses)
        return take_compressed(in, tokens, basis, block_length, file, err);
    for (uint32_t token; (token = (uint32_t)rsync_take_fixed(in, 4)) != END;) {
        if (token <= INT32_MAX)
            buf_add(file, rsync_take(in, token));
        else
            copy_blocks(file, basis, block_length, ~token, 1);
    }
    return true;
}

void rsync_tokens_free(struct rsync_tokens *tokens)
{
    ZSTD_freeCCtx(tokens->compressor);
    ZSTD_freeDCtx(tokens->decompressor);
}
