#include "base/encoding.h"
#include "base/array.h"

#include <openssl/crypto.h>
#ifdef __x86_64__
#include <tmmintrin.h>

/* Eight bytes at a time. Gives how many it took. */
static size_t hex_in_vectors(uint8_t *text, struct span bytes)
{
    size_t at = 0;
    for (; at + 8 <= bytes.len; at += 8) {
        const __m128i eight = _mm_loadl_epi64((const void *)(bytes.data + at));
        const __m128i nibbles =
            _mm_and_si128(_mm_unpacklo_epi8(_mm_srli_epi16(eight, 4), eight), _mm_set1_epi8(15));
        const __m128i to_letters =
            _mm_and_si128(_mm_cmpgt_epi8(nibbles, _mm_set1_epi8(9)), _mm_set1_epi8('a' - '0' - 10));
        _mm_storeu_si128((void *)(text + 2 * at),
                         _mm_add_epi8(_mm_add_epi8(nibbles, _mm_set1_epi8('0')), to_letters));
    }
    return at;
}
#endif

void hex_put(uint8_t *text, struct span bytes)
{
    static const char digits[] = "0123456789abcdef";
    size_t i = 0;
#ifdef __x86_64__
    i = hex_in_vectors(text, bytes);
#endif
    for (; i < bytes.len; i++) {
        text[2 * i] = (uint8_t)digits[bytes.data[i] >> 4];
        text[2 * i + 1] = (uint8_t)digits[bytes.data[i] & 15];
    }
}

void hex_encode(struct buf *out, struct span bytes)
{
    hex_put(buf_extend(out, bytes.len * 2), bytes);
}

void uuid_encode(struct buf *out, struct span bytes)
{
    static const uint8_t group_bytes[] = {4, 2, 2, 2, 6};
    for (size_t i = 0; i < COUNT_OF(group_bytes); i++) {
        if (i > 0)
            buf_add_byte(out, '-');
        hex_encode(out, span_take(&bytes, group_bytes[i]));
    }
}

