#include "tests/support/rig.h"

#include <signal.h>
#include <unistd.h>
#include <zstd.h>

#include "base/encoding.h"
#include "base/rng.h"
#include "base/utc.h"
#include "base/zstd.h"

#define HTTP_PROTOCOLS "--protocol rrdp,erik,erik-prefetch"
#define NOTIFICATION "/rrdp/notification.xml"
#define DCZ_MAGIC "\x5e\x2a\x4d\x18\x20\x00\x00\x00"
enum { PROTOCOLS = 3 };

/* --- The coding --- */

static struct buf noise(size_t len)
{
    struct buf bytes = {0};
    struct rng rng = rng_for(1, "noise", 0, 0);
    while (bytes.len < len)
        buf_add_byte(&bytes, (uint8_t)rng_next(&rng));
    return bytes;
}

static struct buf drained(struct stream *stream)
{
    struct buf bytes = {0};
    MUST(stream != NULL && stream_drain(stream, sink_into(&bytes), ERR));
    stream_close(stream);
    return bytes;
}

static struct buf dcz_of(struct span plain, struct span dictionary)
{
    const struct digest hash = digest_of(dictionary);
    struct buf copy = {0};
    buf_add(&copy, dictionary);
    return drained(dcz_stream(stream_borrowing(plain), plain.len, &copy, &hash));
}

/* With libzstd alone. */
static void check_dcz(struct span body, struct span dictionary, struct span expected)
{
    const struct digest hash = digest_of(dictionary);
    assert_true(body.len > DCZ_HEADER_BYTES);
    assert_memory_equal(body.data, DCZ_MAGIC, 8);
    assert_memory_equal(body.data + 8, hash.bytes, DIGEST_BYTES);
    ZSTD_DCtx *context = ZSTD_createDCtx();
    uint8_t *plain = malloc(expected.len + 1);
    const size_t len = ZSTD_decompress_usingDict(context, plain, expected.len, body.data, body.len,
                                                 dictionary.data, dictionary.len);
    CHECK(!ZSTD_isError(len), "%s", ZSTD_getErrorName(len));
    assert_true(span_equal(span_of(plain, len), expected));
    free(plain);
    ZSTD_freeDCtx(context);
}

/* RFC 8878, section 3.1.1.1. */
static uint64_t window_of(struct span dcz)
{
    span_take(&dcz, DCZ_HEADER_BYTES);
    if (dcz.data[4] & 0x20)
        return ZSTD_getFrameContentSize(dcz.data, dcz.len);
    const uint64_t base = UINT64_C(1) << (10 + (dcz.data[5] >> 3));
    return base + base / 8 * (dcz.data[5] & 7);
}

TEST(a_large_dictionary_is_used_whole_within_the_window_limit)
{
    enum { DICTIONARY_BYTES = 9000000 };
    struct buf content = noise(12000000);
    const struct span dictionary = span_of(content.data, DICTIONARY_BYTES);
    const struct span grown = span_of(content.data, DICTIONARY_BYTES + 1000);
    struct buf fitting = dcz_of(grown, dictionary);
    struct buf longer = dcz_of(buf_span(&content), dictionary);
    check_dcz(buf_span(&fitting), dictionary, grown);
    check_dcz(buf_span(&longer), dictionary, buf_span(&content));
    assert_in_range(fitting.len, 1000, 5000);
    assert_in_range(window_of(buf_span(&fitting)), 1, DICTIONARY_BYTES / 4 * 5);
    assert_in_range(window_of(buf_span(&longer)), 1, DICTIONARY_BYTES / 4 * 5);
    buf_free(&content);
    buf_free(&fitting);
    buf_free(&longer);
}

/* Feeds it a byte at a time. */
static bool decodes(struct span body, struct span dictionary, struct span expected)
{
    const struct digest hash = digest_of(dictionary);
    struct buf plain = {0};
    struct unzstd *unzstd = unzstd_new_dcz(sink_into(&plain), dictionary, &hash);
    bool ok = true;
    while (ok && body.len > 0)
        ok = unzstd_feed(unzstd, span_take(&body, 1), ERR);
    ok = ok && unzstd_finish(unzstd, ERR);
    assert_true(!ok || span_equal(buf_span(&plain), expected));
    unzstd_free(unzstd);
    buf_free(&plain);
    return ok;
}

