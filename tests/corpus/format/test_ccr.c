/* CCRs, against the test vector of draft-ietf-sidrops-rpki-ccr-11 and the draft's decoding of it.
 */
#include "tests/support/archives.h"
#include "tests/support/forged.h"

#include "base/encoding.h"
#include "corpus/format/ccr.h"

static struct span vector(void)
{
    return read_whole(data_path("ccr/example.ccr"));
}

static void check_hash(const struct digest *hash, const char *base64)
{
    struct buf encoded = {0};
    base64_encode(&encoded, digest_span(hash));
    assert_string_equal(buf_text(&encoded), base64);
    buf_free(&encoded);
}

TEST(the_vector_decodes_as_in_the_draft)
{
    static const struct {
        uint64_t count;
        const char *hash;
    } states[CCR_ASPECT_COUNT] = {{4, "Y41AjkpiFr/AzR2/c8cItZOmICwuIaZOGqYdKaonbBI="},
                                  {5, "D7GXkab9xejDm5KqaoYNDnApeP+5BX/9ExEBesfHTHo="},
                                  {3, "JzffEMksigs1JT58SSU+Yhq0UAiy27wg3beHrAslFFM="},
                                  {2, "DuZCxMlR+Gx9e3jABEpX/YGGHtWvfQH1vquOP43XAxE="},
                                  {3, "57BYFM3TNz47lJ6rbykyP58kkXVe/dOKFSLgOVi1GsE="}};
    struct ccr ccr = {0};
    MUST(ccr_parse(vector(), &ccr, ERR));
    for (enum ccr_aspect aspect = 0; aspect < CCR_ASPECT_COUNT; aspect++) {
        assert_int_equal(ccr.states[aspect].count, states[aspect].count);
        check_hash(&ccr.states[aspect].hash, states[aspect].hash);
    }
    const struct ccr_manifest *first = ccr.manifests.items;
    check_hash(&first->hash, "KF60zgHHRNmQSUXcsAcAPB2cB7kvToWUF60GADJuG5E=");
    assert_int_equal(first->size, 1001);
    assert_int_equal(first->facts.this_update_s, 1778803209);
    assert_memory_equal(first->facts.issuer.bytes, "\xa2\xdf\x04\x2f", 4);
    assert_memory_equal(first->facts.number.bytes + MANIFEST_NUMBER_BYTES - 3, "\0\x13\x21", 3);
    assert_true(span_starts_with(first->location, SPAN("rsync://example.net/ca4/QksbQZMC7")));
    ccr_free(&ccr);
}

static void reverse(void *items, size_t count, size_t item_bytes)
{
    uint8_t *bytes = items;
    for (size_t i = 0; i < count / 2 * item_bytes; i++) {
        uint8_t *other = &bytes[(count - 1 - i / item_bytes) * item_bytes + i % item_bytes];
        const uint8_t byte = bytes[i];
        bytes[i] = *other;
        *other = byte;
    }
}

#define REVERSE(array) reverse((array).items, (array).count, sizeof *(array).items)

TEST(the_vector_encodes_to_its_own_bytes_from_any_order)
{
    struct ccr ccr = {0};
    struct buf bytes = {0};
    MUST(ccr_parse(vector(), &ccr, ERR));
    REVERSE(ccr.manifests);
    REVERSE(ccr.prefixes);
    REVERSE(ccr.providers);
    REVERSE(ccr.trust_anchors);
    REVERSE(ccr.router_keys);
    const struct ccr_prefix repeated = ccr.prefixes.items[0];
    ARRAY_PUSH(&ccr.prefixes, repeated);
    ccr_sort(&ccr);
    ccr_encode(&bytes, &ccr);
    assert_true(span_equal(buf_span(&bytes), vector()));
    buf_free(&bytes);
    ccr_free(&ccr);
}

static const json_t *expected_of(const char *flags)
{
    must_run(
        text("rpkisim corpus --force --out repo --shape many-cas --cas 5 --roas 40 %s", flags));
    return only_record("inspect repo/expected.ccr");
}

