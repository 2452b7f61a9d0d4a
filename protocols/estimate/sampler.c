#include "protocols/estimate/sampler.h"

#include <math.h>

#include "base/gzip.h"
#include "base/rng.h"
#include "base/zstd.h"
#include "corpus/ca/anatomy.h"
#include "corpus/ca/product.h"

enum {
    FIRST_SAMPLES = 8,
    /* Once so much has been compressed the experiment is large, and errors cancel among classes. */
    THRIFT_FROM_BYTES = 24 << 20,
    /* A class is then sampled again whenever it has stood for so many times as many bytes. */
    THRIFTY_GROWTH = 4,
    THRIFTY_RESAMPLE_FROM_BYTES = 512 << 10,
    ZSTD_SPEED = 4, /* roughly, over gzip */
    REPEAT_SAMPLES = 16,
    /* A larger part owes nothing to neighbours but its kin, and is not made again as theirs. */
    LARGE_PART_BYTES = 192 << 10,
    CLASS_BUDGET_BYTES = 400 << 10,
    GZIP_WINDOW_BYTES = 32 << 10,
    CONTEXT_PARTS = 48,
    REMEMBERED_PARTS = 2048, /* enough to fill zstd's window */
    /* zstd looks further back, but finds little more there for a part without kin. */
    ZSTD_CONTEXT_BYTES = 128 << 10,
    EXACT_BODY_BYTES = 256 << 10,
    EXACT_BUDGET_BYTES = 8 << 20,
};

struct class_key {
    uint64_t traits;
    const void *issuer; /* if the class is one issuer's own */
};

/* Parts that compress alike, and what those of them that were sampled came to. */
struct part_class {
    struct class_key key;
    uint64_t seen;
    uint64_t seen_bytes;
    uint64_t due_bytes; /* of those, for the next sample under thrift */
    double plain_bytes;
    double sent_bytes;
};

void sampler_free(struct sampler *sampler)
{
    map_free(&sampler->classes);
    map_free(&sampler->revisions);
    arena_free(&sampler->arena);
}

void sampler_start_thrift(struct sampler *sampler)
{
    sampler->work_bytes = THRIFT_FROM_BYTES + 1;
    sampler->exact_bytes = EXACT_BUDGET_BYTES;
}

bool sampler_affords(struct sampler *sampler, uint64_t plain_bytes)
{
    const bool affords =
        plain_bytes <= EXACT_BODY_BYTES && sampler->exact_bytes < EXACT_BUDGET_BYTES;
    sampler->exact_bytes += affords ? plain_bytes : 0;
    return affords;
}

static uint64_t kin_of(const struct file *file)
{
    if (file == NULL || file->size < LONG_PART_BYTES)
        return 0;
    const struct anatomy anatomy = anatomy_of(file);
    return file->size - anatomy.random_bytes >= LONG_PART_BYTES ? anatomy.kin : 0;
}

struct body_part body_part_of(struct file_change change, uint64_t plain_bytes)
{
    const struct file *file = change.after != NULL ? change.after : change.before;
    return (struct body_part){.change = change,
                              .plain_bytes = plain_bytes,
                              .type = object_type_of(file->uri),
                              .name = file->uri,
                              .issuer = product_of(file)->ca,
                              .kin = kin_of(change.after)};
}

void body_free(struct body *body)
{
    ARRAY_FREE(&body->recent);
    zstd_meter_free(body->meter);
}

/* 1 is the one before. */
static const struct past_part *past_back(const struct body *body, uint64_t distance)
{
    return &body->recent.items[(body->count - distance) % REMEMBERED_PARTS];
}

static const struct body_part *part_back(const struct body *body, uint64_t distance)
{
    return &past_back(body, distance)->part;
}

/* How many parts a compressor would still see, and whether an earlier version is among them. */
static uint64_t look_back(const struct body *body, const struct body_part *part, bool *is_repeat)
{
    const uint64_t window =
        body->compressor == COMPRESSOR_GZIP ? GZIP_WINDOW_BYTES : ZSTD_CONTEXT_BYTES;
    uint64_t distance = 0;
    for (uint64_t bytes = 0;
         distance < MIN_OF(body->count, (uint64_t)CONTEXT_PARTS) && bytes < window;) {
        const struct past_part *earlier = past_back(body, ++distance);
        /* zstd passes over a large repeat, and still knows what came before it. */
        if (earlier->repeats == 0 || earlier->part.plain_bytes <= LARGE_PART_BYTES)
            bytes += earlier->part.plain_bytes;
        *is_repeat |= earlier->part.name == part->name &&
                      (bytes <= window || body->compressor != COMPRESSOR_GZIP);
    }
    return distance;
}

