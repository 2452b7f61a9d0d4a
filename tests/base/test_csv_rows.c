#include "tests/support/support.h"

#include "base/csv_rows.h"

/* Spells a row as LINE:[FIELD][FIELD], with a star before the first. */
static bool spell_row(void *out, const struct csv_row *row, struct error *err)
{
    if (span_equal(row->fields[0], SPAN("stop")))
        return fail(err, "stopped at line %zu", row->line);
    buf_printf(out, "%s%zu:", row->is_first ? "*" : " ", row->line);
    for (size_t i = 0; i < row->count; i++)
        buf_printf(out, "[%.*s]", SPAN_ARGS(row->fields[i]));
    return true;
}

TEST(rows_are_split_as_rfc_4180_has_it)
{
    /* The first three are the RFC's own examples. */
    static const char *const cases[][2] = {
        {"aaa,bbb,ccc\r\nzzz,yyy,xxx", "*1:[aaa][bbb][ccc] 2:[zzz][yyy][xxx]"},
        {"\"aaa\",\"b\r\nbb\",\"ccc\"\r\nzzz\r\n", "*2:[aaa][b\r\nbb][ccc] 3:[zzz]"},
        {"\"aaa\",\"b\"\"bb\",\"ccc\"", "*1:[aaa][b\"bb][ccc]"},
        {"\xef\xbb\xbf\n,,\n a ,\" b,\",\n\n,c\n", "*3:[a][ b,][] 5:[][c]"},
        {"a\rb\r", "*1:[a] 1:[b]"},
        {"", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf spelt = {0};
        MUST(csv_rows_read(span_of_text(cases[i][0]), spell_row, &spelt, ERR));
        assert_string_equal(buf_text(&spelt), cases[i][1]);
        buf_free(&spelt);
    }
}

TEST(a_failure_ends_the_reading_and_names_the_line)
{
    struct buf spelt = {0};
    MUST_FAIL(csv_rows_read(SPAN("a\nstop\rb\nc\n"), spell_row, &spelt, ERR), "stopped at line 2");
    assert_string_equal(buf_text(&spelt), "*1:[a]");
    MUST_FAIL(csv_rows_read(SPAN("a\n\"b\"c\n"), spell_row, &spelt, ERR), "line 2 has a quote");
    MUST_FAIL(csv_rows_read(SPAN("a\n\"b\nc\n"), spell_row, &spelt, ERR), "still open");
    struct buf wide = {0};
    buf_add_repeated(&wide, ',', 10000);
    MUST_FAIL(csv_rows_read(buf_span(&wide), spell_row, &spelt, ERR), "limit of 10000 fields");
    buf_free(&wide);
    buf_free(&spelt);
}

RUN_TESTS(T(rows_are_split_as_rfc_4180_has_it), T(a_failure_ends_the_reading_and_names_the_line))
