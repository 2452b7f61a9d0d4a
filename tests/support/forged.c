#include "tests/support/forged.h"

#include "base/utc.h"
#include "corpus/crypto/oid.h"
#include "corpus/format/parse.h"

void write_text(const char *path, const char *content)
{
    MUST(fs_write(path, span_of_text(content), ERR));
}

static void add_content(struct buf *out, const struct manifest_facts *facts, const char *name,
                        size_t count)
{
    static const uint8_t hash[DIGEST_BYTES];
    struct der_nest nest = {0};
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_put(out, DER_OID, SPAN(OID_MANIFEST));
    der_nest_open(out, &nest, DER_EXPLICIT_0);
    der_nest_open(out, &nest, DER_OCTETS);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_put_uint(out, 1);
    der_put_generalized_time(out, facts->this_update_s);
    der_put_generalized_time(out, facts->next_update_s);
    der_put(out, DER_OID, SPAN(OID_SHA256));
    der_nest_open(out, &nest, DER_SEQUENCE);
    for (size_t i = 0; i < count; i++) {
        const size_t entry = der_open(out, DER_SEQUENCE);
        der_put(out, DER_IA5, span_of_text(name));
        der_put_bits(out, hash, 8 * sizeof hash);
        der_close(out, entry);
    }
    der_nest_close(out, &nest);
}

void forge_manifest(const char *path, const char *name, size_t count)
{
    struct parsed_manifest real = {0};
    struct buf out = {0};
    struct der_nest nest = {0};
    MUST(parse_manifest(read_whole(path), &real, ERR));
    der_nest_open(&out, &nest, DER_SEQUENCE);
    der_put(&out, DER_OID, SPAN(OID_SIGNED_DATA));
    der_nest_open(&out, &nest, DER_EXPLICIT_0);
    der_nest_open(&out, &nest, DER_SEQUENCE);
    buf_add(&out, SPAN("\x02\x01\x03\x31\x00")); /* the version, and no digest algorithms */
    add_content(&out, &real.facts, name, count);
    der_put(&out, DER_EXPLICIT_0, real.object.x509);
    der_put(&out, DER_SET, SPAN("\x30\x09\x02\x01\x03\x80\x00\x30\x00\xa0\x00")); /* a signer */
    der_nest_close(&out, &nest);
    MUST(fs_write(path, buf_span(&out), ERR));
    parsed_manifest_free(&real);
    buf_free(&out);
}

const char *find_file(const char *folder, const char *pattern)
{
    const char *found = must_run(text("find %s -type f -path %s", folder, pattern));
    const size_t len = strcspn(found, "\n");
    CHECK(len > 0 && found[len + 1] == '\0', "not one file fits %s: %s", pattern, found);
    return text("%.*s", (int)len, found);
}

void check_refusal(struct outcome outcome, const char *reason)
{
    CHECK(outcome.status == 2, "exit %d in place of '%s': %s", outcome.status, reason,
          outcome.errors);
    CONTAINS(outcome.errors, reason);
}

void shift_manifest(const char *path, int number_change, int64_t time_change_s)
{
    enum { TIME_BYTES = 15 };
    struct buf bytes = {0};
    buf_add(&bytes, read_whole(path));
    /* Its number stands just before its first GeneralizedTime, and the second follows that. */
    uint8_t *at = memmem(bytes.data, bytes.len,
                         "\x18\x0f"
                         "20",
                         4);
    MUST(at != NULL);
    at[-1] = (uint8_t)(at[-1] + number_change);
    for (int i = 0; i < 2; i++, at += 2 + TIME_BYTES) {
        int64_t time_s = 0;
        MUST(utc_parse_compact(span_of(at + 2, TIME_BYTES), &time_s));
        memcpy(at + 2, utc_compact(time_s + time_change_s).text, TIME_BYTES);
    }
    MUST(fs_write(path, buf_span(&bytes), ERR));
    buf_free(&bytes);
}

void replace_in_file(const char *path, const char *from, const char *to)
{
    const char *whole = (const char *)read_whole(path).data;
    const char *at = strstr(whole, from);
    CHECK(at != NULL, "%s lacks '%s'", path, from);
    write_text(path, text("%.*s%s%s", (int)(at - whole), whole, to, at + strlen(from)));
}
