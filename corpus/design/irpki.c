/*
 * iRPKI (Schulmann and Vogel, NDSS 2026). A ROA is unsigned, as its manifest vouches for it. The CA
 * signs the manifest itself, and lists its revocations there. Both are protobuf messages, whose
 * fields are numbered from 1 and written in this order:
 *
 *   ROA       AS, {4 or 6, {prefix, maxLength?}*}*, Meta
 *   Manifest  {{"sha256", {name, hash}*}, {serial, time}*}, Meta, {algorithm, unused, signature}
 *   Meta      content type, serial, notBefore, notAfter, key identifier
 *
 * A revocation has the last 64 bits of its serial number. Erik's buffers hold objects end to end,
 * and many of these manifests are below Erik's least size of 1,000 B.
 */
#include "corpus/design/design.h"

#include "base/protobuf.h"
#include "base/stretches.h"

enum { LAST_FIELD = 3 };

/* --- Writing --- */

struct meta {
    struct span content_type;
    uint64_t serial;
    int64_t not_before_s;
    int64_t not_after_s;
    struct span key_id;
};

/* Protobuf leaves a zero out, unless the field is optional. */
static void put_unless_zero(struct buf *out, unsigned field, uint64_t number)
{
    if (number != 0)
        protobuf_put_number(out, field, number);
}

static void put_time(struct buf *out, unsigned field, int64_t time_s)
{
    const size_t timestamp = protobuf_open(out, field);
    put_unless_zero(out, 1, (uint64_t)time_s);
    protobuf_close(out, timestamp);
}

static void put_meta_fields(struct buf *out, struct meta meta)
{
    protobuf_put_bytes(out, 1, meta.content_type);
    put_unless_zero(out, 2, meta.serial);
    put_time(out, 3, meta.not_before_s);
    put_time(out, 4, meta.not_after_s);
    protobuf_put_bytes(out, 5, meta.key_id);
}

static uint64_t last_64_bits(struct span big_endian)
{
    uint64_t number = 0;
    for (size_t i = 0; i < big_endian.len; i++)
        number = number << 8 | big_endian.data[i];
    return number;
}

static void put_family(struct buf *out, struct der block)
{
    const size_t family = protobuf_open(out, 2);
    protobuf_put_number(out, 1, span_equal(der_take(&block, DER_OCTETS), SPAN("\0\1")) ? 4 : 6);
    for (struct der addresses = der_enter(&block, DER_SEQUENCE); der_has_more(&addresses);) {
        struct der address = der_enter(&addresses, DER_SEQUENCE);
        const size_t prefix = protobuf_open(out, 2);
        protobuf_put_bytes(out, 1, der_take(&address, DER_BITS));
        if (der_has_more(&address))
            protobuf_put_number(out, 2, der_take_uint(&address));
        protobuf_close(out, prefix);
    }
    protobuf_close(out, family);
}

static bool encode_roa(struct buf *out, const struct signed_content *roa, struct error *err)
{
    /* The prototype's ROAs have stand-ins of these sizes. */
    enum { SERIAL = 1, ROA_KEY_ID_BYTES = 16 };
    (void)err;
    const struct certificate *ee = roa->ee;
    struct der_status status = {0};
    struct der fields = der_enter(&(struct der){roa->content, &status}, DER_SEQUENCE);
    if (der_next_is(&fields, DER_EXPLICIT_0))
        der_skip(&fields); /* version */
    put_unless_zero(out, 1, der_take_uint(&fields));
    for (struct der blocks = der_enter(&fields, DER_SEQUENCE); der_has_more(&blocks);)
        put_family(out, der_enter(&blocks, DER_SEQUENCE));
    const size_t meta = protobuf_open(out, 3);
    put_meta_fields(out,
                    (struct meta){.content_type = SPAN("1.2.840.113549.1.9.16.1.24"),
                                  .serial = SERIAL,
                                  .not_before_s = ee->not_before_s,
                                  .not_after_s = ee->not_after_s,
                                  .key_id = span_of(ee->issuer->key.id.bytes, ROA_KEY_ID_BYTES)});
    protobuf_close(out, meta);
    return true;
}

static void put_entry(struct buf *out, struct span name, const struct digest *hash)
{
    const size_t entry = protobuf_open(out, 2);
    protobuf_put_bytes(out, 1, name);
    protobuf_put_bytes(out, 2, digest_span(hash));
    protobuf_close(out, entry);
}

