/*
 * The Null Scheme (draft-doesburg-sidrops-nullscheme). The EE key is the digest of the one message
 * that it stands for, so the CA's signature covers that too, and the EE signature is empty.
 */
#include "corpus/design/design.h"

static bool encode(struct buf *out, const struct signed_content *object, struct error *err)
{
    SCOPED(buf_free) struct buf attributes = {.is_blank = out->is_blank};
    encode_signed_attributes(&attributes, object->ee, object->type, object->content);
    const struct digest digest = digest_of(buf_span(&attributes));
    struct key key = *object->ee->ee_key;
    struct certificate ee = *object->ee;
    ee.key_digest = digest_span(&digest);
    ee.ee_key = &key;
    if (ee.original == NULL)
        sha1_of(ee.key_digest, key.id.bytes);
    return encode_signed_data(out, &ee, object->type, object->content, buf_span(&attributes), err);
}

const struct envelope null_scheme_envelope = {.has_ca_signature = true,
                                              .has_ee_key = true,
                                              .encode = encode,
                                              .find_stable = standard_find_stable};