TEST(the_decoder_refuses_a_wrong_dictionary_a_short_body_and_a_wide_window)
{
    const struct span before = SPAN("the first version of a file, which changes little");
    const struct span after = SPAN("the second version of a file, which changes little");
    struct buf body = dcz_of(after, before);
    MUST(decodes(buf_span(&body), before, after));
    MUST_FAIL(decodes(buf_span(&body), after, after), "does not name the dictionary");
    for (size_t len = 0; len < body.len; len++)
        MUST_FAIL(decodes(span_of(body.data, len), before, after), "cut short");

    /* Frames of one raw byte, with windows of 8 and 16 MiB. */
    body.len = DCZ_HEADER_BYTES;
    buf_add(&body, SPAN("\x28\xb5\x2f\xfd\x00\x68\x09\x00\x00x"));
    MUST(decodes(buf_span(&body), before, SPAN("x")));
    body.data[DCZ_HEADER_BYTES + 5] = 0x70;
    MUST_FAIL(decodes(buf_span(&body), before, SPAN("x")), "too much memory");
    buf_free(&body);
}

/* --- The site --- */

struct answer {
    struct response response;
    struct buf body;
};

/* It replaces what `answer` held. */
static void ask(struct rig *rig, struct site_request request, struct answer *answer)
{
    struct site *site = &rig->origin.site;
    site->bodies = body_cache_new((struct body_cache_limits){0});
    site->ignores_dictionaries = false;
    MUST(site_respond(site, &request, &answer->response, ERR));
    buf_free(&answer->body);
    if (answer->response.body.stream != NULL)
        answer->body = drained(answer->response.body.stream);
    body_cache_free(site->bodies);
}

static struct site_request notification_request(const char *accept_encoding, struct span dictionary)
{
    struct site_request request = {.path = NOTIFICATION,
                                   .if_none_match = "",
                                   .if_modified_since = "",
                                   .accept_encoding = accept_encoding};
    const struct digest hash = digest_of(dictionary);
    struct buf base64 = {0};
    base64_encode(&base64, digest_span(&hash));
    if (dictionary.len > 0)
        memcpy(request.available_dictionary.text, text(":%s:", buf_text(&base64)), base64.len + 2);
    buf_free(&base64);
    return request;
}

static const char *header_of(const struct answer *answer, const char *name)
{
    return response_header(&answer->response, name);
}

TEST(the_site_gives_dcz_only_for_a_dictionary_that_it_knows)
{
    struct rig rig;
    struct answer old = {0};
    struct answer plain = {0};
    struct answer coded = {0};
    rig_open(&rig, "rrdp", 20);
    ask(&rig, notification_request("", SPAN("")), &old);
    for (int i = 0; i < 3; i++)
        rig_churn(&rig, 0.05);
    ask(&rig, notification_request("", SPAN("")), &plain);

    ask(&rig, notification_request("gzip, br, zstd, dcb, dcz", buf_span(&old.body)), &coded);
    assert_string_equal(header_of(&coded, "content-encoding"), "dcz");
    assert_string_equal(header_of(&coded, "vary"), "accept-encoding, available-dictionary");
    assert_string_equal(header_of(&coded, "use-as-dictionary"), "match=\"" NOTIFICATION "\"");
    check_dcz(buf_span(&coded.body), buf_span(&old.body), buf_span(&plain.body));

    ask(&rig, notification_request("dcz, zstd", SPAN("never published")), &coded);
    assert_string_equal(header_of(&coded, "content-encoding"), "zstd");
    char unpacked[4096];
    assert_int_equal(ZSTD_decompress(unpacked, sizeof unpacked, coded.body.data, coded.body.len),
                     plain.body.len);
    assert_memory_equal(unpacked, plain.body.data, plain.body.len);

    struct site_request malformed = notification_request("dcz", buf_span(&old.body));
    malformed.available_dictionary.text[0] = '"';
    ask(&rig, malformed, &coded);
    assert_string_equal(header_of(&coded, "content-encoding"), "");

    static const char *const choices[][2] = {
        {"zstd", "zstd"},         {"dcz;q=0, ZSTD", "zstd"},
        {"gzip, zstd", "gzip"},   {"gzip;q=0.5, zstd;q=0.51", "zstd"},
        {"zstd;q=0.000, br", ""}, {"gzip", "gzip"}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        ask(&rig, notification_request(choices[i][0], buf_span(&old.body)), &coded);
        assert_string_equal(header_of(&coded, "content-encoding"), choices[i][1]);
    }
    /* A client of gzip alone pays for none of this. */
    assert_string_equal(header_of(&coded, "vary"), "accept-encoding");
    assert_string_equal(header_of(&coded, "use-as-dictionary"), "");
    buf_free(&old.body);
    buf_free(&plain.body);
    buf_free(&coded.body);
    rig_close(&rig);
}

