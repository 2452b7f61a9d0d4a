#include "sim/sync/estimate/sampler.h"

#include <math.h>

#include "base/gzip.h"
#include "base/zstd.h"
#include "corpus/product.h"
#include "protocols/rrdp/xml.h"
#include "protocols/rsync/tokens.h"

enum {
    FIRST_SAMPLES = 8,
    /* Once so much has been compressed the experiment is large, and errors cancel among classes. */
    THRIFT_FROM_BYTES = 24 << 20,
    THRIFTY_SAMPLES = 2,
    ZSTD_SPEED = 4, /* roughly, over gzip */
    THRIFTY_RESAMPLE_FROM = 256,
    /* A larger piece owes nothing to its neighbours, and is not made again as theirs. */
    LARGE_PIECE_BYTES = 192 << 10,
    CLASS_BUDGET_BYTES = 400 << 10,
    GZIP_WINDOW_BYTES = 32 << 10,
    /* zstd looks further back, but finds little more there. */
    ZSTD_CONTEXT_BYTES = 128 << 10,
};

struct class
{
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

struct piece piece_of(struct file_change change, uint64_t plain_bytes)
{
    const struct file *file = change.after != NULL ? change.after : change.before;
    return (struct piece){.change = change,
                          .plain_bytes = plain_bytes,
                          .type = object_type_of(file->uri),
                          .name = file->uri,
                          .kin = product_of(file)->ca};
}

/* 1 is the one before. */
static const struct piece *piece_back(const struct body *body, uint64_t distance)
{
    return &body->recent[(body->count - distance) % BODY_REMEMBERED_PIECES];
}

/* How many pieces a compressor would still see, and whether an earlier version is among them. */
static uint64_t look_back(const struct body *body, const struct piece *piece, bool *is_repeat)
{
    const uint64_t window = body->packing == PACKING_GZIP ? GZIP_WINDOW_BYTES : ZSTD_CONTEXT_BYTES;
    uint64_t distance = 0;
    for (uint64_t bytes = 0;
         distance < MIN_OF(body->count, (uint64_t)BODY_REMEMBERED_PIECES) && bytes < window;) {
        const struct piece *earlier = piece_back(body, ++distance);
        bytes += earlier->plain_bytes;
        *is_repeat |=
            earlier->name == piece->name && (bytes <= window || body->packing != PACKING_GZIP);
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

static uint64_t class_key(const struct body *body, const struct piece *piece, bool is_repeat)
{
    const uint64_t octave = octave_of(piece->plain_bytes);
    if (piece->plain_bytes > LARGE_PIECE_BYTES)
        return ((octave << 4 | body->packing) << 4 | (body->envelope.len > 0)) << 4 | piece->type;
    const uint64_t quarter = octave > 3 ? piece->plain_bytes >> (octave - 3) & 3 : 0;
    uint64_t place[] = {quarter, MIN_OF(octave_of(body->kin_run), 5),
                        MIN_OF(octave_of(body->count), 5)};
    if (is_thrifty(body->sampler)) {
        const bool is_small = piece->plain_bytes < GZIP_WINDOW_BYTES / 2;
        place[0] = 4 + (is_small ? quarter / 2 : 0);
        place[1] = is_small ? (place[1] + 1) / 2 : 0;
        place[2] = is_small && body->count > 0;
    }
    const uint64_t parts[] = {body->packing, body->envelope.len > 0,
                              piece->type,   piece->change.before != NULL,
                              is_repeat,     place[0],
                              place[1],      place[2]};
    uint64_t key = (uint64_t)body->group << 8 | octave;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = key << 4 | parts[i];
    return key;
}

static bool add_plain(struct buf *out, const struct body *body, const struct piece *piece,
                      struct error *err)
{
    if (body->envelope.len == 0)
        return object_read(piece->change.after, out, err);
    struct buf content = {0};
    const bool ok = piece->change.after == NULL || object_read(piece->change.after, &content, err);
    rrdp_add_change(out, &piece->change, buf_span(&content));
    buf_free(&content);
    return ok && buf_check(out, err);
}

static bool add_context(struct buf *out, const struct body *body, uint64_t distance,
                        struct error *err)
{
    const struct piece *piece = piece_back(body, distance);
    return piece->plain_bytes > LARGE_PIECE_BYTES || add_plain(out, body, piece, err);
}

static bool measure_stream(enum packing packing, struct span plain, double *bytes,
                           struct error *err)
{
    struct buf packed = {0};
    struct stream *stream = packing == PACKING_GZIP
                                ? gzip_stream(stream_borrowing(plain))
                                : zstd_stream(stream_borrowing(plain), plain.len);
    const bool ok =
        stream != NULL ? stream_drain(stream, sink_into(&packed), err) : fail_memory(err);
    *bytes = (double)packed.len;
    stream_close(stream);
    buf_free(&packed);
    return ok;
}

/* What the piece adds to an HTTP body. The first one pays for the envelope too. */
static bool measure_in_body(const struct body *body, const struct piece *piece, uint64_t context,
                            double *bytes, struct error *err)
{
    struct buf plain = {0};
    double without = 0;
    bool ok = true;
    buf_add(&plain, body->envelope);
    for (uint64_t distance = context; ok && distance > 0; distance--)
        ok = add_context(&plain, body, distance, err);
    ok = ok && (context == 0 || measure_stream(body->packing, buf_span(&plain), &without, err));
    const size_t start = plain.len;
    ok = ok && add_plain(&plain, body, piece, err) &&
         measure_stream(body->packing, buf_span(&plain), bytes, err);
    /* A stand-in for a message need not have quite its size. */
    *bytes = (*bytes - without) * (double)piece->plain_bytes / (double)MAX_OF(plain.len - start, 1);
    body->sampler->work_bytes += start + plain.len;
    buf_free(&plain);
    return ok;
}

static bool measure_in_rsync(const struct body *body, const struct piece *piece, uint64_t context,
                             double *bytes, struct error *err)
{
    struct rsync_tokens tokens = {.compresses = true};
    struct buf content = {0};
    struct buf packed = {0};
    bool ok = true;
    for (uint64_t left = context + 1; ok && left > 0; left--) {
        buf_clear(&content);
        buf_clear(&packed);
        body->sampler->work_bytes +=
            left > 1
                ? MIN_OF(piece_back(body, left - 1)->plain_bytes, LARGE_PIECE_BYTES) / ZSTD_SPEED
                : 0;
        ok = (left > 1 ? add_context(&content, body, left - 1, err)
                       : add_plain(&content, body, piece, err)) &&
             rsync_put_tokens(&packed, &tokens,
                              &(struct rsync_pieces){
                                  .items = &(struct rsync_piece){.literal = buf_span(&content)},
                                  .count = content.len > 0},
                              err);
    }
    *bytes = (double)packed.len;
    buf_free(&packed);
    buf_free(&content);
    rsync_tokens_free(&tokens);
    return ok;
}

static bool estimate(const struct body *body, const struct piece *piece, double *bytes,
                     struct error *err)
{
    struct sampler *sampler = body->sampler;
    bool is_repeat = false;
    const uint64_t context = look_back(body, piece, &is_repeat);
    const uint64_t key = class_key(body, piece, is_repeat);
    struct class *class = map_get(&sampler->classes, span_of(&key, sizeof key));
    if (class == NULL && ((class = arena_copy(&sampler->arena, &(struct class){.key = key}, 1,
                                              sizeof *class)) == NULL ||
                          !map_put(&sampler->classes, span_of(&class->key, sizeof key), class)))
        return fail_memory(err);
    class->seen++;
    const bool is_power_of_two = (class->seen & (class->seen - 1)) == 0;
    const bool is_due = is_thrifty(sampler)
                            ? class->seen <= THRIFTY_SAMPLES ||
                                  (is_power_of_two && class->seen >= THRIFTY_RESAMPLE_FROM)
                            : class->seen <= FIRST_SAMPLES || is_power_of_two;
    if (!is_due || class->plain_bytes > CLASS_BUDGET_BYTES) {
        *bytes = (double)piece->plain_bytes * class->sent_bytes / fmax(class->plain_bytes, 1);
        return true;
    }
    if (!(body->packing == PACKING_RSYNC ? measure_in_rsync : measure_in_body)(body, piece, context,
                                                                               bytes, err))
        return false;
    class->plain_bytes += (double)piece->plain_bytes;
    class->sent_bytes += *bytes;
    return true;
}

bool body_add(struct body *body, const struct piece *piece, struct error *err)
{
    double bytes = (double)(piece->plain_bytes + (body->count == 0 ? body->envelope.len : 0));
    if (body->packing != PACKING_NONE) {
        body->kin_run =
            body->count > 0 && piece_back(body, 1)->kin == piece->kin ? body->kin_run + 1 : 0;
        if (!estimate(body, piece, &bytes, err))
            return false;
        body->recent[body->count % BODY_REMEMBERED_PIECES] = *piece;
    }
    body->count++;
    body->sent_bytes += bytes;
    return true;
}

bool sampler_alone(struct sampler *sampler, enum packing packing, uint32_t group,
                   const struct piece *piece, uint64_t *sent_bytes, struct error *err)
{
    double bytes = (double)piece->plain_bytes;
    /* Its memory of pieces is never read, and clearing it would take most of the time. */
    struct body body;
    body.sampler = sampler;
    body.packing = packing;
    body.group = group;
    body.envelope = (struct span){0};
    body.count = body.kin_run = 0;
    if (packing != PACKING_NONE && !estimate(&body, piece, &bytes, err))
        return false;
    *sent_bytes = MIN_OF((uint64_t)llround(bytes), piece->plain_bytes);
    return true;
}
