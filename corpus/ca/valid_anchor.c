#include "corpus/ca/valid_anchor.h"

#include "corpus/ca/issue.h"
#include "corpus/crypto/signer.h"

struct kept_object {
    struct object object;
    const uint8_t *bytes;
};

static bool render_kept(const struct object *object, struct buf *out, struct error *err)
{
    (void)err;
    buf_add(out, span_of(((const struct kept_object *)object)->bytes, object->file.size));
    return true;
}

static bool sign_anchor(const struct corpus *corpus, struct buf *bytes, struct error *err)
{
    struct product certificate = *product_of(&corpus->trust_anchor->file);
    struct ca ca = *certificate.ca;
    struct signer *signer = ca.authority.signer = signer_new(corpus->seed);
    ca.authority.key = (struct key){.suite = suite_find(SUITE_RSA), .seed = ca.authority.key.seed};
    certificate.ca = certificate.subject = &ca;
    certificate.expires_s = LAST_UTC_TIME_S;
    const bool ok = signer_prepare_rsa(signer, 1, 1, err) &&
                    key_identify(&ca.authority.key, signer, err) &&
                    object_read(&certificate.object.file, bytes, err);
    signer_free(signer);
    return ok;
}

bool valid_anchor_add(struct corpus *corpus, struct error *err)
{
    SCOPED(buf_free) struct buf bytes = {0};
    if (!sign_anchor(corpus, &bytes, err))
        return false;
    struct kept_object *anchor = arena_alloc(&corpus->arena, 1, sizeof *anchor);
    anchor->bytes = arena_copy(&corpus->arena, bytes.data, bytes.len, 1);
    anchor->object = (struct object){.file = corpus->trust_anchor->file, .render = render_kept};
    anchor->object.file.size = (uint32_t)bytes.len;
    anchor->object.file.hash = digest_of(buf_span(&bytes));
    corpus->trust_anchor = &anchor->object;
    corpus->has_valid_anchor = true;
    return true;
}
