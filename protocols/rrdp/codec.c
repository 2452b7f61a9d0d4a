#include "protocols/rrdp/codec.h"

#include <math.h>

#include "base/rng.h"
#include "corpus/ca/anatomy.h"
#include "corpus/ca/product.h"

enum {
    /* An experiment that patches less than this has too few changes for errors to cancel. */
    EXACT_BUDGET_BYTES = 16 << 20,
    LONG_LIST_BYTES = 64 << 10,
    SHORT_SAMPLES = 6,
    LEAST_STRETCH_BYTES = 8,
    /* About what zstd spends on one copy from the base. Samples correct it. */
    COPY_BYTES = 4,
};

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

static bool measure_patch(struct rrdp_patcher *patcher, struct file_change change, double *bytes,
                          struct error *err)
{
    SCOPED(buf_free) struct buf patch = {0};
    const bool ok = write_patch(patcher->codec, change, &patch, err);
    patcher->work_bytes += change.after->size;
    *bytes = (double)patch.len;
    return ok;
}

struct class_key {
    uint32_t host;
    uint8_t type;
    uint8_t scales[7];
};

/* Changes that patch alike. Both sums are over its samples, and leave out keys and signatures. */
struct change_class {
    struct class_key key;
    uint64_t seen;
    double guessed_bytes;
    double measured_bytes;
};

/* In half octaves. */
static uint8_t scale_of(double number)
{
    return (uint8_t)(2 * log2(1 + fmax(number, 0)));
}

static struct change_class *class_of(struct rrdp_patcher *patcher, struct class_key key)
{
    struct change_class *alike = map_get(&patcher->classes, span_of(&key, sizeof key));
    if (alike != NULL)
        return alike;
    alike = arena_alloc(&patcher->arena, 1, sizeof *alike);
    alike->key = key;
    map_put(&patcher->classes, span_of(&alike->key, sizeof key), alike);
    return alike;
}

static bool is_due_a_sample(const struct rrdp_patcher *patcher, uint64_t seen, uint32_t size)
{
    const bool is_power_of_two = (seen & (seen - 1)) == 0;
    if (size >= LONG_LIST_BYTES)
        return is_power_of_two && __builtin_ctzll(seen) % 2 == 0;
    return patcher->work_bytes < EXACT_BUDGET_BYTES || seen <= SHORT_SAMPLES || is_power_of_two;
}

/*
 * Keys and signatures count in full. The rest is guessed from what the base lacks and from how many
 * stretches it shares, and that guess is scaled by the real patches of like changes.
 */
static bool estimate_patch(struct rrdp_patcher *patcher, uint32_t host, struct file_change change,
                           double *bytes, struct error *err)
{
    SCOPED_MEMORY struct stretches shared = {.least_bytes = LEAST_STRETCH_BYTES};
    if (!anatomy_find_shared(change, &shared, err))
        return false;
    const double size = change.after->size;
    const double random_bytes = (double)anatomy_of(change.after).random_bytes;
    const double growth = size - change.before->size;
    double new_bytes = size - random_bytes;
    for (size_t i = 0; i < shared.count; i++)
        new_bytes -= (double)(shared.items[i].end - shared.items[i].start);
    const double guess = fmax(new_bytes, 1) + (double)(COPY_BYTES * shared.count);
    const struct class_key key = {host,
                                  (uint8_t)object_type_of(change.after->uri),
                                  {scale_of(size) / 2, scale_of(random_bytes), scale_of(guess),
                                   scale_of((double)shared.count) / 2, scale_of(growth) / 2}};
    struct change_class *alike = class_of(patcher, key);
    if (!is_due_a_sample(patcher, ++alike->seen, change.after->size)) {
        *bytes = random_bytes + guess * alike->measured_bytes / alike->guessed_bytes;
        return true;
    }
    if (!measure_patch(patcher, change, bytes, err))
        return false;
    alike->guessed_bytes += guess;
    alike->measured_bytes += *bytes - random_bytes;
    return true;
}

bool rrdp_patcher_shrink(struct rrdp_patcher *patcher, uint32_t host, struct file_change *change,
                         struct error *err)
{
    if (change->before == NULL || change->after == NULL)
        return true;
    double bytes = 0;
    const bool ok = patcher->estimates ? estimate_patch(patcher, host, *change, &bytes, err)
                                       : measure_patch(patcher, *change, &bytes, err);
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
    map_free(&patcher->classes);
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
