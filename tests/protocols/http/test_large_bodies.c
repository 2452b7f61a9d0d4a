#include "tests/support/support.h"

#include "protocols/http/large_bodies.h"

/* Gives the chunks "a", "b" and "c", and counts the calls. */
struct counted {
    struct stream stream;
    size_t calls;
    bool is_closed;
};

static bool next_letter(struct stream *stream, struct span *chunk, struct error *err)
{
    struct counted *self = (struct counted *)stream;
    (void)err;
    *chunk = span_of(&"abc"[MIN_OF(self->calls, 3U)], self -> calls < 3);
    self->calls++;
    return true;
}

static void note_close(struct stream *stream)
{
    ((struct counted *)stream)->is_closed = true;
}

static void check_rest(struct stream *stream, const char *expected)
{
    struct buf rest = {0};
    MUST(stream != NULL && stream_drain(stream, sink_into(&rest), ERR));
    assert_string_equal(buf_text(&rest), expected);
    buf_free(&rest);
    stream_close(stream);
}

TEST(a_body_is_encoded_once_and_kept_while_it_is_read)
{
    struct counted encoder = {.stream = {next_letter, note_close}};
    struct large_bodies *bodies = large_bodies_new();
    struct span chunk;
    struct stream *slow = large_bodies_add(bodies, SPAN("key"), &encoder.stream, ERR);
    MUST(slow != NULL && slow->next(slow, &chunk, ERR));
    assert_int_equal(encoder.calls, 1);
    assert_null(large_bodies_open(bodies, SPAN("other")));
    check_rest(large_bodies_open(bodies, SPAN("key")), "abc");
    large_bodies_trim(bodies, 0);
    check_rest(slow, "bc");
    large_bodies_trim(bodies, 3);
    check_rest(large_bodies_open(bodies, SPAN("key")), "abc");
    assert_true(encoder.calls == 4 && encoder.is_closed);
    large_bodies_trim(bodies, 2);
    assert_null(large_bodies_open(bodies, SPAN("key")));
    large_bodies_free(bodies);
}

RUN_TESTS(T(a_body_is_encoded_once_and_kept_while_it_is_read))
