/* Today's objects: each is signed in CMS under an EE certificate, which a CRL may revoke. */
#include "base/stretches.h"
#include "corpus/design/design.h"

static bool encode(struct buf *out, const struct signed_content *object, struct error *err)
{
    return encode_signed_object(out, object->ee, object->type, object->content, err);
}

/*
 * An EE certificate's extensions stay as they are after the key's identifier: its URIs, and what it
 * holds. A ROA lists that in its content too.
 */
void standard_find_stable(const struct signed_outline *object, struct stretches *stable)
{
    enum {
        BEFORE_CONTENT_BYTES = 80,
        SIGNER_BYTES = 174,
        CRL_POINTER_BYTES = 19, /* besides its URI */
        OTHER_STABLE_BYTES = 231,
        OTHER_BYTES = 360
    };
    const struct authority *issuer = object->issuer;
    if (issuer->crl_uri == NULL || issuer->certificate_uri == NULL)
        return;
    const uint64_t size = object->file->size;
    const uint64_t end = size - MIN_OF(size, SIGNER_BYTES + object->ee_suite->signature_bytes +
                                                 issuer->key.suite->signature_bytes);
    uint64_t len = OTHER_STABLE_BYTES + strlen(issuer->certificate_uri) + strlen(object->file->uri);
    if (object->points_to_crl)
        len += CRL_POINTER_BYTES + strlen(issuer->crl_uri);
    if (!object->is_manifest) {
        const uint64_t list =
            (end - MIN_OF(end, len + OTHER_BYTES + object->ee_suite->key_bytes)) / 2;
        stretches_add(stable, BEFORE_CONTENT_BYTES, BEFORE_CONTENT_BYTES + list);
        len += list;
    }
    stretches_add(stable, end - MIN_OF(end, len), end);
}

const struct envelope standard_envelope = {.has_ca_signature = true,
                                           .has_ee_key = true,
                                           .has_ee_signature = true,
                                           .encode = encode,
                                           .find_stable = standard_find_stable};

/* As in encode_cms.c, eight elements enclose the list. */
static uint64_t list_start(uint64_t size)
{
    enum { FIELDS_BYTES = 91, ENCLOSING = 8 };
    return FIELDS_BYTES + ENCLOSING * (size > UINT16_MAX ? 5U : 4U);
}

static void encode_list(struct buf *out, const struct manifest_content *content)
{
    encode_manifest_content(out, content->facts, content->entries);
}

const struct manifest_format standard_manifest_format = {.entry_bytes = 7 + DIGEST_BYTES,
                                                         .list_start = list_start,
                                                         .put_entry = encode_manifest_entry,
                                                         .encode = encode_list,
                                                         .parse = parse_manifest};

const struct design standard_design = {.name = "standard",
                                       .has_crl = true,
                                       .points_to_crl = true,
                                       .roa = &standard_envelope,
                                       .manifest = &standard_envelope,
                                       .other = &standard_envelope,
                                       .manifest_format = &standard_manifest_format};
