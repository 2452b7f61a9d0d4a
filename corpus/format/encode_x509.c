#include "corpus/format/x509_parts.h"

#include <endian.h>

#include "base/encoding.h"
#include "corpus/crypto/oid.h"

struct serial serial_draw(struct rng *rng, size_t len)
{
    struct serial serial = {{0}};
    rng_fill(rng, serial.bytes + SERIAL_BYTES - len, len);
    serial.bytes[SERIAL_BYTES - len] &= 0x7f;
    return serial;
}

/* Most CAs name a subject after its key identifier. */
void x509_put_name(struct buf *out, const struct key *key)
{
    struct der_nest name = {0};
    der_nest_open(out, &name, DER_SEQUENCE);
    der_nest_open(out, &name, DER_SET);
    der_nest_open(out, &name, DER_SEQUENCE);
    der_put(out, DER_OID, SPAN(OID_COMMON_NAME));
    der_nest_open(out, &name, DER_PRINTABLE);
    hex_encode(out, key_id_span(&key->id));
    der_nest_close(out, &name);
}

enum criticality { NOT_CRITICAL, CRITICAL };

/* Opens an extension, up to where its value goes. */
static struct der_nest open_extension(struct buf *out, struct span oid,
                                      enum criticality criticality)
{
    struct der_nest nest = {0};
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_put(out, DER_OID, oid);
    if (criticality == CRITICAL)
        der_put(out, DER_BOOLEAN, SPAN("\xff"));
    der_nest_open(out, &nest, DER_OCTETS);
    return nest;
}

void x509_put_authority_key_id(struct buf *out, const struct authority *issuer)
{
    struct der_nest nest = open_extension(out, SPAN(OID_AUTHORITY_KEY_ID), NOT_CRITICAL);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_put(out, DER_IMPLICIT_0, key_id_span(&issuer->key.id));
    der_nest_close(out, &nest);
}

void encode_access_description(struct buf *out, struct span method, struct span uri)
{
    const size_t description = der_open(out, DER_SEQUENCE);
    der_put(out, DER_OID, method);
    der_put(out, DER_URI, uri);
    der_close(out, description);
}

void x509_put_crl_distribution(struct buf *out, const struct authority *issuer)
{
    struct der_nest nest = open_extension(out, SPAN(OID_CRL_DISTRIBUTION), NOT_CRITICAL);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_nest_open(out, &nest, DER_EXPLICIT_0);
    der_nest_open(out, &nest, DER_EXPLICIT_0);
    der_put(out, DER_URI, span_of_text(issuer->crl_uri));
    der_nest_close(out, &nest);
}

void x509_put_authority_access(struct buf *out, const struct authority *issuer)
{
    struct der_nest nest = open_extension(out, SPAN(OID_AUTHORITY_ACCESS), NOT_CRITICAL);
    der_nest_open(out, &nest, DER_SEQUENCE);
    encode_access_description(out, SPAN(OID_ACCESS_ISSUER), span_of_text(issuer->certificate_uri));
    der_nest_close(out, &nest);
}

void x509_put_subject_access(struct buf *out, const struct certificate *certificate)
{
    const struct authority *ca = certificate->subject;
    struct der_nest nest = open_extension(out, SPAN(OID_SUBJECT_ACCESS), NOT_CRITICAL);
    der_nest_open(out, &nest, DER_SEQUENCE);
    if (ca == NULL) {
        encode_access_description(out, SPAN(OID_ACCESS_SIGNED_OBJECT),
                                  span_of_text(certificate->signed_object_uri));
    } else {
        encode_access_description(out, SPAN(OID_ACCESS_REPOSITORY), span_of_text(ca->folder_uri));
        encode_access_description(out, SPAN(OID_ACCESS_MANIFEST), span_of_text(ca->manifest_uri));
        if (ca->notification_url != NULL)
            encode_access_description(out, SPAN(OID_ACCESS_NOTIFY),
                                      span_of_text(ca->notification_url));
    }
    der_nest_close(out, &nest);
}

void encode_family(struct buf *out, enum family family)
{
    der_put(out, DER_OCTETS, family == FAMILY_IPV4 ? SPAN("\0\1") : SPAN("\0\2"));
}

void encode_prefix(struct buf *out, struct prefix prefix)
{
    const uint64_t bits = htobe64(prefix.leading_bits);
    der_put_bits(out, (const uint8_t *)&bits, prefix.length);
}

bool prefix_advance(struct prefix *prefix)
{
    if (prefix->followers == 0)
        return false;
    struct rng rng = {prefix->leading_bits};
    prefix->leading_bits += (2 + rng_below(&rng, PREFIX_MOST_STRIDE - 1)) << (64 - prefix->length);
    prefix->followers--;
    return true;
}

