#include "protocols/rrdp/codec.h"

#include <math.h>

#include "base/rng.h"
#include "corpus/ca/product.h"
#include "protocols/estimate/revision.h"

/* From this size on, a patch is too slow to make for every sample of compression that it is near.
 */
enum { LONG_LIST_BYTES = 64 << 10 };

/* A product of no CA, so that samplers of compression take it as they do any other file. */
struct patch {
    struct product product;
    struct file_change change;
    const struct rrdp_codec *codec;
    bool is_stand_in;
};

static bool write_patch(const struct rrdp_codec *codec, struct file_change change, struct buf *out,
                        struct error *err)
{
    SCOPED(buf_free) struct buf base = {0};
    SCOPED(buf_free) struct buf content = {0};
    if (!object_read(change.before, &base, err) || !object_read(change.after, &content, err))
        return false;
    codec->write(out, buf_span(&base), buf_span(&content));
    return true;
}

static bool render_patch(const struct object *object, struct buf *out, struct error *err)
{
    const struct patch *patch = (const struct patch *)object;
    if (!patch->is_stand_in)
        return write_patch(patch->codec, patch->change, out, err);
    struct rng rng = rng_for(rng_entity(digest_span(&object->file.hash)), "patch", 0, 0);
    rng_fill(&rng, buf_extend(out, object->file.size), object->file.size);
    return true;
}

static bool measure_patch(const struct rrdp_codec *codec, struct file_change change, double *bytes,
                          struct error *err)
{
    SCOPED(buf_free) struct buf patch = {0};
    const bool ok = write_patch(codec, change, &patch, err);
    *bytes = (double)patch.len;
    return ok;
}

static bool estimate_patch(struct rrdp_patcher *patcher, uint32_t host, struct file_change change,
                           double *bytes, struct error *err)
{
    struct revision revision;
    if (!revision_of(change, &revision, err))
        return false;
    revision.write = patcher->codec->write;
    return revision_estimate(&(struct body){.sampler = &patcher->sampler, .group = host}, &revision,
                             bytes, err);
}

bool rrdp_patcher_shrink(struct rrdp_patcher *patcher, uint32_t host, struct file_change *change,
                         struct error *err)
{
    if (change->before == NULL || change->after == NULL)
        return true;
    double bytes = 0;
    const bool ok = patcher->estimates ? estimate_patch(patcher, host, *change, &bytes, err)
                                       : measure_patch(patcher->codec, *change, &bytes, err);
    bytes = fmax(round(bytes), 1);
    if (!ok || bytes >= change->after->size)
        return ok;
    struct patch *patch = arena_alloc(&patcher->arena, 1, sizeof *patch);
    *patch =
        (struct patch){.product = {.object = {.file = *change->after, .render = render_patch},
                                   .kind = PRODUCT_UNPARSED},
                       .change = *change,
                       .codec = patcher->codec,
                       .is_stand_in = patcher->estimates && change->after->size >= LONG_LIST_BYTES};
    patch->product.object.file.size = (uint32_t)bytes;
    change->after = &patch->product.object.file;
    return true;
}

void rrdp_patcher_free(struct rrdp_patcher *patcher)
{
    sampler_free(&patcher->sampler);
    arena_free(&patcher->arena);
}

static const struct patch *patch_of(const struct file_change *change)
{
    if (change->before == NULL || change->after == NULL ||
        object_of(change->after)->render != render_patch)
        return NULL;
    return (const struct patch *)change->after;
}

const struct rrdp_codec *rrdp_codec_of(const struct file_change *change)
{
    const struct patch *patch = patch_of(change);
    return patch != NULL ? patch->codec : NULL;
}

struct file_change rrdp_unpatched(const struct file_change *change)
{
    const struct patch *patch = patch_of(change);
    return patch != NULL ? patch->change : *change;
}
