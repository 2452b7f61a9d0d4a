#include "protocols/rrdp/patch.h"

#include <zstd.h>

#include "protocols/estimate/estimator.h"

#define FRAME_MAGIC "\x28\xb5\x2f\xfd"

/* These are what `zstd -3 --patch-from` chooses. */
enum { LEVEL = 3, LEAST_WINDOW_LOG = 10, LONG_MATCHES_FROM_BYTES = 32 << 10 };

static void write_patch(struct buf *out, struct span base, struct span content)
{
    /* All of the base stays in reach for as long as the output fits the window. */
    int window_log = LEAST_WINDOW_LOG;
    while (content.len >> window_log > 0)
        window_log++;
    ZSTD_CCtx *context = allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window_log);
    if (content.len >= LONG_MATCHES_FROM_BYTES)
        ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_refPrefix(context, base.data, base.len);
    const size_t room = ZSTD_compressBound(content.len);
    buf_grow(out, room);
    const size_t len =
        ZSTD_compress2(context, out->data + out->len, room, content.data, content.len);
    ZSTD_freeCCtx(context);
    /* The settings are valid and there is room, so nothing else can go wrong. */
    if (ZSTD_isError(len))
        memory_exhausted();
    out->len += len;
}

static bool read_size(struct span patch, uint32_t *size, struct error *err)
{
    if (!span_starts_with(patch, SPAN(FRAME_MAGIC)) ||
        ZSTD_findFrameCompressedSize(patch.data, patch.len) != patch.len)
        return fail(err, "the patch is not one whole zstd frame");
    const unsigned long long stated = ZSTD_getFrameContentSize(patch.data, patch.len);
    if (stated == ZSTD_CONTENTSIZE_UNKNOWN)
        return fail(err, "the patch does not state the size of its object");
    if (stated > OBJECT_MAX_BYTES)
        return fail(err, "the patch inflates past the limit of %d MiB for one object",
                    OBJECT_MAX_BYTES >> 20);
    *size = (uint32_t)stated;
    return true;
}

/* In one pass libzstd keeps no window of its own, and holds the frame to its stated size. */
static bool read_patch(struct buf *out, struct span base, struct span patch, struct error *err)
{
    uint32_t size = 0;
    if (!read_size(patch, &size, err))
        return false;
    ZSTD_DCtx *context = allocated(ZSTD_createDCtx());
    if (ZSTD_isError(ZSTD_DCtx_refPrefix(context, base.data, base.len)))
        memory_exhausted();
    buf_grow(out, size);
    const size_t len =
        ZSTD_decompressDCtx(context, out->data + out->len, size, patch.data, patch.len);
    ZSTD_freeDCtx(context);
    if (ZSTD_isError(len))
        return fail(err, "the patch is corrupt (%s)", ZSTD_getErrorName(len));
    out->len += len;
    return true;
}

const struct rrdp_codec rrdp_patch_codec = {.version = "2",
                                            .element = "patch",
                                            .write = write_patch,
                                            .read_size = read_size,
                                            .read = read_patch};

struct publisher *rrdp_patch_publisher_new(const struct corpus *corpus,
                                           const struct parameters *parameters)
{
    (void)parameters;
    return rrdp_publisher_with(corpus, &rrdp_patch_codec);
}

struct http_sync *rrdp_patch_sync_new(const struct sync_setup *setup)
{
    return rrdp_sync_with(setup, &rrdp_patch_codec);
}

const struct estimator_ops rrdp_patch_estimator = {.varies = &rrdp_estimator,
                                                   .variant = &rrdp_patch_codec};
