/*
 * How a variant of RRDP carries an object that replaces another: as a patch against that one, its
 * base. Standard RRDP has no codec, which is NULL everywhere, and carries every object whole.
 */
#pragma once

#include "protocols/estimate/sampler.h"

struct rrdp_codec {
    const char *version; /* of a delta that has a patch, so that other clients refuse it whole */
    const char *element;
    /* Appends the patch. The same arguments always give the same bytes. */
    void (*write)(struct buf *out, struct span base, struct span content);
    /* What a patch says that it makes. It allocates nothing, and refuses more than any object. */
    bool (*read_size)(struct span patch, uint32_t *size, struct error *err);
    /* Appends exactly so many bytes, or fails. */
    bool (*read)(struct buf *out, struct span base, struct span patch, struct error *err);
};

/* Makes the patches of one publisher. Start it with its first two members. */
struct rrdp_patcher {
    const struct rrdp_codec *codec;
    /* Most sizes are then only nearly right, and a long list's patch reads as random bytes. */
    bool estimates;
    struct arena arena;
    struct sampler sampler;
};

/*
 * If a patch is smaller than `change->after`, puts one in its place: an object under the same URI,
 * which lasts as long as the patcher. The changes of one `host` are sampled together.
 */
bool rrdp_patcher_shrink(struct rrdp_patcher *patcher, uint32_t host, struct file_change *change,
                         struct error *err);
void rrdp_patcher_free(struct rrdp_patcher *patcher);

/* The codec of a change's patch; NULL if it has none. */
const struct rrdp_codec *rrdp_codec_of(const struct file_change *change);
/* The change as the repository made it, with no patch in place of an object. */
struct file_change rrdp_unpatched(const struct file_change *change);