static void put_addresses(struct buf *out, const struct resources *resources)
{
    struct der_nest extension = open_extension(out, SPAN(OID_IP_RESOURCES), CRITICAL);
    der_nest_open(out, &extension, DER_SEQUENCE);
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        if (resources->addresses[family] == HOLDS_NONE)
            continue;
        struct der_nest block = {0};
        der_nest_open(out, &block, DER_SEQUENCE);
        encode_family(out, family);
        if (resources->addresses[family] == HOLDS_INHERITED) {
            der_put(out, DER_NULL, SPAN(""));
        } else {
            der_nest_open(out, &block, DER_SEQUENCE);
            struct prefix prefix = resources->prefixes[family];
            do {
                encode_prefix(out, prefix);
            } while (prefix_advance(&prefix));
        }
        der_nest_close(out, &block);
    }
    der_nest_close(out, &extension);
}

void x509_put_address_blocks(struct buf *out, struct span value)
{
    struct der_nest extension = open_extension(out, SPAN(OID_IP_RESOURCES), CRITICAL);
    buf_add(out, value);
    der_nest_close(out, &extension);
}

static void put_as_numbers(struct buf *out, const struct resources *resources)
{
    struct der_nest nest = open_extension(out, SPAN(OID_AS_RESOURCES), CRITICAL);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_nest_open(out, &nest, DER_EXPLICIT_0);
    if (resources->as_numbers == HOLDS_INHERITED) {
        der_put(out, DER_NULL, SPAN(""));
    } else {
        der_nest_open(out, &nest, DER_SEQUENCE);
        if (resources->first_as != resources->last_as) {
            der_nest_open(out, &nest, DER_SEQUENCE);
            der_put_uint(out, resources->first_as);
        }
        der_put_uint(out, resources->last_as);
    }
    der_nest_close(out, &nest);
}

void x509_put_subject_key_id(struct buf *out, const struct key *key)
{
    struct der_nest nest = open_extension(out, SPAN(OID_SUBJECT_KEY_ID), NOT_CRITICAL);
    der_put(out, DER_OCTETS, key_id_span(&key->id));
    der_nest_close(out, &nest);
}

static void put_policy(struct buf *out, const char *practice_url)
{
    struct der_nest nest = open_extension(out, SPAN(OID_POLICIES), CRITICAL);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_put(out, DER_OID, SPAN(OID_RPKI_POLICY));
    if (practice_url != NULL) {
        der_nest_open(out, &nest, DER_SEQUENCE);
        der_nest_open(out, &nest, DER_SEQUENCE);
        der_put(out, DER_OID, SPAN(OID_PRACTICE_STATEMENT));
        der_put(out, DER_IA5, span_of_text(practice_url));
    }
    der_nest_close(out, &nest);
}

static void put_extensions(struct buf *out, const struct certificate *certificate,
                           const struct key *subject_key)
{
    const bool is_ca = certificate->subject != NULL;
    if (is_ca) {
        struct der_nest nest = open_extension(out, SPAN(OID_BASIC_CONSTRAINTS), CRITICAL);
        der_nest_open(out, &nest, DER_SEQUENCE);
        der_put(out, DER_BOOLEAN, SPAN("\xff"));
        der_nest_close(out, &nest);
    }
    x509_put_subject_key_id(out, subject_key);

    /* keyCertSign and cRLSign, or digitalSignature */
    struct der_nest nest = open_extension(out, SPAN(OID_KEY_USAGE), CRITICAL);
    der_put(out, DER_BITS, is_ca ? SPAN("\x01\x06") : SPAN("\x07\x80"));
    der_nest_close(out, &nest);

    if (certificate->subject != certificate->issuer) {
        x509_put_authority_key_id(out, certificate->issuer);
        if (!certificate->lacks_crl_pointer)
            x509_put_crl_distribution(out, certificate->issuer);
        /* A real cache may lack the certificate of a topmost CA. */
        if (certificate->issuer->certificate_uri != NULL)
            x509_put_authority_access(out, certificate->issuer);
    }
    x509_put_subject_access(out, certificate);
    put_policy(out, certificate->practice_url);

    const enum holding *addresses = certificate->resources.addresses;
    if (certificate->address_blocks.len > 0)
        x509_put_address_blocks(out, certificate->address_blocks);
    else if (addresses[FAMILY_IPV4] != HOLDS_NONE || addresses[FAMILY_IPV6] != HOLDS_NONE)
        put_addresses(out, &certificate->resources);
    if (certificate->resources.as_numbers != HOLDS_NONE)
        put_as_numbers(out, &certificate->resources);
}

bool x509_put_signature(struct buf *out, size_t whole, const struct authority *issuer,
                        uint64_t message_id, struct error *err)
{
    const size_t len = out->len - whole;
    key_put_signature_algorithm(out, &issuer->key);
    const size_t bits = der_open(out, DER_BITS);
    buf_add_byte(out, 0);
    if (!key_add_signature(out, &issuer->key, issuer->signer, span_of(out->data + whole, len),
                           message_id, err))
        return false;
    der_close(out, bits);
    der_close(out, whole);
    return true;
}

