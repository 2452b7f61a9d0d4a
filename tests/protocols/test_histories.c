#include "tests/support/support.h"

#include "base/rng.h"
#include "protocols/rsync/delta.h"

/* The bytes that the client really kept, not just their hashes. */
static void check_every_byte(const struct store_set *stores, const struct origin *origin)
{
    struct buf held = {0};
    struct buf published = {0};
    size_t count = 0;
    for (size_t i = 0; i < stores->count; i++) {
        const struct file_set files = store_files(stores->items[i]);
        for (size_t j = 0; j < files.count; j++, count++) {
            const struct file *file =
                file_set_find(listing_files(&origin->listing), files.items[j]->uri);
            buf_clear(&held);
            buf_clear(&published);
            MUST(file != NULL && object_read(file, &published, ERR));
            MUST(stores->vault.get(NULL, &files.items[j]->hash, &held, ERR));
            assert_true(span_equal(buf_span(&held), buf_span(&published)));
        }
    }
    assert_int_equal(count, origin->listing.files.count);
    buf_free(&held);
    buf_free(&published);
}

static void follow(struct corpus *corpus, const struct step *last, const struct protocol *protocol)
{
    struct rng rng = rng_for(corpus->seed, "test polls", 0, 0);
    struct origin origin;
    struct store_set stores;
    MUST(origin_open(&origin, corpus, protocol, &USUAL_PARAMETERS, NULL, ERR));
    store_set_open(&stores, protocol, corpus);
    stores.vault = memory_vault();
    for (uint32_t depth = 0; depth <= last->depth; depth++) {
        MUST(depth == 0 || origin_advance(&origin, step_at_depth(last, depth), ERR));
        if (depth < last->depth && rng_below(&rng, 2) == 0)
            continue;
        const struct sync_result poll = sync_once(&stores, &origin, corpus->seed % 2);
        CHECK(!poll.outcome.failed, "%s: %s", protocol->name, poll.outcome.reason.message);
        uint64_t by_purpose = 0;
        for (size_t i = 0; i < PURPOSE_COUNT; i++)
            by_purpose += poll.ledger.payload_by_purpose[i];
        assert_int_equal(by_purpose, poll.ledger.up.payload + poll.ledger.down.payload);
        check_every_byte(&stores, &origin);
    }
    store_set_free(&stores);
    origin_free(&origin);
}

TEST(every_client_ends_in_sync_byte_for_byte)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct corpus *corpus = corpus_new(seed, NULL);
        struct ca_outline cas[6];
        const struct suite *suite = suite_find(seed % 5 == 0 ? "ml-dsa-65" : "rsa-2048");
        for (uint32_t i = 0; i < COUNT_OF(cas); i++)
            cas[i] = (struct ca_outline){.name = {(char)('a' + i)},
                                         .host = i < 4 ? "one.example" : "two.example",
                                         .parent = i > 0 ? i / 2 : NO_CA,
                                         .roas = (uint32_t)((seed + i) % 4 * 5)};
        MUST(generate_baseline(corpus, &(struct ca_outlines){.items = cas, .count = COUNT_OF(cas)},
                               &(struct placement){.trust_anchor = suite, .ca = suite, .ee = suite},
                               ERR));
        const struct step *last = corpus->baseline;
        while (last->depth < 10)
            last = random_step(corpus, last, 8);
        for (size_t i = 0; protocol_at(i) != NULL; i++)
            follow(corpus, last, protocol_at(i));
        corpus_free(corpus);
    }
}

/*
 * Adding 1, -2, 1 to neighbours keeps the rolling checksum; one in 65,536 keeps the strong one too.
 */
static void find_false_match(uint8_t old[700], uint8_t changed[700])
{
    const struct rsync_blocks blocks = rsync_blocks_for(700, false);
    struct buf sums = {0};
    memset(old, 100, 700);
    MUST(rsync_add_signature(&sums, span_of(old, 700), &blocks, ERR));
    for (uint32_t attempt = 1; sums.len == 6 || memcmp(sums.data, sums.data + 6, 6) != 0;
         attempt++) {
        memcpy(changed, old, 700);
        for (size_t bit = 0; bit < 32; bit++) {
            if (attempt >> bit & 1)
                memcpy(changed + 3 * bit, (const uint8_t[]){101, 98, 101}, 3);
        }
        sums.len = 6;
        MUST(rsync_add_signature(&sums, span_of(changed, 700), &blocks, ERR));
    }
    buf_free(&sums);
}

TEST(rsync_retries_after_a_false_match_and_follows_folders_that_come_and_go)
{
    uint8_t old[700];
    uint8_t changed[700];
    find_false_match(old, changed);
    MUST(fs_write("1/h/m/x.roa", span_of(old, 700), ERR) && fs_write("1/h/m/d/e/f", SPAN(""), ERR));
    MUST(fs_write("2/h/m/x.roa", span_of(changed, 700), ERR) &&
         fs_write("2/h/m/d", SPAN("d"), ERR));
    MUST(fs_write("2/h/n/new", SPAN("n"), ERR));
    const struct step *last = NULL;
    struct corpus *corpus = imported_corpus((const char *[]){"1", "2"}, 2, &last);
    struct origin origin;
    struct store_set stores;
    MUST(origin_open(&origin, corpus, protocol_find("rsync"), &USUAL_PARAMETERS, NULL, ERR));
    store_set_open(&stores, protocol_find("rsync"), corpus);
    stores.vault = memory_vault();
    assert_false(sync_once(&stores, &origin, false).outcome.failed);
    MUST(origin_advance(&origin, last, ERR));
    struct trace trace = {0};
    struct sync_result poll = {0};
    MUST(sync_in_process(&stores, &origin, &trace, &poll, ERR) && !poll.outcome.failed);
    assert_int_equal(trace.rsync_connections.items[0].retries, 1);
    check_every_byte(&stores, &origin);
    trace_free(&trace);
    store_set_free(&stores);
    origin_free(&origin);
    corpus_free(corpus);
}

RUN_TESTS(T(every_client_ends_in_sync_byte_for_byte),
          T(rsync_retries_after_a_false_match_and_follows_folders_that_come_and_go))
