#include "tests/support/support.h"

#include <openssl/evp.h>
#include <time.h>

#include "base/der.h"
#include "base/encoding.h"
#include "base/gzip.h"
#include "base/rng.h"
#include "base/stretches.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utc.h"

TEST(base64_matches_rfc_4648)
{
    static const char *const vectors[][2] = {
        {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}};
    struct buf out = {0};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        buf_clear(&out);
        base64_encode(&out, span_of_text(vectors[i][0]));
        assert_string_equal(buf_text(&out), vectors[i][1]);
        buf_clear(&out);
        assert_true(base64_decode(&out, span_of_text(text(" %s\r\n", vectors[i][1]))));
        assert_string_equal(buf_text(&out), vectors[i][0]);
    }
    assert_false(base64_decode(&out, SPAN("Zg==Zg==")));
    assert_false(base64_decode(&out, SPAN("Zm9")));
    assert_false(base64_decode(&out, SPAN("Zm9!")));
    buf_free(&out);
}

TEST(base64url_matches_the_erik_draft)
{
    uint8_t expected[32];
    uint8_t decoded[32];
    assert_true(hex_decode(SPAN("c2d0427bc5a32c42eea1ab5663d592b1fc29c7d4ef16ab0b5e1d631d039dcc21"),
                           expected, 32));
    assert_true(base64url_decode(SPAN("wtBCe8WjLELuoatWY9WSsfwpx9TvFqsLXh1jHQOdzCE"), decoded, 32));
    assert_memory_equal(decoded, expected, 32);
    assert_false(
        base64url_decode(SPAN("wtBCe8WjLELuoatWY9WSsfwpx9TvFqsLXh1jHQOdzCF"), decoded, 32));
}

TEST(elements_are_measured_in_der_and_ber)
{
    size_t len = 0;
    assert_int_equal(der_measure(SPAN("\x30\x80\x04\x01x\0\0more"), &len), DER_WHOLE);
    assert_int_equal(len, 7);
    assert_int_equal(der_measure(SPAN("\x30\x80\x04\x01x"), &len), DER_CUT_SHORT);
    assert_int_equal(der_measure(SPAN("\x30\x84\xff\xff\xff\xff"), &len), DER_CUT_SHORT);
    assert_int_equal(der_measure(SPAN("\x04\x80\0\0"), &len), DER_BROKEN);
}

TEST(times_match_known_dates)
{
    int64_t time_s = 0;
    assert_string_equal(utc_http(784111777).text, "Sun, 06 Nov 1994 08:49:37 GMT");
    assert_true(utc_parse_http(SPAN("Sun, 06 Nov 1994 08:49:37 GMT"), &time_s));
    assert_int_equal(time_s, 784111777);
    assert_true(utc_parse_compact(SPAN("260604155000Z"), &time_s));
    assert_int_equal(time_s, 1780588200);
    assert_false(utc_parse_compact(SPAN("20260230000000Z"), &time_s));
}

TEST(quantities_need_to_be_unambiguous)
{
    double value = 0;
    MUST(quantity_parse(QUANTITY_SHARE, SPAN("7 %"), &value, ERR) && value == 0.07);
    MUST(quantity_parse(QUANTITY_COUNT, SPAN("1.2k"), &value, ERR) && value == 1200);
    MUST(quantity_parse(QUANTITY_RATE, SPAN("20Mbps"), &value, ERR) && value == 20e6);
    MUST_FAIL(quantity_parse(QUANTITY_SHARE, SPAN("5"), &value, ERR), "ambiguous");
    MUST_FAIL(quantity_parse(QUANTITY_DURATION, SPAN("80"), &value, ERR), "unit");
    MUST_FAIL(quantity_parse(QUANTITY_COUNT, SPAN("nan"), &value, ERR), "whole number");
    assert_string_equal(quantity_format(QUANTITY_SIZE, 999700).text, "1.00 MB");
}

TEST(only_clean_utf8_is_printable)
{
    assert_true(text_is_printable(SPAN("caf\xc3\xa9")));
    assert_false(text_is_printable(SPAN("caf\xe9")));
    assert_false(text_is_printable(SPAN("\x1b[0m")));
    assert_false(text_is_printable(SPAN("\xed\xa0\x80")));
}

