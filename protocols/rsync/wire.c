#include "protocols/rsync/wire.h"

#include <math.h>
#include <xxhash.h>

#include "base/array.h"

enum entry_flag {
    TOP_FOLDER = 1 << 0,
    SAME_MODE = 1 << 1,
    SAME_OWNER_AND_GROUP = 3 << 3, /* always, since neither is preserved */
    SHARES_PREFIX = 1 << 5,
    LONG_NAME = 1 << 6,
    SAME_TIME = 1 << 7,
};

enum { FOLDER_MODE = 040755, FILE_MODE = 0100644, SIZE_BYTES = 3, TIME_BYTES = 4 };

struct span rsync_take(struct rsync_in *in, size_t len)
{
    in->failed |= len > in->rest.len;
    return span_take(&in->rest, in->failed ? 0 : len);
}

void rsync_put_fixed(struct buf *out, uint64_t value, size_t len)
{
    for (; len > 0; len--, value >>= 8)
        buf_add_byte(out, (uint8_t)value);
}

uint64_t rsync_take_fixed(struct rsync_in *in, size_t len)
{
    const struct span bytes = rsync_take(in, len);
    uint64_t value = 0;
    for (size_t i = bytes.len; i > 0; i--)
        value = value << 8 | bytes.data[i - 1];
    return value;
}

void rsync_put_varying(struct buf *out, uint64_t value, size_t least)
{
    size_t low_bytes = least - 1;
    while (low_bytes < 8 && value >> (8 * low_bytes) >= 0x80U >> (low_bytes + 1 - least))
        low_bytes++;
    const uint64_t high = low_bytes < 8 ? value >> (8 * low_bytes) : 0;
    buf_add_byte(out, (uint8_t)(0xFF00U >> (low_bytes + 1 - least) | high));
    rsync_put_fixed(out, value, low_bytes);
}

uint64_t rsync_take_varying(struct rsync_in *in, size_t least)
{
    const uint64_t first = rsync_take_fixed(in, 1);
    size_t extra = 0;
    while (extra < 8 && (first & 0x80U >> extra) != 0)
        extra++;
    const size_t low_bytes = least - 1 + extra;
    const uint64_t low = rsync_take_fixed(in, low_bytes);
    return low_bytes < 8 ? (first & 0x7FU >> extra) << (8 * low_bytes) | low : low;
}

void rsync_put_index(struct buf *out, struct rsync_indexes *indexes, int32_t index)
{
    if (index == RSYNC_DONE) {
        buf_add_byte(out, 0);
        return;
    }
    if (index < 0)
        buf_add_byte(out, 0xff);
    int32_t *last = index < 0 ? &indexes->last_negative : &indexes->last_positive;
    const int32_t magnitude = abs(index);
    const int32_t step = magnitude - *last;
    *last = magnitude;
    if (step > 0 && step < 0xfe) {
        buf_add_byte(out, (uint8_t)step);
        return;
    }
    buf_add_byte(out, 0xfe);
    const bool is_absolute = step < 0 || step > 0x7fff;
    buf_add_byte(out, (uint8_t)(is_absolute ? magnitude >> 24 | 0x80 : step >> 8));
    rsync_put_fixed(out, (uint64_t)(is_absolute ? magnitude : step), is_absolute ? 3 : 1);
}

int32_t rsync_take_index(struct rsync_in *in, struct rsync_indexes *indexes)
{
    uint64_t step = rsync_take_fixed(in, 1);
    if (step == 0)
        return RSYNC_DONE;
    const bool is_negative = step == 0xff;
    int32_t *last = is_negative ? &indexes->last_negative : &indexes->last_positive;
    int64_t base = *last;
    if (is_negative)
        step = rsync_take_fixed(in, 1);
    if (step == 0xfe) {
        const uint64_t high = rsync_take_fixed(in, 1);
        if (high & 0x80)
            base = 0;
        step = high & 0x80 ? (high & 0x7f) << 24 | rsync_take_fixed(in, 3)
                           : high << 8 | rsync_take_fixed(in, 1);
    }
    *last = (int32_t)((base + (int64_t)step) & INT32_MAX);
    return is_negative ? -*last : *last;
}

/* How long a start two paths have in common, as far as one byte can say. */
static size_t shared_bytes(struct span a, struct span b)
{
    enum { WORD = sizeof(uint64_t) };
    const size_t most = MIN_OF(MIN_OF(a.len, b.len), (size_t)UINT8_MAX);
    size_t shared = 0;
    while (shared + WORD <= most && memcmp(a.data + shared, b.data + shared, WORD) == 0)
        shared += WORD;
    while (shared < most && a.data[shared] == b.data[shared])
        shared++;
    return shared;
}