TEST(a_date_beyond_the_sites_clock_is_no_condition)
{
    struct rig rig;
    struct answer answer = {0};
    rig_open(&rig, "rrdp", 3);
    for (int ahead_s = 0; ahead_s <= 1; ahead_s++) {
        const char *date = text("%s", utc_http(rig.origin.site.now_s + ahead_s).text);
        ask(&rig,
            (struct site_request){.path = NOTIFICATION,
                                  .if_none_match = "",
                                  .if_modified_since = date,
                                  .accept_encoding = ""},
            &answer);
        assert_int_equal(answer.response.status, ahead_s == 0 ? 304 : 200);
    }
    buf_free(&answer.body);
    rig_close(&rig);
}

/* --- Clients --- */

static struct sync_result sync_with_dictionaries(struct rig *rig)
{
    struct trace trace = {
        .options = {.compression = COMPRESSION_DICTIONARY, .version = HTTP_2, .concurrency = 100}};
    struct sync_result poll = {0};
    rig->origin.site.bodies = body_cache_new((struct body_cache_limits){0});
    MUST(sync_in_process(&rig->stores, &rig->origin, &trace, &poll, ERR));
    body_cache_free(rig->origin.site.bodies);
    trace_free(&trace);
    return poll;
}

/* Gives other content than was asked for. */
static bool misremember(struct publisher *publisher, const char *path, const struct digest *hash,
                        struct resource *dictionary, struct error *err)
{
    (void)hash;
    return publisher->find(publisher, path, dictionary, err);
}

TEST(a_server_with_the_wrong_dictionary_fails_the_sync_and_one_with_none_does_not)
{
    static const char *const protocols[] = {"rrdp", "erik"};
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        struct rig rig;
        rig_open(&rig, protocols[i], 20);
        rig_churn(&rig, 0.05);
        const struct store *before = rig.stores.items[0];
        rig.origin.site.publishers[0]->recall = misremember;
        const struct sync_result refused = sync_with_dictionaries(&rig);
        CONTAINS(refused.outcome.reason.message, "does not name the dictionary");
        assert_ptr_equal(rig.stores.items[0], before);
        rig.origin.site.publishers[0]->recall = NULL;
        assert_false(sync_with_dictionaries(&rig).outcome.failed);
        rig_close(&rig);
    }
}

TEST(simulated_and_emulated_syncs_send_the_same)
{
    static const char *const settings[] = {
        "zstd --scenario initial --suite ml-dsa-65", /* bodies of over 1 MiB */
        "zstd --scenario one-roa --suite rsa-2048",
        "dictionary --scenario initial --suite rsa-2048",
        "dictionary --scenario unchanged --suite rsa-2048",
        "dictionary --scenario churn --suite rsa-2048",
        "dictionary --scenario churn --suite rsa-2048 --http 1.1 --concurrency 1"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const json_t *records = records_of(
            text("run --roas 150 --mode sim,emu " HTTP_PROTOCOLS " --compression %s", settings[i]));
        assert_int_equal(json_array_size(records), 2 * PROTOCOLS);
        for (size_t j = 0; j < PROTOCOLS; j++) {
            const json_t *simulated = json_array_get(records, j);
            const json_t *emulated = json_array_get(records, PROTOCOLS + j);
            assert_string_equal(text_in(emulated, "wire_basis"), "counted");
            static const char *const fields[] = {"requests", "payload_down", "http_up",
                                                 "http_down"};
            for (size_t k = 0; k < COUNT_OF(fields); k++)
                check_near(
                    text("%s, %s, %s", settings[i], text_in(emulated, "protocol"), fields[k]),
                    number_in(simulated, fields[k]), number_in(emulated, fields[k]),
                    k < 2 ? 0 : 0.02 + (k == 2 ? libcurl_upward_excess() : 0), k < 2 ? 0 : 20);
        }
    }
}

