/* The CSV files of a result folder, as rpkisim writes them and as another program saves them. */
#include "tests/support/support.h"

#include "sim/record/request_log.h"
#include "sim/results/series.h"

TEST(a_series_may_be_quoted_and_a_damaged_one_names_its_line)
{
    struct samples samples = {0};
    MUST(series_read(SPAN("\xef\xbb\xbf\"time_s\",\"a\",\"b\"\r\n0,1,2\r\n60,3,\"4.5\"\r\n\r\n"),
                     "b", &samples, ERR));
    assert_int_equal(samples.count, 2);
    assert_true(samples.items[1].time_s == 60 && samples.items[1].value == 4.5);
    MUST_FAIL(series_read(SPAN("time_s,a\n0,1\n60\n"), "a", &samples, ERR),
              "line 3 is not 2 numbers");
    MUST_FAIL(series_read(SPAN("time_s,a\n0,1\n0,2\n"), "a", &samples, ERR), "line 3 is no later");
    MUST_FAIL(series_read(SPAN("time_s,a\n"), "b", &samples, ERR), "line 1 has no b");
    MUST_FAIL(series_read(SPAN(""), "b", &samples, ERR), "no heading");
    ARRAY_FREE(&samples);
}

TEST(a_request_log_may_be_quoted_and_a_damaged_one_names_its_line)
{
    struct buf csv = {0};
    struct logged_requests requests = {0};
    request_log_add(&csv, &(struct logged_request){.end_ms = 2.5, .path = SPAN("/a,b")});
    buf_add_text(&csv, "1,2,3,https,h,\"/c,d\",304,TRUE,gzip,7,FALSE\r\n");
    MUST(request_log_read(buf_span(&csv), &requests, ERR));
    assert_int_equal(requests.count, 2);
    assert_true(requests.items[0].end_ms == 2.5);
    assert_true(span_equal(requests.items[0].path, SPAN("/a%2Cb")));
    assert_true(span_equal(requests.items[1].path, SPAN("/c,d")));
    assert_int_equal(requests.items[1].status, 304);
    assert_int_equal(requests.items[1].body_bytes, 7);
    assert_true(requests.items[1].is_conditional && !requests.items[1].is_whole);
    buf_add_text(&csv, "1,2,3\n");
    MUST_FAIL(request_log_read(buf_span(&csv), &requests, ERR), "line 4 is not a request");
    logged_requests_free(&requests);
    buf_free(&csv);
}

RUN_TESTS(T(a_series_may_be_quoted_and_a_damaged_one_names_its_line),
          T(a_request_log_may_be_quoted_and_a_damaged_one_names_its_line))