TEST(base64_and_dates_match_the_system_libraries)
{
    uint8_t bytes[100];
    char expected[140];
    for (size_t len = 0; len < 3000; len++) {
        struct rng rng = rng_for(1, "test", len, 0);
        struct buf encoded = {0};
        rng_fill(&rng, bytes, sizeof bytes);
        base64_encode(&encoded, span_of(bytes, len % sizeof bytes));
        EVP_EncodeBlock((uint8_t *)expected, bytes, (int)(len % sizeof bytes));
        assert_string_equal(buf_text(&encoded), expected);
        buf_free(&encoded);

        const time_t time_s = (time_t)rng_below(&rng, UINT64_C(250000000000)) - 2000000000;
        struct tm parts;
        assert_true(strftime(expected, sizeof expected, "%a, %d %b %Y %H:%M:%S GMT",
                             gmtime_r(&time_s, &parts)));
        assert_string_equal(utc_http(time_s).text, expected);
    }
}

static uint64_t gzipped_bytes(struct span plain)
{
    struct buf packed = {0};
    struct stream *stream = gzip_stream(stream_borrowing(plain));
    MUST(stream_drain(stream, sink_into(&packed), ERR));
    const uint64_t bytes = packed.len;
    stream_close(stream);
    buf_free(&packed);
    return bytes;
}

TEST(added_gzip_bytes_are_the_difference_of_two_whole_streams)
{
    static uint8_t plain[300000];
    struct rng rng = rng_for(1, "test", 0, 0);
    for (size_t i = 0; i < sizeof plain; i++)
        plain[i] = (uint8_t)rng_below(&rng, i % 5000 < 2500 ? 4 : 256);
    for (size_t cut = 0; cut < sizeof plain; cut = 3 * cut + 700) {
        const uint64_t added =
            gzip_added_bytes(span_of(plain, cut), span_of(plain + cut, sizeof plain - cut));
        assert_int_equal(added, gzipped_bytes(span_of(plain, sizeof plain)) -
                                    (cut > 0 ? gzipped_bytes(span_of(plain, cut)) : 0));
    }
}

TEST(widths_count_columns)
{
    /* By Unicode's East Asian Width, and no column for a combining mark. */
    assert_int_equal(text_width(""), 0);
    assert_int_equal(text_width("caf\u00e9 \u00b1\u00b5\u00d7\u2026"), 9);
    assert_int_equal(text_width("cafe\u0301"), 4);
    assert_int_equal(text_width("\u65e5\u672c\u8a9e-\ud55c\uff21"), 11);
    assert_int_equal(text_width("a\xff\xe6\x97"), 4);
}

static int compare_first_bytes(const void *a, const void *b)
{
    return memcmp(a, b, 1);
}

TEST(a_stable_sort_keeps_the_order_of_equals)
{
    char pairs[] = "c2a3b9a1c1b0a2";
    array_sort_stable(pairs, strlen(pairs) / 2, 2, compare_first_bytes);
    assert_string_equal(pairs, "a3a1a2b9b0c2c1");
    array_sort_stable(NULL, 0, 2, compare_first_bytes);
}

TEST(a_time_zone_with_leap_seconds_changes_no_object)
{
    const char *line = RPKISIM_PROGRAM " corpus --suite rsa-2048 --roas 1 --out";
    must_run(text("env TZ=UTC %s plain", line));
    must_run(text("env TZ=right/UTC %s leaping", line));
    must_run("diff -r plain leaping");
}

TEST(shared_stretches_are_found_wherever_they_moved)
{
    uint8_t old[10000];
    struct rng rng = rng_for(1, "text", 0, 0);
    rng_fill(&rng, old, sizeof old);
    static const struct stretch pieces[] = {{7001, 10000}, {5000, 5300}, {0, 701}, {1234, 4321}};
    SCOPED(buf_free) struct buf later = {0};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        buf_add(&later, span_of(old + pieces[i].start, pieces[i].end - pieces[i].start));
    SCOPED_MEMORY struct stretches found = {.least_bytes = 700};
    stretches_find(&found, span_of(old, sizeof old), buf_span(&later));
    const struct stretch long_ones[] = {pieces[0], pieces[2], pieces[3]};
    assert_int_equal(found.count, COUNT_OF(long_ones));
    assert_memory_equal(found.items, long_ones, sizeof long_ones);
    stretches_find(&found, SPAN(""), buf_span(&later));
    stretches_find(&found, buf_span(&later), SPAN(""));
    assert_int_equal(found.count, COUNT_OF(long_ones));
}

RUN_TESTS(T(shared_stretches_are_found_wherever_they_moved),
          T(added_gzip_bytes_are_the_difference_of_two_whole_streams),
          T(base64_and_dates_match_the_system_libraries), T(base64_matches_rfc_4648),
          T(base64url_matches_the_erik_draft), T(elements_are_measured_in_der_and_ber),
          T(times_match_known_dates), T(quantities_need_to_be_unambiguous),
          T(only_clean_utf8_is_printable), T(widths_count_columns),
          T(a_stable_sort_keeps_the_order_of_equals),
          T(a_time_zone_with_leap_seconds_changes_no_object))