void x509_put_validity(struct buf *out, const struct certificate *certificate)
{
    const size_t validity = der_open(out, DER_SEQUENCE);
    der_put_x509_time(out, certificate->not_before_s);
    der_put_x509_time(out, certificate->not_after_s);
    der_close(out, validity);
}

bool x509_put_public_key_info(struct buf *out, const struct certificate *certificate,
                              struct error *err)
{
    const struct key *key = x509_subject_key(certificate);
    struct der_nest nest = {0};
    der_nest_open(out, &nest, DER_SEQUENCE);
    key_put_key_algorithm(out, key);
    der_nest_open(out, &nest, DER_BITS);
    buf_add_byte(out, 0);
    if (certificate->key_digest.len > 0)
        buf_add(out, certificate->key_digest);
    else if (!key_add_public(out, key, certificate->issuer->signer, err))
        return false;
    der_nest_close(out, &nest);
    return true;
}

bool encode_certificate(struct buf *out, const struct certificate *certificate, struct error *err)
{
    if (certificate->original != NULL)
        return x509_rewrite_certificate(out, certificate, err);
    const struct key *issuer_key = &certificate->issuer->key;
    const struct key *subject_key = x509_subject_key(certificate);
    const struct span serial = span_of(certificate->serial.bytes, SERIAL_BYTES);

    const size_t whole = der_open(out, DER_SEQUENCE);
    struct der_nest signed_part = {0};
    der_nest_open(out, &signed_part, DER_SEQUENCE);
    const size_t version = der_open(out, DER_EXPLICIT_0);
    der_put_uint(out, 2);
    der_close(out, version);
    der_put_big_uint(out, serial);
    key_put_signature_algorithm(out, issuer_key);
    x509_put_name(out, issuer_key);
    x509_put_validity(out, certificate);
    x509_put_name(out, subject_key);
    if (!x509_put_public_key_info(out, certificate, err))
        return false;
    der_nest_open(out, &signed_part, DER_EXPLICIT_3);
    der_nest_open(out, &signed_part, DER_SEQUENCE);
    put_extensions(out, certificate, subject_key);
    der_nest_close(out, &signed_part);
    return x509_put_signature(out, whole, certificate->issuer, rng_entity(serial), err);
}

void encode_revocation(struct buf *out, const struct revocation *revocation)
{
    const size_t entry = der_open(out, DER_SEQUENCE);
    der_put_big_uint(out, span_of(revocation->serial.bytes, SERIAL_BYTES));
    der_put_x509_time(out, revocation->time_s);
    der_close(out, entry);
}

void x509_put_crl_number(struct buf *out, struct span magnitude)
{
    struct der_nest nest = open_extension(out, SPAN(OID_CRL_NUMBER), NOT_CRITICAL);
    der_put_big_uint(out, magnitude);
    der_nest_close(out, &nest);
}

static void put_crl_head(struct buf *out, const struct crl *crl)
{
    der_put_uint(out, 1);
    key_put_signature_algorithm(out, &crl->issuer->key);
    x509_put_name(out, &crl->issuer->key);
    der_put_x509_time(out, crl->this_update_s);
    der_put_x509_time(out, crl->next_update_s);
    if (crl->entries.len > 0)
        der_put_header(out, DER_SEQUENCE, crl->entries.len);
}

static void put_crl_extensions(struct buf *out, const struct crl *crl)
{
    struct der_nest nest = {0};
    der_nest_open(out, &nest, DER_EXPLICIT_0);
    der_nest_open(out, &nest, DER_SEQUENCE);
    x509_put_authority_key_id(out, crl->issuer);
    const uint64_t number = htobe64(crl->number);
    x509_put_crl_number(out, span_of(&number, sizeof number));
    der_nest_close(out, &nest);
}

bool encode_crl(struct buf *out, const struct crl *crl, struct error *err)
{
    enum { USUAL_FIELDS_BYTES = 192 };
    if (crl->original != NULL)
        return x509_rewrite_crl(out, crl, err);
    /* The entries may be megabytes, so what surrounds them is measured first. */
    SCOPED(buf_free) struct buf fields = {0};
    buf_grow(&fields, USUAL_FIELDS_BYTES);
    put_crl_head(&fields, crl);
    const size_t head_len = fields.len;
    put_crl_extensions(&fields, crl);

    struct span rest = buf_span(&fields);
    const size_t whole = der_open(out, DER_SEQUENCE);
    der_put_header(out, DER_SEQUENCE, fields.len + crl->entries.len);
    buf_add(out, span_take(&rest, head_len));
    buf_add(out, crl->entries);
    buf_add(out, rest);
    return x509_put_signature(out, whole, crl->issuer, crl->number, err);
}
