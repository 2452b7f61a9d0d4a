#include "corpus/format/parse.h"

#include "corpus/catalogue/uri.h"
#include "corpus/crypto/oid.h"

static void read_subject_access(struct der value, struct parsed_object *object)
{
    struct der descriptions = der_enter(&value, DER_SEQUENCE);
    object->access_descriptions = descriptions.rest;
    while (der_has_more(&descriptions)) {
        struct der description = der_enter(&descriptions, DER_SEQUENCE);
        const struct span method = der_take(&description, DER_OID);
        const bool wanted = span_equal(method, SPAN(OID_ACCESS_SIGNED_OBJECT)) ||
                            span_equal(method, SPAN(OID_ACCESS_MANIFEST));
        if (wanted && object->location.len == 0 && der_next_is(&description, DER_URI)) {
            buf_clear(&object->normal_location);
            uri_add_normal(&object->normal_location, der_take(&description, DER_URI));
            if (span_starts_with(buf_span(&object->normal_location), SPAN(RSYNC_SCHEME)))
                object->location = buf_span(&object->normal_location);
            object->is_signed_objects_location = span_equal(method, SPAN(OID_ACCESS_SIGNED_OBJECT));
        } else if (span_equal(method, SPAN(OID_ACCESS_NOTIFY)) &&
                   der_next_is(&description, DER_URI)) {
            object->notification = der_take(&description, DER_URI);
        }
    }
}

static void read_authority_access(struct der value, struct parsed_object *object)
{
    /* A fault here does not make the object unreadable. */
    struct der_status status = {0};
    struct der descriptions = der_enter(&(struct der){value.rest, &status}, DER_SEQUENCE);
    while (der_has_more(&descriptions)) {
        struct der description = der_enter(&descriptions, DER_SEQUENCE);
        const struct span method = der_take(&description, DER_OID);
        const struct span uri = der_take(&description, DER_URI);
        if (span_equal(method, SPAN(OID_ACCESS_ISSUER)) &&
            span_starts_with(uri, SPAN(RSYNC_SCHEME)))
            object->issuer_location = uri;
    }
}

static void read_extensions(struct der wrapper, struct parsed_object *object)
{
    struct der extensions = der_enter(&wrapper, DER_SEQUENCE);
    while (der_has_more(&extensions)) {
        struct der extension = der_enter(&extensions, DER_SEQUENCE);
        const struct span oid = der_take(&extension, DER_OID);
        if (der_next_is(&extension, DER_BOOLEAN))
            der_skip(&extension);
        struct der value = der_enter(&extension, DER_OCTETS);
        if (span_equal(oid, SPAN(OID_SUBJECT_KEY_ID))) {
            object->subject_key_id = der_take(&value, DER_OCTETS);
        } else if (span_equal(oid, SPAN(OID_AUTHORITY_KEY_ID))) {
            struct der identifier = der_enter(&value, DER_SEQUENCE);
            object->issuer_key_id = der_take(&identifier, DER_IMPLICIT_0);
        } else if (span_equal(oid, SPAN(OID_SUBJECT_ACCESS))) {
            read_subject_access(value, object);
        } else if (span_equal(oid, SPAN(OID_AUTHORITY_ACCESS))) {
            read_authority_access(value, object);
        } else if (span_equal(oid, SPAN(OID_AS_RESOURCES))) {
            object->as_resources = value.rest;
        }
    }
}

static void read_certificate_fields(struct der fields, struct parsed_object *object)
{
    der_take(&fields, DER_EXPLICIT_0); /* version */
    object->serial = der_take(&fields, DER_INTEGER);
    der_take(&fields, DER_SEQUENCE); /* algorithm */
    der_take(&fields, DER_SEQUENCE); /* issuer */
    struct der validity = der_enter(&fields, DER_SEQUENCE);
    object->time_s = object->not_before_s = der_take_time(&validity);
    object->expires_s = der_take_time(&validity);
    der_take(&fields, DER_SEQUENCE); /* subject */
    object->public_key_info = der_skip(&fields);
    struct der key_info =
        der_enter(&(struct der){object->public_key_info, fields.status}, DER_SEQUENCE);
    struct der algorithm = der_enter(&key_info, DER_SEQUENCE);
    object->key_algorithm = der_take(&algorithm, DER_OID);
    object->public_key = der_take_bits(&key_info);
    read_extensions(der_enter(&fields, DER_EXPLICIT_3), object);
}

