/* Expected sizes are derived by hand from the messages of iRPKI's prototype. */
#include "tests/support/support.h"

#include "base/protobuf.h"
#include "corpus/design/design.h"

#define CHILD "/cache/rpki.example.net/repo/child"

static const char *only_file(const char *folder, const char *extension)
{
    const char *paths = must_run(text("find %s -name *.%s", folder, extension));
    const char *end = strchr(paths, '\n');
    CHECK(end != NULL && end[1] == '\0', "not one .%s file: %s", extension, paths);
    return text("%.*s", (int)(end - paths), paths);
}

static struct protobuf_field take_field(struct span *message)
{
    struct protobuf_field field;
    assert_int_equal(protobuf_take(message, &field), DER_WHOLE);
    return field;
}

static const struct authority *issuer(void)
{
    static struct authority authority;
    authority.key.suite = suite_find(SUITE_RSA);
    return &authority;
}

static struct span encode_roa(struct roa roa)
{
    static struct buf out;
    SCOPED(buf_free) struct buf content = {0};
    const struct certificate ee = {
        .issuer = issuer(), .not_before_s = 1735689600, .not_after_s = 1798761600};
    buf_clear(&out);
    encode_roa_content(&content, &roa);
    MUST(irpki_design.roa->encode(
        &out, &(struct signed_content){.ee = &ee, .content = buf_span(&content)}, ERR));
    return buf_span(&out);
}

TEST(a_roa_has_the_bytes_of_the_prototype)
{
    const struct prefix prefix = {.leading_bits = UINT64_C(0xc00002) << 40, .length = 24};
    const struct span roa = encode_roa((struct roa){.origin_as = 65000, .prefix = prefix});
    assert_int_equal(roa.len, 82);
    assert_true(span_starts_with(roa, SPAN("\x08\xe8\xfb\x03"
                                           "\x12\x0a\x08\x04\x12\x06\x0a\x04\x00\xc0\x00\x02"
                                           "\x1a\x40\x0a\x1a"
                                           "1.2.840.113549.1.9.16.1.24")));
    /* AS 0 is left out, and a maxLength takes two bytes. */
    const struct span disavowal = encode_roa((struct roa){.prefix = prefix, .max_length = 32});
    assert_int_equal(disavowal.len, 82 - 4 + 2);
    assert_int_equal(design_sniff(disavowal), OBJECT_ROA);
}

/* It lists `name` so many times. */
static struct span encode_manifest(const char *name, size_t files, struct span revoked)
{
    static struct buf out;
    SCOPED(buf_free) struct buf entries = {0};
    for (size_t i = 0; i < files; i++)
        irpki_design.manifest_format->put_entry(&entries, span_of_text(name), &(struct digest){0});
    const struct manifest_facts facts = {.number.bytes = {[0] = 1, [MANIFEST_NUMBER_BYTES - 1] = 7},
                                         .this_update_s = 1735689600,
                                         .next_update_s = 1798761600};
    SCOPED(buf_free) struct buf content = {0};
    irpki_design.manifest_format->encode(
        &content, &(struct manifest_content){&facts, buf_span(&entries), revoked});
    buf_clear(&out);
    MUST(irpki_design.manifest->encode(
        &out,
        &(struct signed_content){.ee = &(struct certificate){.issuer = issuer()},
                                 .manifest = &facts,
                                 .content = buf_span(&content)},
        ERR));
    return buf_span(&out);
}

static size_t revocation_bytes(uint8_t filler, size_t serial_bytes)
{
    struct revocation revocation = {.time_s = 1735689600};
    memset(revocation.serial.bytes + SERIAL_BYTES - serial_bytes, filler, serial_bytes);
    SCOPED(buf_free) struct buf entry = {0};
    encode_revocation(&entry, &revocation);
    const size_t without = encode_manifest("a.roa", 0, SPAN("")).len;
    return encode_manifest("a.roa", 0, buf_span(&entry)).len - without;
}

TEST(a_manifest_has_the_sizes_of_the_prototype)
{
    /* Content 12, Meta 70 and Signature 267. A long list adds two bytes to each of two lengths. */
    assert_int_equal(encode_manifest("a.roa", 0, SPAN("")).len, 349);
    assert_int_equal(encode_manifest("a.roa", 1, SPAN("")).len, 349 + 38 + 5);
    assert_int_equal(encode_manifest("a.roa", 1000, SPAN("")).len, 349 + 1000 * (38 + 5) + 4);
    assert_int_equal(revocation_bytes(0x01, 1), 12);
    assert_int_equal(revocation_bytes(0xee, SERIAL_BYTES), 21);
}

TEST(the_reader_takes_only_a_whole_and_safe_manifest)
{
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    const struct span whole = encode_manifest("a.roa", 4, SPAN(""));
    MUST(design_parse_manifest(whole, &parsed, ERR));
    assert_int_equal(parsed.entries.count, 4);
    assert_true(span_equal(parsed.entries.items[3].name, SPAN("a.roa")));
    assert_int_equal(parsed.facts.number.bytes[MANIFEST_NUMBER_BYTES - 1], 7);
    assert_int_equal(parsed.facts.next_update_s, 1798761600);
    size_t measured = 0;
    for (size_t len = 1; len < whole.len; len++) {
        MUST_FAIL(design_parse_manifest(span_of(whole.data, len), &parsed, ERR), "well-formed");
        assert_int_equal(design_measure(span_of(whole.data, len), &measured), DER_CUT_SHORT);
    }
    MUST_FAIL(design_parse_manifest(encode_manifest("..", 1, SPAN("")), &parsed, ERR),
              "plain file name");
}

