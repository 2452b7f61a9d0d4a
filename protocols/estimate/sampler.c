#include "protocols/estimate/sampler.h"

#include <math.h>

#include "base/gzip.h"
#include "base/zstd.h"
#include "corpus/ca/product.h"

enum {
    FIRST_SAMPLES = 8,
    /* Once so much has been compressed the experiment is large, and errors cancel among classes. */
    THRIFT_FROM_BYTES = 24 << 20,
    THRIFTY_SAMPLES = 2,
    ZSTD_SPEED = 4, /* roughly, over gzip */
    THRIFTY_RESAMPLE_FROM = 256,
    /* A larger part owes nothing to its neighbours, and is not made again as theirs. */
    LARGE_PART_BYTES = 192 << 10,
    CLASS_BUDGET_BYTES = 400 << 10,
    GZIP_WINDOW_BYTES = 32 << 10,
    /* zstd looks further back, but finds little more there. */
    ZSTD_CONTEXT_BYTES = 128 << 10,
    EXACT_BODY_BYTES = 256 << 10,
    EXACT_BUDGET_BYTES = 8 << 20,
};

/* Parts that compress alike, and what those of them that were sampled came to. */
struct part_class {
    uint64_t key;
    uint64_t seen;
    double plain_bytes;
    double sent_bytes;
};

void sampler_free(struct sampler *sampler)
{
    map_free(&sampler->classes);
    arena_free(&sampler->arena);
}

bool sampler_affords(struct sampler *sampler, uint64_t plain_bytes)
{
    const bool affords =
        plain_bytes <= EXACT_BODY_BYTES && sampler->exact_bytes < EXACT_BUDGET_BYTES;
    sampler->exact_bytes += affords ? plain_bytes : 0;
    return affords;
}

struct body_part body_part_of(struct file_change change, uint64_t plain_bytes)
{
    const struct file *file = change.after != NULL ? change.after : change.before;
    return (struct body_part){.change = change,
                              .plain_bytes = plain_bytes,
                              .type = object_type_of(file->uri),
                              .name = file->uri,
                              .issuer = product_of(file)->ca};
}

/* 1 is the one before. */
static const struct body_part *part_back(const struct body *body, uint64_t distance)
{
    return &body->recent[(body->count - distance) % BODY_REMEMBERED_PARTS];
}

/* How many parts a compressor would still see, and whether an earlier version is among them. */
static uint64_t look_back(const struct body *body, const struct body_part *part, bool *is_repeat)
{
    const uint64_t window =
        body->compressor == COMPRESSOR_GZIP ? GZIP_WINDOW_BYTES : ZSTD_CONTEXT_BYTES;
    uint64_t distance = 0;
    for (uint64_t bytes = 0;
         distance < MIN_OF(body->count, (uint64_t)BODY_REMEMBERED_PARTS) && bytes < window;) {
        const struct body_part *earlier = part_back(body, ++distance);
        bytes += earlier->plain_bytes;
        *is_repeat |=
            earlier->name == part->name && (bytes <= window || body->compressor != COMPRESSOR_GZIP);
    }
    return distance;
}

static bool is_thrifty(const struct sampler *sampler)
{
    return sampler->work_bytes > THRIFT_FROM_BYTES;
}

static uint64_t octave_of(uint64_t number)
{
    return number > 0 ? 64 - (uint64_t)__builtin_clzll(number) : 0;
}

static uint64_t class_key(const struct body *body, const struct body_part *part, bool is_repeat)
{
    const uint64_t octave = octave_of(part->plain_bytes);
    if (part->plain_bytes > LARGE_PART_BYTES)
        return ((octave << 4 | body->compressor) << 4 | (body->envelope.len > 0)) << 4 | part->type;
    const uint64_t quarter = octave > 3 ? part->plain_bytes >> (octave - 3) & 3 : 0;
    uint64_t place[] = {quarter, MIN_OF(octave_of(body->issuer_run), 5),
                        MIN_OF(octave_of(body->count), 5)};
    if (is_thrifty(body->sampler)) {
        const bool is_small = part->plain_bytes < GZIP_WINDOW_BYTES / 2;
        place[0] = 4 + (is_small ? quarter / 2 : 0);
        place[1] = is_small ? (place[1] + 1) / 2 : 0;
        place[2] = is_small && body->count > 0;
    }
    const uint64_t parts[] = {body->compressor, body->envelope.len > 0,
                              part->type,       part->change.before != NULL,
                              is_repeat,        place[0],
                              place[1],         place[2]};
    uint64_t key = (uint64_t)body->group << 8 | octave;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = key << 4 | parts[i];
    return key;
}

static bool add_plain(struct buf *out, const struct body *body, const struct body_part *part,
                      struct error *err)
{
    if (body->wrap == NULL)
        return object_read(part->change.after, out, err);
    SCOPED(buf_free) struct buf content = {0};
    if (part->change.after != NULL && !object_read(part->change.after, &content, err))
        return false;
    body->wrap(out, &part->change, buf_span(&content));
    return true;
}

static bool add_context(struct buf *out, const struct body *body, uint64_t distance,
                        struct error *err)
{
    const struct body_part *part = part_back(body, distance);
    return part->plain_bytes > LARGE_PART_BYTES || add_plain(out, body, part, err);
}

double compressed_size(enum compressor compressor, struct span plain)
{
    SCOPED(buf_free) struct buf packed = {0};
    struct stream *stream = compressor == COMPRESSOR_GZIP
                                ? gzip_stream(stream_borrowing(plain))
                                : zstd_stream(stream_borrowing(plain), plain.len);
    /* Neither end does I/O, and the size is right, so this cannot fail. */
    (void)stream_drain(stream, sink_into(&packed), &(struct error){0});
    stream_close(stream);
    return (double)packed.len;
}