/* The nearest of a part's kin that zstd can still see. `{0}` is none. */
struct kinship {
    uint64_t back_bytes;
    uint64_t repeats; /* with the part itself */
};

static struct kinship find_kin(const struct body *body, const struct body_part *part)
{
    if (part->kin == 0 || body->compressor == COMPRESSOR_GZIP)
        return (struct kinship){0};
    uint64_t bytes = 0;
    for (uint64_t distance = 1; distance <= body->recent.count; distance++) {
        const struct past_part *earlier = past_back(body, distance);
        bytes += earlier->part.plain_bytes;
        if (bytes > ZSTD_WINDOW_BYTES)
            break;
        if (earlier->part.kin == part->kin)
            return (struct kinship){bytes, earlier->repeats + 1};
    }
    return (struct kinship){0};
}

static bool is_thrifty(const struct sampler *sampler)
{
    return sampler->work_bytes > THRIFT_FROM_BYTES;
}

/* How a large part compresses depends on its issuer's names and serial numbers, not its place. */
static struct class_key own_key(const struct body *body, const struct body_part *part,
                                struct kinship kinship)
{
    const uint64_t traits[] = {body->compressor,
                               body->envelope.len > 0,
                               part->type,
                               octave_of(part->plain_bytes),
                               octave_of(kinship.back_bytes),
                               MIN_OF(octave_of(kinship.repeats), 4)};
    struct class_key key = {.issuer = part->issuer};
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        key.traits = key.traits << 8 | traits[i];
    key.traits = ~key.traits; /* apart from the shared classes, even without an issuer */
    return key;
}

static struct class_key class_key(const struct body *body, const struct body_part *part,
                                  bool is_repeat)
{
    if (part->plain_bytes > LARGE_PART_BYTES)
        return own_key(body, part, (struct kinship){0});
    const uint64_t octave = octave_of(part->plain_bytes);
    const uint64_t quarter = octave > 3 ? part->plain_bytes >> (octave - 3) & 3 : 0;
    uint64_t place[] = {quarter, MIN_OF(octave_of(body->issuer_run), 5),
                        MIN_OF(octave_of(body->count), 5)};
    if (is_thrifty(body->sampler)) {
        const bool is_small = part->plain_bytes < GZIP_WINDOW_BYTES / 2;
        place[0] = 4 + (is_small ? quarter / 2 : 0);
        place[1] = is_small ? (place[1] + 1) / 2 : 0;
        /* The first parts of a body have little to repeat, and must not stand for later ones. */
        place[2] = is_small ? place[2] : 0;
    }
    const uint64_t parts[] = {body->compressor, body->envelope.len > 0,
                              part->type,       part->change.before != NULL,
                              is_repeat,        place[0],
                              place[1],         place[2]};
    uint64_t key = (uint64_t)body->group << 8 | octave;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = key << 4 | parts[i];
    return (struct class_key){.traits = key};
}

bool body_render(struct buf *out, const struct body *body, const struct file_change *change,
                 struct error *err)
{
    if (body->wrap == NULL)
        return object_read(change->after, out, err);
    SCOPED(buf_free) struct buf content = {0};
    if (change->after != NULL && !object_read(change->after, &content, err))
        return false;
    body->wrap(out, change, buf_span(&content));
    return true;
}

static bool add_context(struct buf *out, const struct body *body, uint64_t distance,
                        struct error *err)
{
    const struct body_part *part = part_back(body, distance);
    return part->plain_bytes > LARGE_PART_BYTES || body_render(out, body, &part->change, err);
}

double drained_size(struct stream *stream)
{
    SCOPED(buf_free) struct buf packed = {0};
    /* Neither end does I/O, and the size is right, so this cannot fail. */
    (void)stream_drain(stream, sink_into(&packed), &(struct error){0});
    stream_close(stream);
    return (double)packed.len;
}

