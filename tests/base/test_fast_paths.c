/* Each shortcut against the plain way of doing the same. */
#include "tests/support/support.h"

#include <openssl/asn1.h>
#include <openssl/evp.h>

#include "base/der.h"
#include "base/encoding.h"
#include "base/rng.h"
#include "base/stream_ahead.h"

TEST(long_base64_decodes_and_a_stray_byte_is_noticed_anywhere)
{
    uint8_t bytes[150];
    uint8_t digits[201];
    struct buf out = {0};
    struct rng rng = rng_for(1, "test", 0, 0);
    rng_fill(&rng, bytes, sizeof bytes);
    for (size_t len = 0; len <= sizeof bytes; len++) {
        buf_clear(&out);
        const size_t count = (size_t)EVP_EncodeBlock(digits, bytes, (int)len);
        assert_true(base64_decode(&out, span_of(digits, count)));
        assert_true(span_equal(buf_span(&out), span_of(bytes, len)));
    }
    for (size_t at = 0; at < 199; at++) {
        for (int byte = 1; byte < 256; byte++) {
            const bool is_digit =
                strchr("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", byte);
            digits[at] = (uint8_t)byte;
            buf_clear(&out);
            assert_int_equal(base64_decode(&out, span_of(digits, 200)), is_digit);
            assert_int_equal(base64_count_digits(span_of(digits, 200)), is_digit ? 200 : at);
        }
        digits[at] = 'A';
    }
    buf_free(&out);
}

TEST(an_element_gets_the_length_that_openssl_does)
{
    static const int lengths[] = {0, 1, 127, 128, 255, 256, 65535, 65536};
    static uint8_t content[65536];
    struct rng rng = rng_for(1, "test", 0, 0);
    rng_fill(&rng, content, sizeof content);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const struct span inside = span_of(content, (size_t)lengths[i]);
        uint8_t header[8];
        uint8_t *end = header;
        ASN1_put_object(&end, 1, lengths[i], V_ASN1_SEQUENCE, V_ASN1_UNIVERSAL);
        struct buf out = {0};
        const size_t mark = der_open(&out, DER_SEQUENCE);
        buf_add(&out, inside);
        der_close(&out, mark);
        struct span written = buf_span(&out);
        assert_memory_equal(span_take(&written, (size_t)(end - header)).data, header,
                            (size_t)(end - header));
        assert_true(span_equal(written, inside));
        buf_free(&out);
    }
}

/* Chunk n is n bytes of the value n. After the last, it fails. */
struct counting_stream {
    struct stream stream;
    size_t given;
    bool is_closed;
    uint8_t bytes[3000];
};

static bool counting_next(struct stream *stream, struct span *chunk, struct error *err)
{
    struct counting_stream *self = (struct counting_stream *)stream;
    if (self->given == sizeof self->bytes)
        return fail(err, "ran dry");
    self->given++;
    *chunk = span_of(memset(self->bytes, (uint8_t)self->given, self->given), self->given);
    return true;
}

static void counting_close(struct stream *stream)
{
    ((struct counting_stream *)stream)->is_closed = true;
}

TEST(a_stream_read_ahead_keeps_its_chunks_and_its_error_and_can_be_left)
{
    for (size_t wanted = 0; wanted <= 3000; wanted += 1000) {
        struct counting_stream source = {.stream = {counting_next, counting_close}};
        struct stream *ahead = stream_ahead(&source.stream);
        assert_ptr_not_equal(ahead, &source.stream);
        struct span chunk;
        for (size_t n = 1; n <= wanted; n++) {
            MUST(ahead->next(ahead, &chunk, ERR));
            assert_int_equal(chunk.len, n);
            assert_int_equal(chunk.data[0], (uint8_t)n);
            assert_int_equal(chunk.data[n - 1], (uint8_t)n);
        }
        if (wanted == sizeof source.bytes)
            MUST_FAIL(ahead->next(ahead, &chunk, ERR), "ran dry");
        stream_close(ahead);
        assert_true(source.is_closed);
    }
}

RUN_TESTS(T(long_base64_decodes_and_a_stray_byte_is_noticed_anywhere),
          T(an_element_gets_the_length_that_openssl_does),
          T(a_stream_read_ahead_keeps_its_chunks_and_its_error_and_can_be_left))
