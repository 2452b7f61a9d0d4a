#include "tests/fuzz/targets.h"

#include "corpus/shape/shape.h"
#include "protocols/erik/message.h"
#include "tests/fuzz/expect.h"

/* It need not give the input back, as a hash algorithm's parameters are dropped. */
static void check_encoding(const struct erik_message *message)
{
    struct erik_message again = {0};
    struct buf first = {0};
    struct buf second = {0};
    struct error err;
    erik_encode(&first, message);
    EXPECT_OK(erik_decode(buf_span(&first), message->kind, &again, &err), &err);
    erik_encode(&second, &again);
    EXPECT(again.time_s == message->time_s && span_equal(buf_span(&first), buf_span(&second)));
    ARRAY_FREE(&again.entries);
    buf_free(&second);
    buf_free(&first);
}

static void check_location(const struct erik_entry *entry)
{
    struct buf location = {0};
    struct error err;
    if (erik_entry_location(entry, SPAN(GENERATED_HOST), &location, &err))
        EXPECT(memmem(location.data, location.len, "/../", strlen("/../")) == NULL);
    buf_free(&location);
}

void fuzz_erik(struct span input)
{
    const enum erik_kind kind = erik_sniff(input);
    struct erik_message message = {0};
    struct error err;
    if (kind != ERIK_KIND_COUNT && erik_decode(input, kind, &message, &err)) {
        check_encoding(&message);
        for (size_t i = 0; kind == ERIK_PARTITION && i < message.entries.count; i++)
            check_location(&message.entries.items[i]);
    }
    ARRAY_FREE(&message.entries);
}