bool hex_decode(struct span text, uint8_t *bytes, size_t len)
{
    if (text.len != len * 2)
        return false;
    for (size_t i = 0; i < len; i++) {
        const int high = OPENSSL_hexchar2int(text.data[2 * i]);
        const int low = OPENSSL_hexchar2int(text.data[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        bytes[i] = (uint8_t)(high * 16 + low);
    }
    return true;
}

#ifdef __x86_64__
/* Twelve bytes at a time, by Wojciech Muła's method. Gives how many it took. */
__attribute__((target("ssse3"))) static size_t encode_in_vectors(uint8_t *text, struct span bytes)
{
    const __m128i spread = _mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10);
    /* What to add to a digit's value: for a to z, each of 0 to 9, '+', '/', and A to Z. */
    const __m128i offsets =
        _mm_setr_epi8(71, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -19, -16, 65, 0, 0);
    size_t at = 0;
    for (; at + sizeof(__m128i) <= bytes.len; at += 12, text += sizeof(__m128i)) {
        const __m128i groups =
            _mm_shuffle_epi8(_mm_loadu_si128((const void *)(bytes.data + at)), spread);
        const __m128i digits =
            _mm_or_si128(_mm_mulhi_epu16(_mm_and_si128(groups, _mm_set1_epi32(0x0fc0fc00)),
                                         _mm_set1_epi32(0x04000040)),
                         _mm_mullo_epi16(_mm_and_si128(groups, _mm_set1_epi32(0x003f03f0)),
                                         _mm_set1_epi32(0x01000010)));
        const __m128i ranges = _mm_or_si128(
            _mm_subs_epu8(digits, _mm_set1_epi8(51)),
            _mm_and_si128(_mm_cmplt_epi8(digits, _mm_set1_epi8(26)), _mm_set1_epi8(13)));
        _mm_storeu_si128((void *)text, _mm_add_epi8(digits, _mm_shuffle_epi8(offsets, ranges)));
    }
    return at;
}
#endif

/* Base64 is by hand because OpenSSL's is slower, and reads '=' as zero wherever it stands. */
void base64_encode(struct buf *out, struct span bytes)
{
    static const uint8_t alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t *text = buf_extend(out, base64_length(bytes.len));
    size_t at = 0;
#ifdef __x86_64__
    at = __builtin_cpu_supports("ssse3") ? encode_in_vectors(text, bytes) : 0;
#endif
    for (text += at / 3 * 4; at < bytes.len; at += 3, text += 4) {
        const size_t left = bytes.len - at;
        const uint32_t group = (uint32_t)bytes.data[at] << 16 |
                               (left > 1 ? (uint32_t)bytes.data[at + 1] << 8 : 0) |
                               (left > 2 ? bytes.data[at + 2] : 0);
        text[0] = alphabet[group >> 18];
        text[1] = alphabet[group >> 12 & 63];
        text[2] = left > 1 ? alphabet[group >> 6 & 63] : '=';
        text[3] = left > 2 ? alphabet[group & 63] : '=';
    }
}

/* Each digit's value plus one, so that zero stands for any other byte. */
#define DIGITS_2(c, v) [c] = (v) + 1, [(c) + 1] = (v) + 2
#define DIGITS_8(c, v)                                                                             \
    DIGITS_2(c, v), DIGITS_2((c) + 2, (v) + 2), DIGITS_2((c) + 4, (v) + 4),                        \
        DIGITS_2((c) + 6, (v) + 6)
#define DIGITS_26(c, v)                                                                            \
    DIGITS_8(c, v), DIGITS_8((c) + 8, (v) + 8), DIGITS_8((c) + 16, (v) + 16),                      \
        DIGITS_2((c) + 24, (v) + 24)
static const uint8_t digit_values[256] = {DIGITS_26('A', 0), DIGITS_26('a', 26), DIGITS_8('0', 52),
                                          DIGITS_2('8', 60), ['+'] = 63,         ['/'] = 64};

static inline bool decode_group(const uint8_t digits[4], uint8_t bytes[3])
{
    const uint32_t a = digit_values[digits[0]] - 1U;
    const uint32_t b = digit_values[digits[1]] - 1U;
    const uint32_t c = digit_values[digits[2]] - 1U;
    const uint32_t d = digit_values[digits[3]] - 1U;
    bytes[0] = (uint8_t)(a << 2 | b >> 4);
    bytes[1] = (uint8_t)(b << 4 | c >> 2);
    bytes[2] = (uint8_t)(c << 6 | d);
    return (a | b | c | d) < 64;
}

#ifdef __x86_64__
/* Nonzero in each byte that is no digit. A digit's two nibbles pick masks that share no bit. */
__attribute__((target("ssse3"))) static inline __m128i mark_strangers(__m128i text, __m128i high)
{
    const __m128i by_low = _mm_setr_epi8(0x15, 0x11, 0x11, 0x11, 0x11, 0x11, 0x11, 0x11, 0x11, 0x11,
                                         0x13, 0x1a, 0x1b, 0x1b, 0x1b, 0x1a);
    const __m128i by_high = _mm_setr_epi8(0x10, 0x10, 0x01, 0x02, 0x04, 0x08, 0x04, 0x08, 0x10,
                                          0x10, 0x10, 0x10, 0x10, 0x10, 0x10, 0x10);
    return _mm_and_si128(_mm_shuffle_epi8(by_low, _mm_and_si128(text, _mm_set1_epi8(15))),
                         _mm_shuffle_epi8(by_high, high));
}

/*
 * Four groups at a time, by the same method, up to the first that holds anything but digits. It
 * only counts them if `bytes` is NULL, and otherwise may write four bytes past those that it gives.
 */
__attribute__((target("ssse3"))) static size_t decode_in_vectors(uint8_t *bytes,
                                                                 const uint8_t *text, size_t groups)
{
    /* What to add to a character, by its high nibble; '/' takes the place of nibble 1. */
    const __m128i offsets = _mm_setr_epi8(0, 16, 19, 4, -65, -65, -71, -71, 0, 0, 0, 0, 0, 0, 0, 0);
    const __m128i gather = _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1);
    size_t done = 0;
    for (; done + 4 <= groups; done += 4) {
        const __m128i characters = _mm_loadu_si128((const void *)(text + 4 * done));
        const __m128i high = _mm_and_si128(_mm_srli_epi32(characters, 4), _mm_set1_epi8(15));
        if (_mm_movemask_epi8(
                _mm_cmpgt_epi8(mark_strangers(characters, high), _mm_setzero_si128())) != 0)
            break;
        if (bytes == NULL)
            continue;
        const __m128i is_slash = _mm_cmpeq_epi8(characters, _mm_set1_epi8('/'));
        const __m128i digits =
            _mm_add_epi8(characters, _mm_shuffle_epi8(offsets, _mm_add_epi8(high, is_slash)));
        const __m128i joined = _mm_madd_epi16(_mm_maddubs_epi16(digits, _mm_set1_epi16(0x0140)),
                                              _mm_set1_epi32(0x00011000));
        _mm_storeu_si128((void *)(bytes + 3 * done), _mm_shuffle_epi8(joined, gather));
    }
    return done;
}
#endif