static double compressed_size(enum compressor compressor, struct span plain)
{
    if (compressor == COMPRESSOR_GZIP)
        return drained_size(gzip_stream(stream_borrowing(plain)));
    return drained_size(zstd_stream(stream_borrowing(plain), plain.len));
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

/*
 * gzip is slow and sees only what is near, so even slices of a large part stand for it. Its end,
 * where a signed object differs, counts in full.
 */
static double gzip_size_by_slices(struct span plain)
{
    enum { SLICES = 8, SLICE_BYTES = 16 << 10, END_BYTES = 32 << 10 };
    const size_t sliced_bytes = plain.len - END_BYTES;
    SCOPED(buf_free) struct buf slices = {0};
    for (size_t i = 0; i < SLICES; i++) {
        const size_t middle = sliced_bytes / SLICES * i + sliced_bytes / SLICES / 2;
        buf_add(&slices, span_of(plain.data + middle - SLICE_BYTES / 2, SLICE_BYTES));
    }
    const double ratio = compressed_size(COMPRESSOR_GZIP, buf_span(&slices)) / (double)slices.len;
    return ratio * (double)sliced_bytes + added_size(COMPRESSOR_GZIP, plain, sliced_bytes);
}

/* Cells that share a corpus take many of the same samples, as do the relays in each of them. */
struct kept_size {
    struct digest key;
    union {
        struct digest kept;
        double bytes;
    };
};

/* `manner` tells apart the ways in which the same bytes are measured. */
static bool recall_size(const struct sampler *sampler, struct span manner, struct span plain,
                        struct kept_size *size)
{
    const uint64_t facts[] = {manner.len, rng_entity(manner), plain.len, rng_entity(plain)};
    *size = (struct kept_size){.key = digest_of(span_of(facts, sizeof facts))};
    return hash_memo_get(sampler->memo, &size->key, &size->kept);
}

static double keep_size(const struct sampler *sampler, struct kept_size *size, double bytes)
{
    size->bytes = bytes;
    hash_memo_put(sampler->memo, &size->key, &size->kept);
    return bytes;
}

double body_compressed_size(const struct body *body, struct span plain)
{
    struct kept_size size;
    if (recall_size(body->sampler, span_of(&body->compressor, sizeof body->compressor), plain,
                    &size))
        return size.bytes;
    return keep_size(body->sampler, &size, compressed_size(body->compressor, plain));
}

static double added_size_once(const struct body *body, struct span plain, size_t start,
                              size_t own_bytes)
{
    const bool is_sliced = body->compressor == COMPRESSOR_GZIP && own_bytes > LARGE_PART_BYTES &&
                           is_thrifty(body->sampler);
    const uint64_t manner[] = {body->compressor, start, is_sliced ? own_bytes : 0};
    struct kept_size size;
    if (recall_size(body->sampler, span_of(manner, sizeof manner), plain, &size))
        return size.bytes;
    if (!is_sliced)
        return keep_size(body->sampler, &size, added_size(body->compressor, plain, start));
    return keep_size(body->sampler, &size,
                     gzip_size_by_slices(span_of(plain.data + plain.len - own_bytes, own_bytes)));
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
    if (!body_render(plain, body, &part->change, err))
        return false;
    const size_t own_bytes = plain->len - start;
    const double added = added_size_once(body, buf_span(plain), context > 0 ? start : 0, own_bytes);
    /* A stand-in for a message need not have quite its size. */
    *bytes = added * (double)part->plain_bytes / (double)MAX_OF(own_bytes, 1);
    body->sampler->work_bytes += start + plain->len;
    return true;
}

static bool measure_in_rsync(const struct body *body, const struct body_part *part,
                             uint64_t context, struct buf *plain, double *bytes, struct error *err)
{
    size_t starts[CONTEXT_PARTS + 2] = {0};
    for (uint64_t i = 0; i < context; i++) {
        body->sampler->work_bytes +=
            MIN_OF(part_back(body, context - i)->plain_bytes, LARGE_PART_BYTES) / ZSTD_SPEED;
        if (!add_context(plain, body, context - i, err))
            return false;
        starts[i + 1] = plain->len;
    }
    if (!body_render(plain, body, &part->change, err))
        return false;
    starts[context + 1] = plain->len;
    struct kept_size size;
    if (recall_size(body->sampler, span_of(starts, sizeof starts), buf_span(plain), &size)) {
        *bytes = size.bytes;
        return true;
    }
    struct span files[CONTEXT_PARTS + 1];
    struct span rest = buf_span(plain);
    for (uint64_t i = 0; i <= context; i++)
        files[i] = span_take(&rest, starts[i + 1] - starts[i]);
    if (!body->measure_last(files, context + 1, bytes, err))
        return false;
    keep_size(body->sampler, &size, *bytes);
    return true;
}

static struct part_class *class_of(struct sampler *sampler, struct class_key key)
{
    struct part_class *alike = map_get(&sampler->classes, span_of(&key, sizeof key));
    if (alike != NULL)
        return alike;
    alike = arena_alloc(&sampler->arena, 1, sizeof *alike);
    alike->key = key;
    map_put(&sampler->classes, span_of(&alike->key, sizeof key), alike);
    return alike;
}

static bool is_power_of_two(uint64_t number)
{
    return (number & (number - 1)) == 0;
}

static double by_mean_ratio(const struct part_class *alike, const struct body_part *part)
{
    return (double)part->plain_bytes * alike->sent_bytes / fmax(alike->plain_bytes, 1);
}

static void add_sample(struct part_class *alike, const struct body_part *part, double bytes)
{
    alike->plain_bytes += (double)part->plain_bytes;
    alike->sent_bytes += bytes;
}

static bool is_due_a_sample(const struct sampler *sampler, const struct part_class *alike)
{
    if (alike->plain_bytes > CLASS_BUDGET_BYTES)
        return false;
    if (is_thrifty(sampler))
        return alike->seen_bytes >= alike->due_bytes;
    return alike->seen <= FIRST_SAMPLES || is_power_of_two(alike->seen);
}

static bool estimate(const struct body *body, const struct body_part *part, double *bytes,
                     struct error *err)
{
    bool is_repeat = false;
    const uint64_t context = look_back(body, part, &is_repeat);
    struct part_class *alike = class_of(body->sampler, class_key(body, part, is_repeat));
    alike->seen++;
    alike->seen_bytes += part->plain_bytes;
    if (!is_due_a_sample(body->sampler, alike)) {
        *bytes = by_mean_ratio(alike, part);
        return true;
    }
    alike->due_bytes = MAX_OF(THRIFTY_GROWTH * alike->seen_bytes, THRIFTY_RESAMPLE_FROM_BYTES);
    SCOPED(buf_free) struct buf plain = {0};
    const bool ok = body->compressor == COMPRESSOR_RSYNC
                        ? measure_in_rsync(body, part, context, &plain, bytes, err)
                        : measure_in_body(body, part, context, &plain, bytes, err);
    if (!ok)
        return false;
    add_sample(alike, part, *bytes);
    return true;
}

/* The meter first gets what it lacks of the window, so no part of a body is compressed twice. */
static bool measure_repeat(struct body *body, const struct body_part *part, double *bytes,
                           struct error *err)
{
    const uint64_t unmetered = MIN_OF(body->count - body->metered, body->recent.count);
    uint64_t distance = 0;
    for (uint64_t back_bytes = 0; distance < unmetered && back_bytes < ZSTD_WINDOW_BYTES;)
        back_bytes += part_back(body, ++distance)->plain_bytes;
    SCOPED(buf_free) struct buf plain = {0};
    for (; distance > 0; distance--) {
        if (!body_render(&plain, body, &part_back(body, distance)->change, err))
            return false;
    }
    if (body->meter == NULL)
        body->meter = zstd_meter_new();
    zstd_meter_add(body->meter, buf_span(&plain));
    buf_clear(&plain);
    if (!body_render(&plain, body, &part->change, err))
        return false;
    *bytes = (double)zstd_meter_add(body->meter, buf_span(&plain));
    body->metered = body->count + 1;
    return true;
}

static bool estimate_repeat(struct body *body, const struct body_part *part, struct kinship kinship,
                            double *bytes, struct error *err)
{
    struct part_class *alike = class_of(body->sampler, own_key(body, part, kinship));
    alike->seen++;
    if (alike->seen > REPEAT_SAMPLES && !is_power_of_two(alike->seen)) {
        *bytes = by_mean_ratio(alike, part);
        return true;
    }
    if (!measure_repeat(body, part, bytes, err))
        return false;
    add_sample(alike, part, *bytes);
    return true;
}

static void remember(struct body *body, struct past_part past)
{
    if (body->count < REMEMBERED_PARTS)
        ARRAY_PUSH(&body->recent, past);
    else
        body->recent.items[body->count % REMEMBERED_PARTS] = past;
}

static void extend_run(struct body *body, const struct body_part *part)
{
    const bool continues = body->count > 0 && part_back(body, 1)->issuer == part->issuer;
    body->issuer_run = continues ? body->issuer_run + 1 : 0;
}

void body_pass(struct body *body, const struct body_part *part)
{
    struct past_part past = {.part = *part};
    past.part.kin = 0;
    extend_run(body, part);
    remember(body, past);
    body->count++;
}

bool body_add(struct body *body, const struct body_part *part, struct error *err)
{
    double bytes = (double)(part->plain_bytes + (body->count == 0 ? body->envelope.len : 0));
    if (body->compressor != COMPRESSOR_NONE) {
        extend_run(body, part);
        const struct kinship kinship = find_kin(body, part);
        const bool ok = kinship.repeats > 0 ? estimate_repeat(body, part, kinship, &bytes, err)
                                            : estimate(body, part, &bytes, err);
        if (!ok)
            return false;
        remember(body, (struct past_part){*part, kinship.repeats});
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