void rsync_put_entry(struct buf *out, struct rsync_last_entry *last,
                     const struct rsync_entry *entry)
{
    const struct span path = entry->path;
    const size_t shared = shared_bytes(path, buf_span(&last->path));
    const size_t fresh = path.len - shared;
    const uint32_t mode = entry->is_folder ? FOLDER_MODE : FILE_MODE;
    const unsigned flags = SAME_OWNER_AND_GROUP | (span_equal(path, SPAN(".")) ? TOP_FOLDER : 0) |
                           (mode == last->mode ? SAME_MODE : 0) | (shared ? SHARES_PREFIX : 0) |
                           (fresh > UINT8_MAX ? LONG_NAME : 0) |
                           (entry->mtime_s == last->mtime_s ? SAME_TIME : 0);
    rsync_put_varying(out, flags, 1);
    if (flags & SHARES_PREFIX)
        rsync_put_fixed(out, shared, 1);
    if (flags & LONG_NAME)
        rsync_put_varying(out, fresh, 1);
    else
        rsync_put_fixed(out, fresh, 1);
    buf_add(out, span_of(path.data + shared, fresh));
    rsync_put_varying(out, entry->size, SIZE_BYTES);
    if (!(flags & SAME_TIME))
        rsync_put_varying(out, (uint64_t)entry->mtime_s, TIME_BYTES);
    if (!(flags & SAME_MODE))
        rsync_put_fixed(out, mode, 4);

    buf_clear(&last->path);
    buf_add(&last->path, path);
    last->mode = mode;
    last->mtime_s = entry->mtime_s;
}

void rsync_put_end_of_list(struct buf *out)
{
    rsync_put_varying(out, 0, 1); /* no flags */
    rsync_put_varying(out, 0, 1); /* no I/O error */
}

bool rsync_take_entry(struct rsync_in *in, struct rsync_last_entry *last, struct rsync_entry *entry)
{
    const uint64_t flags = rsync_take_varying(in, 1);
    if (flags == 0) {
        rsync_take_varying(in, 1);
        return false;
    }
    const uint64_t shared = flags & SHARES_PREFIX ? rsync_take_fixed(in, 1) : 0;
    const uint64_t fresh = flags & LONG_NAME ? rsync_take_varying(in, 1) : rsync_take_fixed(in, 1);
    in->failed |= shared > last->path.len;
    last->path.len = MIN_OF(shared, last->path.len);
    buf_add(&last->path, rsync_take(in, fresh));
    const uint64_t size = rsync_take_varying(in, SIZE_BYTES);
    if (!(flags & SAME_TIME))
        last->mtime_s = (int64_t)rsync_take_varying(in, TIME_BYTES);
    if (!(flags & SAME_MODE))
        last->mode = (uint32_t)rsync_take_fixed(in, 4);
    *entry = (struct rsync_entry){.path = buf_span(&last->path),
                                  .is_folder = last->mode == FOLDER_MODE,
                                  .size = size,
                                  .mtime_s = last->mtime_s};
    return !in->failed;
}

static int floor_log2(uint64_t value)
{
    return value > 0 ? 63 - __builtin_clzll(value) : 0;
}

/* The rules of sum_sizes_sqroot in rsync's generator.c. */
struct rsync_blocks rsync_blocks_for(uint64_t file_size, bool is_retry)
{
    enum { LEAST_BLOCK = 700, LARGEST_BLOCK = 1 << 17, LEAST_STRONG_BYTES = 2, SAFETY_BITS = 10 };
    const uint64_t root = (uint64_t)sqrt((double)file_size) / 8 * 8;
    const uint32_t length = (uint32_t)MAX_OF(MIN_OF(root, LARGEST_BLOCK), LEAST_BLOCK);
    /* Enough bits to make a false match unlikely, less the 32 of the rolling checksum. */
    const int bits = SAFETY_BITS + 2 * floor_log2(file_size) - floor_log2(length) + 1 - 32;
    const int strong_bytes = MAX_OF((bits + 7) / 8, LEAST_STRONG_BYTES);
    return (struct rsync_blocks){
        .count = (uint32_t)((file_size + length - 1) / length),
        .length = length,
        .strong_length = is_retry ? RSYNC_CHECKSUM_BYTES : (uint32_t)strong_bytes,
        .remainder = (uint32_t)(file_size % length),
    };
}

void rsync_put_blocks(struct buf *out, const struct rsync_blocks *blocks)
{
    rsync_put_fixed(out, blocks->count, 4);
    rsync_put_fixed(out, blocks->length, 4);
    rsync_put_fixed(out, blocks->strong_length, 4);
    rsync_put_fixed(out, blocks->remainder, 4);
}

struct rsync_blocks rsync_take_blocks(struct rsync_in *in)
{
    struct rsync_blocks blocks;
    blocks.count = (uint32_t)rsync_take_fixed(in, 4);
    blocks.length = (uint32_t)rsync_take_fixed(in, 4);
    blocks.strong_length = (uint32_t)rsync_take_fixed(in, 4);
    blocks.remainder = (uint32_t)rsync_take_fixed(in, 4);
    return blocks;
}

void rsync_file_checksum(struct span content, uint8_t checksum[RSYNC_CHECKSUM_BYTES])
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(content.data, content.len));
    memcpy(checksum, canonical.digest, RSYNC_CHECKSUM_BYTES);
}