static size_t decode_quickly(uint8_t *bytes, const uint8_t *text, size_t groups)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("ssse3"))
        return decode_in_vectors(bytes, text, groups);
#endif
    (void)bytes, (void)text, (void)groups;
    return 0;
}

size_t base64_count_digits(struct span text)
{
    size_t count = 4 * decode_quickly(NULL, text.data, text.len / 4);
    while (count < text.len && digit_values[text.data[count]] != 0)
        count++;
    return count;
}

/* Decodes text that holds no white space. It adds nothing if that fails. */
static bool decode_dense(struct buf *out, struct span text)
{
    if (text.len == 0 || text.len % 4 != 0)
        return text.len == 0;
    const size_t groups = text.len / 4;
    uint8_t last[4];
    memcpy(last, text.data + text.len - 4, sizeof last);
    size_t padding = 0;
    for (; padding < 2 && last[3 - padding] == '='; padding++)
        last[3 - padding] = 'A';

    uint8_t *bytes = buf_extend(out, groups * 3);
    const size_t done = decode_quickly(bytes, text.data, groups - MIN_OF(groups, 2U));
    bool ok = decode_group(last, bytes + (groups - 1) * 3);
    for (size_t i = done; ok && i + 1 < groups; i++)
        ok = decode_group(text.data + i * 4, bytes + i * 3);
    out->len -= ok ? padding : groups * 3;
    return ok;
}

bool base64_decode(struct buf *out, struct span text)
{
    if (decode_dense(out, text))
        return true;
    SCOPED(buf_free) struct buf dense = {0};
    uint8_t *kept = buf_extend(&dense, text.len);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        const uint8_t byte = text.data[i];
        if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')
            kept[len++] = byte;
    }
    return decode_dense(out, span_of(kept, len));
}

static void replace_bytes(uint8_t *bytes, size_t len, const char from[2], const char to[2])
{
    for (size_t i = 0; i < len; i++) {
        /* Without a branch, which random text would make hard to predict. */
        const uint8_t byte = bytes[i];
        bytes[i] = (uint8_t)(byte + (byte == (uint8_t)from[0]) * (to[0] - from[0]) +
                             (byte == (uint8_t)from[1]) * (to[1] - from[1]));
    }
}

void base64url_encode(struct buf *out, struct span bytes)
{
    const size_t start = out->len;
    base64_encode(out, bytes);
    out->len = start + (bytes.len * 4 + 2) / 3;
    replace_bytes(out->data + start, out->len - start, "+/", "-_");
}

bool base64url_decode(struct span text, uint8_t *bytes, size_t len)
{
    SCOPED(buf_free) struct buf work = {0};
    SCOPED(buf_free) struct buf decoded = {0};
    buf_add(&work, text);
    buf_add_repeated(&work, '=', (4 - text.len % 4) % 4);
    replace_bytes(work.data, work.len, "-_", "+/");
    if (!decode_dense(&decoded, buf_span(&work)) || decoded.len != len)
        return false;
    buf_clear(&work);
    base64url_encode(&work, buf_span(&decoded));
    if (!span_equal(buf_span(&work), text))
        return false;
    if (len > 0)
        memcpy(bytes, decoded.data, len);
    return true;
}