/* Measured before this code: zstd on a manifest of 1,000 entries, against its predecessor. */
TEST(a_dictionary_beats_zstd_after_one_roa)
{
    static const struct {
        const char *suite;
        double manifest_bytes;
    } references[] = {{"rsa-2048", 993}, {"ml-dsa-65", 8766}};
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        const char *run =
            text("run --scenario one-roa --suite %s " HTTP_PROTOCOLS, references[i].suite);
        const json_t *without = records_of(text("%s --compression zstd", run));
        const json_t *with = records_of(text("%s --compression dictionary", run));
        for (size_t j = 0; j < PROTOCOLS; j++) {
            const json_t *a = json_array_get(without, j);
            const json_t *b = json_array_get(with, j);
            assert_true(number_in(b, "payload_down") < number_in(a, "payload_down"));
            assert_true(number_in(b, "http_up") > number_in(a, "http_up"));
            assert_true(number_in(b, "http_down") > number_in(a, "http_down"));
        }
        check_near("Erik's manifest", number_in(json_array_get(with, 1), "payload_manifest"),
                   references[i].manifest_bytes + DCZ_HEADER_BYTES, 0, 200);
    }
}

TEST(results_depend_neither_on_jobs_nor_on_other_cells)
{
    const char *run = "rpkisim run --suite rsa-2048 --roas 50 --format jsonl " HTTP_PROTOCOLS;
    const char *all = text("%s --compression none,zstd,dictionary", run);
    const char *together = must_run(text("%s --jobs 1", all));
    assert_string_equal(together, must_run(text("%s --jobs 3", all)));
    const char *alone = must_run(text("%s --compression dictionary --scenario churn", run));
    for (struct span rest = span_of_text(alone); rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        /* The cell's number comes before the suite, and differs. */
        const char *tail = strstr(text("%.*s", SPAN_ARGS(line)), "\"suite\"");
        assert_true(tail != NULL && strstr(together, tail) != NULL);
    }
}

static double synced_bytes(const struct program *server, const char *protocol,
                           const char *compression)
{
    const json_t *records =
        records_of(text("sync %s --cache %s-%s --compression %s --ca-file %s",
                        await_line(server, text("%s    ", protocol)), protocol, compression,
                        compression, await_line(server, "ca-file ")));
    return number_in(json_array_get(records, 0), "payload_down");
}

TEST(later_syncs_from_serve_use_what_is_on_disk)
{
    /* RRDP has no delta to use until its third sync. */
    static const struct {
        const char *protocol;
        double least_gain[3];
    } cases[] = {{"rrdp", {1, 1.001, 2}}, {"erik", {1, 2, 2}}};
    const struct program server = start_program("rpkisim serve --roas 300");
    for (size_t step = 0; step < 3; step++) {
        MUST(step == 0 || write(server.input, "\n", 1) == 1);
        await_line(&server, text("step    %zu", step));
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const char *protocol = cases[i].protocol;
            const double gain = synced_bytes(&server, protocol, "zstd") /
                                synced_bytes(&server, protocol, "dictionary");
            CHECK(gain >= cases[i].least_gain[step], "%s, step %zu: %f", protocol, step, gain);
        }
    }
    must_run(text("rsync -rtO %s by-rsync", await_line(&server, "rsync   ")));
    must_run("diff -r by-rsync rrdp-dictionary/rpki.example.net/repo");
    must_run("diff -r by-rsync erik-dictionary/rpki.example.net/repo");
    MUST(kill(server.pid, SIGINT) == 0);
    assert_int_equal(finish_program(server).status, 0);
}

RUN_TESTS(T(a_large_dictionary_is_used_whole_within_the_window_limit),
          T(the_decoder_refuses_a_wrong_dictionary_a_short_body_and_a_wide_window),
          T(the_site_gives_dcz_only_for_a_dictionary_that_it_knows),
          T(a_date_beyond_the_sites_clock_is_no_condition),
          T(a_server_with_the_wrong_dictionary_fails_the_sync_and_one_with_none_does_not),
          T(simulated_and_emulated_syncs_send_the_same), T(a_dictionary_beats_zstd_after_one_roa),
          T(results_depend_neither_on_jobs_nor_on_other_cells),
          T(later_syncs_from_serve_use_what_is_on_disk))