static void read_crl_fields(struct der fields, struct parsed_object *object)
{
    der_take(&fields, DER_INTEGER);  /* version */
    der_take(&fields, DER_SEQUENCE); /* algorithm */
    der_take(&fields, DER_SEQUENCE); /* issuer */
    object->time_s = der_take_time(&fields);
    object->expires_s = der_take_time(&fields);
    if (der_next_is(&fields, DER_SEQUENCE)) {
        struct der revoked = der_enter(&fields, DER_SEQUENCE);
        object->revoked = revoked.rest;
        for (; der_has_more(&revoked); object->revocations++)
            der_take(&revoked, DER_SEQUENCE);
    }
    read_extensions(der_enter(&fields, DER_EXPLICIT_0), object);
}

/* A certificate starts with a tagged version, and a CRL with a bare one. */
static enum object_type x509_type(const struct der *fields)
{
    return der_next_is(fields, DER_INTEGER) ? OBJECT_CRL : OBJECT_CERTIFICATE;
}

static void read_x509(struct der *in, struct parsed_object *object)
{
    object->x509 = der_skip(in);
    struct der whole = der_enter(&(struct der){object->x509, in->status}, DER_SEQUENCE);
    const struct der fields = der_enter(&whole, DER_SEQUENCE);
    object->type = x509_type(&fields);
    if (object->type == OBJECT_CRL)
        read_crl_fields(fields, object);
    else
        read_certificate_fields(fields, object);
    struct der algorithm = der_enter(&whole, DER_SEQUENCE);
    object->signature_algorithm = der_take(&algorithm, DER_OID);
    object->signature = der_take_bits(&whole);
    der_require_end(&whole);
}

static void read_signing_time(struct der signers, struct parsed_object *object)
{
    struct der signer = der_enter(&signers, DER_SEQUENCE);
    der_take(&signer, DER_INTEGER);  /* version */
    der_skip(&signer);               /* signer's key */
    der_take(&signer, DER_SEQUENCE); /* digest algorithm */
    struct der attributes = der_enter(&signer, DER_EXPLICIT_0);
    while (der_has_more(&attributes)) {
        struct der attribute = der_enter(&attributes, DER_SEQUENCE);
        if (span_equal(der_take(&attribute, DER_OID), SPAN(OID_SIGNING_TIME))) {
            struct der values = der_enter(&attribute, DER_SET);
            object->time_s = der_take_time(&values);
        }
    }
}

/* Enters a ContentInfo's SignedData, and leaves it at the encapsulated content. */
static struct der enter_signed_data(struct der *whole)
{
    der_require(whole, span_equal(der_take(whole, DER_OID), SPAN(OID_SIGNED_DATA)));
    struct der wrapper = der_enter(whole, DER_EXPLICIT_0);
    struct der signed_data = der_enter(&wrapper, DER_SEQUENCE);
    der_take(&signed_data, DER_INTEGER); /* version */
    der_take(&signed_data, DER_SET);     /* digest algorithms */
    return signed_data;
}

static enum object_type signed_object_type(struct span content_type)
{
    if (span_equal(content_type, SPAN(OID_MANIFEST)))
        return OBJECT_MANIFEST;
    return span_equal(content_type, SPAN(OID_ROA)) ? OBJECT_ROA : OBJECT_OTHER;
}

static void read_signed_object(struct der whole, struct parsed_object *object)
{
    struct der signed_data = enter_signed_data(&whole);
    struct der encapsulated = der_enter(&signed_data, DER_SEQUENCE);
    object->content_type = der_take(&encapsulated, DER_OID);
    struct der content = der_enter(&encapsulated, DER_EXPLICIT_0);
    object->content = der_take_pieces(&content, &object->scratch);

    struct der certificates = der_enter(&signed_data, DER_EXPLICIT_0);
    read_x509(&certificates, object);
    der_require(&certificates, object->type == OBJECT_CERTIFICATE);
    if (der_next_is(&signed_data, DER_EXPLICIT_1))
        der_skip(&signed_data); /* CRLs, which early objects carried */
    read_signing_time(der_enter(&signed_data, DER_SET), object);
    object->type = signed_object_type(object->content_type);
}

