/* A real certificate or CRL under other keys: whatever need not change is copied. */
#include "corpus/crypto/oid.h"
#include "corpus/format/x509_parts.h"

static bool is_same_key(struct span original_id, const struct key *key)
{
    return key == NULL || original_id.len == 0 || span_equal(original_id, key_id_span(&key->id));
}

/* A name goes with its key. */
static void rewrite_name(struct buf *out, struct der *in, struct span original_id,
                         const struct key *key)
{
    const struct span name = der_skip(in);
    if (is_same_key(original_id, key))
        buf_add(out, name);
    else
        x509_put_name(out, key);
}

/* Takes an extension, and gives it whole. */
static struct span take_extension(struct der *extensions, struct span *oid, struct der *value)
{
    const struct span whole = der_skip(extensions);
    struct der fields = der_enter(&(struct der){whole, extensions->status}, DER_SEQUENCE);
    *oid = der_take(&fields, DER_OID);
    if (der_next_is(&fields, DER_BOOLEAN))
        der_skip(&fields);
    *value = der_enter(&fields, DER_OCTETS);
    return whole;
}

static void rewrite_extension(struct buf *out, struct der *extensions,
                              const struct certificate *certificate)
{
    const struct authority *issuer = certificate->issuer;
    const struct parsed_object *original = certificate->original;
    const bool has_moved = certificate->subject != NULL ? certificate->subject->has_moved
                                                        : certificate->signed_object_uri != NULL;
    struct span oid;
    struct der value;
    const struct span whole = take_extension(extensions, &oid, &value);
    if (span_equal(oid, SPAN(OID_CRL_DISTRIBUTION)) && certificate->lacks_crl_pointer)
        return;
    if (span_equal(oid, SPAN(OID_SUBJECT_KEY_ID)) &&
        !is_same_key(original->subject_key_id, x509_subject_key(certificate)))
        x509_put_subject_key_id(out, x509_subject_key(certificate));
    else if (span_equal(oid, SPAN(OID_AUTHORITY_KEY_ID)) &&
             !is_same_key(original->issuer_key_id, &issuer->key))
        x509_put_authority_key_id(out, issuer);
    else if (span_equal(oid, SPAN(OID_CRL_DISTRIBUTION)) && issuer->has_moved && issuer->crl_uri)
        x509_put_crl_distribution(out, issuer);
    else if (span_equal(oid, SPAN(OID_AUTHORITY_ACCESS)) && issuer->has_moved &&
             issuer->certificate_uri != NULL)
        x509_put_authority_access(out, issuer);
    else if (span_equal(oid, SPAN(OID_SUBJECT_ACCESS)) && has_moved)
        x509_put_subject_access(out, certificate);
    else if (span_equal(oid, SPAN(OID_IP_RESOURCES)) && certificate->address_blocks.len > 0)
        x509_put_address_blocks(out, certificate->address_blocks);
    else
        buf_add(out, whole);
}

static struct der enter_signed_part(const struct parsed_object *original, struct der_status *status)
{
    struct der whole = der_enter(&(struct der){original->x509, status}, DER_SEQUENCE);
    return der_enter(&whole, DER_SEQUENCE);
}

static struct der enter_extensions(struct buf *out, struct der_nest *nest, struct der *fields,
                                   enum der_tag tag)
{
    struct der wrapper = der_enter(fields, tag);
    der_nest_open(out, nest, tag);
    der_nest_open(out, nest, DER_SEQUENCE);
    return der_enter(&wrapper, DER_SEQUENCE);
}

bool x509_rewrite_certificate(struct buf *out, const struct certificate *certificate,
                              struct error *err)
{
    const struct parsed_object *original = certificate->original;
    const struct key *subject_key = x509_subject_key(certificate);
    const struct span serial = span_of(certificate->serial.bytes, SERIAL_BYTES);
    struct der_status status = {0};
    struct der fields = enter_signed_part(original, &status);

