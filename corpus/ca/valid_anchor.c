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

static bool sign_anchor(struct corpus *corpus, struct signer *signer, uint32_t index,
                        struct error *err)
{
    SCOPED(buf_free) struct buf bytes = {0};
    struct product certificate = *product_of(corpus->trust_anchors.items[index]);
    struct ca ca = *certificate.ca;
    ca.authority.signer = signer;
    ca.authority.key = (struct key){
        .suite = suite_find(SUITE_RSA), .seed = ca.authority.key.seed, .rsa_index = index};
    certificate.ca = certificate.subject = &ca;
    certificate.expires_s = LAST_UTC_TIME_S;
    if (!key_identify(&ca.authority.key, signer, err) ||
        !object_read(&certificate.object.file, &bytes, err))
        return false;
    struct kept_object *anchor = arena_alloc(&corpus->arena, 1, sizeof *anchor);
    anchor->bytes = arena_copy(&corpus->arena, bytes.data, bytes.len, 1);
    anchor->object = (struct object){.file = certificate.object.file, .render = render_kept};
    anchor->object.file.size = (uint32_t)bytes.len;
    anchor->object.file.hash = digest_of(buf_span(&bytes));
    corpus->trust_anchors.items[index] = &anchor->object.file;
    return true;
}

bool valid_anchor_add(struct corpus *corpus, struct error *err)
{
    const uint32_t count = (uint32_t)corpus->trust_anchors.count;
    struct signer *signer = signer_new(corpus->seed);
    bool ok = signer_prepare_rsa(signer, count, 1, err);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = sign_anchor(corpus, signer, i, err);
    signer_free(signer);
    corpus->has_valid_anchor = ok;
    return ok;
}