TEST(the_expected_payloads_depend_on_the_roas_and_not_on_the_suite)
{
    const json_t *rsa = expected_of("--suite rsa-2048");
    /* Of the 40 ROAs, a few say the same. */
    assert_in_range(number_in(rsa, "roa_payloads"), 35, 40);
    assert_int_equal(number_in(rsa, "manifests"), 6);
    assert_int_equal(number_in(rsa, "trust_anchors"), 1);
    static const char *const others[] = {
        "--suite ml-dsa-65", "--suite ml-dsa-65 --migration mixed --migrated 50%",
        "--suite ml-dsa-65 --migration parallel", "--scenario rollover"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const json_t *other = expected_of(others[i]);
        assert_string_equal(text_in(other, "roa_payloads_hash"), text_in(rsa, "roa_payloads_hash"));
        assert_int_equal(number_in(other, "manifests"), 6);
    }
    assert_string_not_equal(text_in(expected_of("--scenario one-roa"), "roa_payloads_hash"),
                            text_in(rsa, "roa_payloads_hash"));
}

static bool parses(struct span bytes)
{
    struct ccr ccr = {0};
    const bool ok = ccr_parse(bytes, &ccr, ERR);
    ccr_free(&ccr);
    return ok;
}

/* No hash covers the two times of the file itself. They lie at these offsets. */
TEST(an_altered_or_shortened_vector_is_refused)
{
    struct buf copy = {0};
    buf_add(&copy, vector());
    size_t accepted = 0;
    for (size_t i = 0; i < copy.len; i++) {
        MUST_FAIL(parses(span_of(copy.data, i)), "CCR");
        copy.data[i] ^= 1;
        if (parses(buf_span(&copy))) {
            CHECK((i >= 40 && i < 54) || (i >= 735 && i < 749), "byte %zu is not checked", i);
            accepted++;
        }
        copy.data[i] ^= 1;
    }
    assert_int_not_equal(accepted, 0);
    copy.data[80] ^= 1;
    MUST(fs_write("altered", buf_span(&copy), ERR));
    check_refusal(run_program("rpkisim inspect altered"), "its manifests do not match their hash");
    check_refusal(run_program("rpkisim fit altered"), "its manifests do not match their hash");
    buf_free(&copy);
}

TEST(inspect_describes_one_gzipped_or_not)
{
    MUST(fs_write("plain", vector(), ERR));
    must_run("gzip -k plain");
    MUST(parses(read_whole("plain.gz")));
    for (size_t i = 0; i < 2; i++) {
        const json_t *record = only_record(i == 0 ? "inspect plain" : "inspect plain.gz");
        assert_string_equal(text_in(record, "kind"), "CCR");
        assert_string_equal(text_in(record, "produced_at"), "2026-05-15T00:00:10Z");
        assert_int_equal(number_in(record, "roa_payloads"), 5);
    }
}

TEST(wrongly_sorted_manifests_are_read)
{
    struct generated_history *history = generate_history("--shape many-cas --cas 20 --roas 20");
    struct ccr ccr = {0};
    write_ccr(history->last, "unsorted");
    MUST(ccr_read("unsorted", &ccr, ERR));
    assert_int_equal(ccr.manifests.count, 21);
    bool is_sorted = true;
    for (size_t i = 1; i < ccr.manifests.count; i++)
        is_sorted &=
            digest_compare(&ccr.manifests.items[i - 1].hash, &ccr.manifests.items[i].hash) < 0;
    assert_false(is_sorted);
    ccr_free(&ccr);
    free_history(history);
}

TEST(a_gzip_bomb_meets_the_limit)
{
    must_run("truncate -s 65M zeros");
    must_run("gzip -1 zeros");
    MUST_FAIL(parses(read_whole("zeros.gz")), "limit of 64 MiB for a CCR");
}

RUN_TESTS(T(the_vector_decodes_as_in_the_draft),
          T(the_vector_encodes_to_its_own_bytes_from_any_order),
          T(the_expected_payloads_depend_on_the_roas_and_not_on_the_suite),
          T(an_altered_or_shortened_vector_is_refused), T(inspect_describes_one_gzipped_or_not),
          T(wrongly_sorted_manifests_are_read), T(a_gzip_bomb_meets_the_limit))