    const size_t whole = der_open(out, DER_SEQUENCE);
    struct der_nest signed_part = {0};
    der_nest_open(out, &signed_part, DER_SEQUENCE);
    buf_add(out, der_skip(&fields)); /* version */
    const struct span old_serial = der_skip(&fields);
    if (certificate->is_renewed)
        der_put_big_uint(out, serial);
    else
        buf_add(out, old_serial);
    der_skip(&fields);
    key_put_signature_algorithm(out, &certificate->issuer->key);
    rewrite_name(out, &fields, original->issuer_key_id, &certificate->issuer->key);
    const struct span old_validity = der_skip(&fields);
    if (certificate->is_renewed)
        x509_put_validity(out, certificate);
    else
        buf_add(out, old_validity);
    rewrite_name(out, &fields, original->subject_key_id, subject_key);
    const struct span old_key = der_skip(&fields);
    if (subject_key == NULL)
        buf_add(out, old_key);
    else if (!x509_put_public_key_info(out, certificate, err))
        return false;
    struct der extensions = enter_extensions(out, &signed_part, &fields, DER_EXPLICIT_3);
    while (der_has_more(&extensions))
        rewrite_extension(out, &extensions, certificate);
    der_nest_close(out, &signed_part);
    return x509_put_signature(out, whole, certificate->issuer,
                              rng_entity(original->x509) ^ rng_entity(serial), err);
}

/* A number that cannot be read counts as zero. */
static void put_raised_crl_number(struct buf *out, struct span old, uint64_t rise)
{
    struct manifest_number number = {{0}};
    struct der_status status = {0};
    der_take_big_uint(&(struct der){old, &status}, number.bytes, sizeof number.bytes);
    manifest_number_add(&number, rise);
    x509_put_crl_number(out, span_of(number.bytes, sizeof number.bytes));
}

bool x509_rewrite_crl(struct buf *out, const struct crl *crl, struct error *err)
{
    const struct parsed_object *original = crl->original;
    const struct key *key = &crl->issuer->key;
    struct der_status status = {0};
    struct der fields = enter_signed_part(original, &status);

    const size_t whole = der_open(out, DER_SEQUENCE);
    struct der_nest signed_part = {0};
    der_nest_open(out, &signed_part, DER_SEQUENCE);
    buf_add(out, der_skip(&fields)); /* version */
    der_skip(&fields);
    key_put_signature_algorithm(out, key);
    rewrite_name(out, &fields, original->issuer_key_id, key);
    der_skip(&fields);
    der_skip(&fields);
    der_put_x509_time(out, crl->this_update_s);
    der_put_x509_time(out, crl->next_update_s);
    const struct span old_entries =
        der_next_is(&fields, DER_SEQUENCE) ? der_take(&fields, DER_SEQUENCE) : SPAN("");
    if (old_entries.len > 0 || crl->entries.len > 0) {
        const size_t list = der_open(out, DER_SEQUENCE);
        buf_add(out, old_entries);
        buf_add(out, crl->entries);
        der_close(out, list);
    }
    struct der extensions = enter_extensions(out, &signed_part, &fields, DER_EXPLICIT_0);
    while (der_has_more(&extensions)) {
        struct span oid;
        struct der value;
        const struct span extension = take_extension(&extensions, &oid, &value);
        if (span_equal(oid, SPAN(OID_AUTHORITY_KEY_ID)) &&
            !is_same_key(original->issuer_key_id, key))
            x509_put_authority_key_id(out, crl->issuer);
        else if (span_equal(oid, SPAN(OID_CRL_NUMBER)) && crl->number > 0)
            put_raised_crl_number(out, value.rest, crl->number);
        else
            buf_add(out, extension);
    }
    der_nest_close(out, &signed_part);
    return x509_put_signature(out, whole, crl->issuer, rng_entity(original->x509) + crl->number,
                              err);
}