/* What the bytes of `plain` from `start` on add to its compressed size. */
static double added_size(enum compressor compressor, struct span plain, size_t start)
{
    if (compressor == COMPRESSOR_GZIP) {
        /* What lies further back than gzip can see costs the same either way. */
        span_take(&plain, start - MIN_OF(start, GZIP_WINDOW_BYTES));
        const struct span context = span_take(&plain, MIN_OF(start, GZIP_WINDOW_BYTES));
        return (double)gzip_added_bytes(context, plain);
    }
    const double without = start > 0 ? compressed_size(compressor, span_of(plain.data, start)) : 0;
    return compressed_size(compressor, plain) - without;
}

/* What the part adds to an HTTP body. The first one pays for the envelope too. */
static bool measure_in_body(const struct body *body, const struct body_part *part, uint64_t context,
                            struct buf *plain, double *bytes, struct error *err)
{
    buf_add(plain, body->envelope);
    for (uint64_t distance = context; distance > 0; distance--) {
        if (!add_context(plain, body, distance, err))
            return false;
    }
    const size_t start = plain->len;
    if (!add_plain(plain, body, part, err))
        return false;
    const double added = added_size(body->compressor, buf_span(plain), context > 0 ? start : 0);
    /* A stand-in for a message need not have quite its size. */
    *bytes = added * (double)part->plain_bytes / (double)MAX_OF(plain->len - start, 1);
    body->sampler->work_bytes += start + plain->len;
    return true;
}

static bool measure_in_rsync(const struct body *body, const struct body_part *part,
                             uint64_t context, struct buf *plain, double *bytes, struct error *err)
{
    size_t starts[BODY_REMEMBERED_PARTS + 2] = {0};
    for (uint64_t i = 0; i < context; i++) {
        body->sampler->work_bytes +=
            MIN_OF(part_back(body, context - i)->plain_bytes, LARGE_PART_BYTES) / ZSTD_SPEED;
        if (!add_context(plain, body, context - i, err))
            return false;
        starts[i + 1] = plain->len;
    }
    if (!add_plain(plain, body, part, err))
        return false;
    starts[context + 1] = plain->len;
    struct span files[BODY_REMEMBERED_PARTS + 1];
    struct span rest = buf_span(plain);
    for (uint64_t i = 0; i <= context; i++)
        files[i] = span_take(&rest, starts[i + 1] - starts[i]);
    return body->measure_last(files, context + 1, bytes, err);
}

static struct part_class *class_of(struct sampler *sampler, uint64_t key)
{
    struct part_class *alike = map_get(&sampler->classes, span_of(&key, sizeof key));
    if (alike != NULL)
        return alike;
    alike = arena_alloc(&sampler->arena, 1, sizeof *alike);
    alike->key = key;
    map_put(&sampler->classes, span_of(&alike->key, sizeof key), alike);
    return alike;
}

static bool is_due_a_sample(const struct sampler *sampler, const struct part_class *alike)
{
    if (alike->plain_bytes > CLASS_BUDGET_BYTES)
        return false;
    const bool is_power_of_two = (alike->seen & (alike->seen - 1)) == 0;
    if (is_thrifty(sampler))
        return alike->seen <= THRIFTY_SAMPLES ||
               (is_power_of_two && alike->seen >= THRIFTY_RESAMPLE_FROM);
    return alike->seen <= FIRST_SAMPLES || is_power_of_two;
}

static bool estimate(const struct body *body, const struct body_part *part, double *bytes,
                     struct error *err)
{
    bool is_repeat = false;
    const uint64_t context = look_back(body, part, &is_repeat);
    struct part_class *alike = class_of(body->sampler, class_key(body, part, is_repeat));
    alike->seen++;
    if (!is_due_a_sample(body->sampler, alike)) {
        *bytes = (double)part->plain_bytes * alike->sent_bytes / fmax(alike->plain_bytes, 1);
        return true;
    }
    SCOPED(buf_free) struct buf plain = {0};
    const bool ok = body->compressor == COMPRESSOR_RSYNC
                        ? measure_in_rsync(body, part, context, &plain, bytes, err)
                        : measure_in_body(body, part, context, &plain, bytes, err);
    if (!ok)
        return false;
    alike->plain_bytes += (double)part->plain_bytes;
    alike->sent_bytes += *bytes;
    return true;
}

bool body_add(struct body *body, const struct body_part *part, struct error *err)
{
    double bytes = (double)(part->plain_bytes + (body->count == 0 ? body->envelope.len : 0));
    if (body->compressor != COMPRESSOR_NONE) {
        body->issuer_run = body->count > 0 && part_back(body, 1)->issuer == part->issuer
                               ? body->issuer_run + 1
                               : 0;
        if (!estimate(body, part, &bytes, err))
            return false;
        body->recent[body->count % BODY_REMEMBERED_PARTS] = *part;
    }
    body->count++;
    body->sent_bytes += bytes;
    return true;
}

bool body_estimate_alone(const struct body *body, const struct body_part *part,
                         uint64_t *sent_bytes, struct error *err)
{
    double bytes = (double)part->plain_bytes;
    if (body->compressor != COMPRESSOR_NONE && !estimate(body, part, &bytes, err))
        return false;
    *sent_bytes = MIN_OF((uint64_t)llround(bytes), part->plain_bytes);
    return true;
}