static void put_revoked(struct buf *out, struct span revoked)
{
    struct der_status status = {0};
    for (struct der entries = {revoked, &status}; der_has_more(&entries);) {
        struct der entry = der_enter(&entries, DER_SEQUENCE);
        const size_t revocation = protobuf_open(out, 2);
        put_unless_zero(out, 1, last_64_bits(der_take(&entry, DER_INTEGER)));
        put_time(out, 2, der_take_time(&entry));
        protobuf_close(out, revocation);
    }
}

static void encode_lists(struct buf *out, const struct manifest_content *content)
{
    const size_t hashes = protobuf_open(out, 1);
    protobuf_put_bytes(out, 1, SPAN("sha256"));
    buf_add(out, content->entries);
    protobuf_close(out, hashes);
    put_revoked(out, content->revoked);
}

static bool encode_manifest(struct buf *out, const struct signed_content *manifest,
                            struct error *err)
{
    const struct manifest_facts *facts = manifest->manifest;
    const struct authority *issuer = manifest->ee->issuer;
    SCOPED(buf_free) struct buf meta = {0};
    put_meta_fields(
        &meta, (struct meta){.content_type = SPAN("1.2.840.113549.1.9.16.1.26"),
                             .serial = last_64_bits(span_of(&facts->number, sizeof facts->number)),
                             .not_before_s = facts->this_update_s,
                             .not_after_s = facts->next_update_s,
                             .key_id = key_id_span(&facts->issuer)});
    protobuf_put_bytes(out, 1, manifest->content);
    protobuf_put_bytes(out, 2, buf_span(&meta));

    /* The signature covers the fields within those two. Filler needs no message. */
    SCOPED(buf_free) struct buf message = {0};
    if (issuer->signer != NULL) {
        buf_add(&message, manifest->content);
        buf_add(&message, buf_span(&meta));
    }
    const struct suite *suite = issuer->key.suite;
    const size_t signature = protobuf_open(out, LAST_FIELD);
    protobuf_put_bytes(out, 1, span_of_text(suite->key_form == KEY_RSA ? "rsa" : suite->name));
    const size_t value = protobuf_open(out, 3);
    if (!key_add_signature(out, &issuer->key, issuer->signer, buf_span(&message),
                           rng_entity(buf_span(&meta)), err))
        return false;
    protobuf_close(out, value);
    protobuf_close(out, signature);
    return true;
}

/* --- Reading --- */

/* As with struct der, a reader checks once, when it is done. */
struct message {
    struct span rest;
    bool *is_malformed;
};

static enum object_type sniff(struct span bytes)
{
    switch (bytes.len > 0 ? bytes.data[0] : 0) {
    case 0x0a: /* field 1, as a message */
        return OBJECT_MANIFEST;
    case 0x08: /* field 1, as a number */
    case 0x12: /* field 2, as AS 0 is left out */
    case 0x1a: /* field 3, if there is no prefix either */
        return OBJECT_ROA;
    default:
        return OBJECT_OTHER;
    }
}

/* A message does not say how long it is, but both kinds end with the same field. */
static enum der_extent measure(struct span bytes, size_t *len)
{
    struct span rest = bytes;
    struct protobuf_field field = {0};
    while (field.number < LAST_FIELD) {
        const enum der_extent extent = protobuf_take(&rest, &field);
        if (extent != DER_WHOLE)
            return extent;
    }
    *len = bytes.len - rest.len;
    return field.number == LAST_FIELD ? DER_WHOLE : DER_BROKEN;
}

/* Takes the next field if it has this number. One that is left out reads as zero, or as empty. */
static struct protobuf_field take(struct message *message, unsigned number)
{
    struct span rest = message->rest;
    struct protobuf_field field;
    if (protobuf_take(&rest, &field) != DER_WHOLE || field.number != number)
        return (struct protobuf_field){0};
    message->rest = rest;
    return field;
}

static struct message enter(struct message *message, unsigned number)
{
    const struct protobuf_field field = take(message, number);
    *message->is_malformed |= field.number != number;
    return (struct message){field.bytes, message->is_malformed};
}

static bool has_more(const struct message *message)
{
    return message->rest.len > 0 && !*message->is_malformed;
}