static const char *decode_raw(const char *path)
{
    MUST(fs_write("decode.sh", SPAN("exec protoc --decode_raw <\"$1\"\n"), ERR));
    return must_run(text("sh decode.sh %s", path));
}

TEST(protoc_reads_what_corpus_writes)
{
    need_program("protoc");
    must_run("rpkisim corpus --out decoded --objects irpki --roas 1 --scenario one-roa");
    const char *roa = only_file("decoded" CHILD, "roa");
    CONTAINS(decode_raw(roa),
             "\n3 {\n  1: \"1.2.840.113549.1.9.16.1.24\"\n  2: 1\n  3 {\n    1: 17");
    const char *manifest = decode_raw(only_file("decoded" CHILD, "mft"));
    CONTAINS(manifest, text("1 {\n  1 {\n    1: \"sha256\"\n    2 {\n      1: \"%s\"\n",
                            strrchr(roa, '/') + 1));
    CONTAINS(manifest, "\n  }\n  2 {\n    1: "); /* a revocation */
    CONTAINS(manifest, "\n2 {\n  1: \"1.2.840.113549.1.9.16.1.26\"\n");
    CONTAINS(manifest, "\n3 {\n  1: \"rsa\"\n  3: ");
    assert_string_equal(must_run("find decoded -name *.crl"), "");
}

TEST(the_ca_really_signs_its_manifest)
{
    must_run("rpkisim corpus --out signed --objects irpki --roas 1 --suite rsa-2048 --sign real");
    struct span manifest = read_whole(only_file("signed" CHILD, "mft"));
    SCOPED(buf_free) struct buf message = {0};
    buf_add(&message, take_field(&manifest).bytes);
    buf_add(&message, take_field(&manifest).bytes);
    struct span signature = take_field(&manifest).bytes;
    take_field(&signature);
    MUST(fs_write("message", buf_span(&message), ERR));
    MUST(fs_write("signature", take_field(&signature).bytes, ERR));
    must_run(text("openssl x509 -inform der -in %s -pubkey -noout -out key.pem",
                  only_file("signed" CHILD "/../parent", "cer")));
    must_run("openssl dgst -sha256 -verify key.pem -signature signature message");
}

TEST(only_manifests_and_certificates_cost_a_verification)
{
    const char *flags =
        "run --objects irpki --roas 20 --suite rsa-2048 --protocol erik-prefetch --scenario";
    const json_t *initial = only_record(text("%s initial", flags));
    assert_int_equal(number_in(initial, "signatures"), 3 + 2);
    /* A buffer brings the objects, although they do not say how long they are. */
    assert_true(number_in(initial, "requests") < 20);
    const json_t *update = only_record(text("%s one-roa", flags));
    assert_int_equal(number_in(update, "needed_objects"), 2);
    assert_int_equal(number_in(update, "signatures"), 1);
    assert_int_equal(number_in(update, "floor_bytes"), 256);
}

/* Returns the records of real bytes. */
static const json_t *compare_fidelities(const char *flags)
{
    const json_t *real = records_of(text("run --objects irpki %s", flags));
    const json_t *estimated = records_of(text("run --objects irpki --fidelity sizes %s", flags));
    assert_true(json_array_size(real) >= 4);
    for (size_t i = 0; i < json_array_size(real); i++) {
        const json_t *record = json_array_get(real, i);
        assert_string_equal(text_in(record, "outcome"), "ok");
        static const char *const exact[] = {"requests", "needed_objects", "unreachable_bytes"};
        for (size_t j = 0; j < COUNT_OF(exact); j++)
            CHECK(json_equal(json_object_get(json_array_get(estimated, i), exact[j]),
                             json_object_get(record, exact[j])),
                  "%s differs in record %zu", exact[j], i);
        check_near(text("%s, %s", text_in(record, "scenario"), text_in(record, "protocol")),
                   number_in(json_array_get(estimated, i), "wire_bytes"),
                   number_in(record, "wire_bytes"), 0.05, 0);
    }
    return real;
}

TEST(sizes_agree_with_bytes)
{
    compare_fidelities("--roas 400 --suite ml-dsa-44 --churn-kind mixed");
    compare_fidelities("--shape global --scale 0.002 --suite rsa-2048 --duration 1h");
}

/* Its hashes and its revocations change at different rates, and do not compress alike. */
TEST(sizes_agree_where_a_manifest_holds_a_long_crl)
{
    MUST(fs_write("long.yaml",
                  SPAN("shape-version: 1\nhosts:\n"
                       "- {name: long.example.net, cas: 3, roas: 500,\n"
                       "   large-cas: [{roas: 500, revoked: 15000, expiring: 300}]}\n"),
                  ERR));
    compare_fidelities(
        "--shape ./long.yaml --scale 1 --suite rsa-2048 --duration 2h --poll 1h --workload uniform "
        "--roa-rate 5% --protocol rsync,rrdp-patch --compression none,standard");
}

TEST(a_real_repository_syncs_in_every_protocol)
{
    const char *from = text("--from %s --suite original", data_path("caches/roa-net.tar.gz"));
    assert_int_equal(number_in(json_array_get(compare_fidelities(from), 0), "unparsed_objects"), 0);
}

RUN_TESTS(T(a_roa_has_the_bytes_of_the_prototype), T(a_manifest_has_the_sizes_of_the_prototype),
          T(the_reader_takes_only_a_whole_and_safe_manifest), T(protoc_reads_what_corpus_writes),
          T(the_ca_really_signs_its_manifest),
          T(only_manifests_and_certificates_cost_a_verification), T(sizes_agree_with_bytes),
          T(sizes_agree_where_a_manifest_holds_a_long_crl),
          T(a_real_repository_syncs_in_every_protocol))