bool parse_object(struct span bytes, struct parsed_object *object, struct error *err)
{
    *object = (struct parsed_object){.scratch = object->scratch,
                                     .normal_location = object->normal_location};
    struct der_status status = {0};
    struct der top = {bytes, &status};
    const struct der whole = der_enter(&top, DER_SEQUENCE);
    der_require_end(&top);
    if (der_next_is(&whole, DER_OID))
        read_signed_object(whole, object);
    else
        read_x509(&(struct der){bytes, &status}, object);
    object->is_ber = status.saw_ber;
    if (status.is_too_deep)
        return fail(err, DER_TOO_DEEP_MESSAGE);
    return !status.malformed || fail(err, "not a well-formed certificate, CRL or signed object");
}

void parsed_object_free(struct parsed_object *object)
{
    buf_free(&object->scratch);
    buf_free(&object->normal_location);
}

enum object_type sniff_object_type(struct span bytes)
{
    struct der_status status = {0};
    struct der whole = der_enter(&(struct der){bytes, &status}, DER_SEQUENCE);
    if (der_next_is(&whole, DER_SEQUENCE)) {
        const struct der fields = der_enter(&whole, DER_SEQUENCE);
        return x509_type(&fields);
    }
    struct der signed_data = enter_signed_data(&whole);
    struct der encapsulated = der_enter(&signed_data, DER_SEQUENCE);
    return signed_object_type(der_take(&encapsulated, DER_OID));
}

bool parsed_manifest_add(struct parsed_manifest *manifest, struct span name, struct span hash,
                         struct error *err)
{
    if (hash.len != DIGEST_BYTES)
        return fail(err, "the manifest lists a hash that is not SHA-256");
    if (!uri_is_segment(name))
        return fail(err, "the manifest lists a name that is not a plain file name");
    if (manifest->entries.count == MANIFEST_MAX_ENTRIES)
        return fail(err, "the manifest lists more than the limit of %d files",
                    MANIFEST_MAX_ENTRIES);
    struct manifest_entry entry = {.name = name};
    memcpy(entry.hash.bytes, hash.data, DIGEST_BYTES);
    ARRAY_PUSH(&manifest->entries, entry);
    return true;
}

static bool read_entries(struct der list, struct parsed_manifest *manifest, struct error *err)
{
    while (der_has_more(&list)) {
        struct der pair = der_enter(&list, DER_SEQUENCE);
        const struct span name = der_take(&pair, DER_IA5);
        if (!parsed_manifest_add(manifest, name, der_take_bits(&pair), err))
            return false;
    }
    return true;
}

bool parse_manifest(struct span bytes, struct parsed_manifest *manifest, struct error *err)
{
    const struct parsed_object *object = &manifest->object;
    struct manifest_facts *facts = &manifest->facts;
    manifest->entries.count = 0;
    manifest->lost_number_bytes = 0;
    if (!parse_object(bytes, &manifest->object, err))
        return false;
    if (object->type != OBJECT_MANIFEST)
        return fail(err, "not a manifest");
    if (object->issuer_key_id.len != KEY_ID_BYTES || object->location.len == 0)
        return fail(err, "the manifest's certificate lacks its issuer's key or its location");
    memcpy(facts->issuer.bytes, object->issuer_key_id.data, KEY_ID_BYTES);

    struct der_status status = {0};
    struct der fields = der_enter(&(struct der){object->content, &status}, DER_SEQUENCE);
    if (der_next_is(&fields, DER_EXPLICIT_0))
        der_skip(&fields); /* version */
    der_take_big_uint(&fields, facts->number.bytes, MANIFEST_NUMBER_BYTES);
    facts->this_update_s = der_take_time(&fields);
    facts->next_update_s = der_take_time(&fields);
    der_require(&fields, span_equal(der_take(&fields, DER_OID), SPAN(OID_SHA256)));
    if (!read_entries(der_enter(&fields, DER_SEQUENCE), manifest, err))
        return false;
    return !status.malformed || fail(err, "the manifest's content is malformed");
}

void parsed_manifest_free(struct parsed_manifest *manifest)
{
    parsed_object_free(&manifest->object);
    ARRAY_FREE(&manifest->entries);
}