static int64_t take_time(struct message *message, unsigned number)
{
    struct message timestamp = enter(message, number);
    return (int64_t)take(&timestamp, 1).value;
}

static void read_meta(struct message meta, struct manifest_facts *facts)
{
    take(&meta, 1); /* content type */
    uint64_t number = take(&meta, 2).value;
    for (size_t i = MANIFEST_NUMBER_BYTES; i > 0; i--, number >>= 8)
        facts->number.bytes[i - 1] = (uint8_t)number;
    facts->this_update_s = take_time(&meta, 3);
    facts->next_update_s = take_time(&meta, 4);
    const struct span key_id = take(&meta, 5).bytes;
    if (key_id.len == KEY_ID_BYTES)
        memcpy(facts->issuer.bytes, key_id.data, KEY_ID_BYTES);
    else
        *meta.is_malformed = true;
}

static bool parse(struct span bytes, struct parsed_manifest *manifest, struct error *err)
{
    bool is_malformed = false;
    struct message whole = {bytes, &is_malformed};
    struct message content = enter(&whole, 1);
    read_meta(enter(&whole, 2), &manifest->facts);
    enter(&whole, LAST_FIELD); /* signature */
    struct message hashes = enter(&content, 1);
    is_malformed |= whole.rest.len > 0 || !span_equal(take(&hashes, 1).bytes, SPAN("sha256"));
    manifest->entries.count = 0;
    manifest->lost_number_bytes = MANIFEST_NUMBER_BYTES - sizeof(uint64_t);
    while (has_more(&hashes)) {
        struct message entry = enter(&hashes, 2);
        const struct span name = take(&entry, 1).bytes;
        if (!is_malformed && !parsed_manifest_add(manifest, name, take(&entry, 2).bytes, err))
            return false;
    }
    while (has_more(&content))
        enter(&content, 2); /* a revocation */
    return !is_malformed || fail(err, "not a well-formed iRPKI manifest");
}

/* --- Anatomy --- */

static void find_stable_prefixes(const struct signed_outline *roa, struct stretches *stable)
{
    enum { AS_BYTES = 4, META_BYTES = 66 };
    stretches_add(stable, AS_BYTES,
                  roa->file->size - MIN_OF(roa->file->size, (uint32_t)META_BYTES));
}

/* Two messages enclose the list, which follows the name of its hash. */
static uint64_t list_start(uint64_t size)
{
    enum { HASH_NAME_BYTES = 8, LEAST_WITH_LONG_LENGTH = 1 << 14 };
    return HASH_NAME_BYTES + 2 * (size < LEAST_WITH_LONG_LENGTH ? 3U : 4U);
}

/* A varint holds seven bits in a byte, so half of all 64-bit serials take ten. */
static double revocation_bytes(size_t serial_bytes)
{
    enum { BESIDES_SERIAL_BYTES = 11 };
    const size_t bits = 8 * serial_bytes - 1;
    const size_t varint_bytes = (bits + 6) / 7;
    return BESIDES_SERIAL_BYTES + (bits < 64 ? (double)varint_bytes : 9.5);
}

/* Meta, and the fields around a signature */
enum { AFTER_REVOCATIONS_BYTES = 70 + 11 };

static const struct envelope roa_envelope = {.encode = encode_roa,
                                             .find_stable = find_stable_prefixes};
static const struct envelope manifest_envelope = {.has_ca_signature = true,
                                                  .encode = encode_manifest};
static const struct manifest_format manifest_format = {.entry_bytes = 6 + DIGEST_BYTES,
                                                       .list_start = list_start,
                                                       .revocation_bytes = revocation_bytes,
                                                       .after_revocations_bytes =
                                                           AFTER_REVOCATIONS_BYTES,
                                                       .put_entry = put_entry,
                                                       .encode = encode_lists,
                                                       .parse = parse};

/* The prototype converts nothing else, so certificates still name the CRL that has gone. */
const struct design irpki_design = {.name = "irpki",
                                    .has_crl = false,
                                    .points_to_crl = true,
                                    .roa = &roa_envelope,
                                    .manifest = &manifest_envelope,
                                    .other = &standard_envelope,
                                    .manifest_format = &manifest_format,
                                    .sniff = sniff,
                                    .measure = measure};
