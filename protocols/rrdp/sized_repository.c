#include "protocols/rrdp/sized_repository.h"

#include <math.h>

#include "base/rng.h"
#include "protocols/http/body_cache.h"
#include "protocols/rrdp/walk.h"

enum {
    ZSTD_BLOCK_BYTES = 128 << 10,
    /* A longer start of a file has nearly the ratio of the whole. */
    TYPICAL_START_BYTES = 32 << 20,
};
/* A snapshot's ratio is found anew once this share of it has changed. */
#define SNAPSHOT_DRIFT 0.01

static bool render_notification(const struct object *object, struct buf *out, struct error *err)
{
    (void)err;
    const struct rrdp_repository *repository =
        &((const struct rrdp_sized_repository *)object)->repository;
    rrdp_add_notification(out, repository, &repository->snapshot, rrdp_listed_count(repository));
    return true;
}

void rrdp_sized_open(struct rrdp_sized_repository *self, const struct corpus *corpus, size_t source)
{
    *self = (struct rrdp_sized_repository){.notification.render = render_notification,
                                           .source = source};
    rrdp_repository_open(&self->repository, corpus, &corpus->repositories.items[source]);
}

/* Hashes are random to every compressor, so any will do. */
static void draw_hash(struct rrdp_document *document)
{
    struct rng rng = rng_for(document->size, "stand-in", document->header.kind,
                             document->header.position.serial);
    rng_fill(&rng, document->hash.bytes, DIGEST_BYTES);
    document->is_hashed = true;
}

static uint64_t measure_bare_notification(const struct rrdp_repository *repository)
{
    SCOPED(buf_free) struct buf xml = {0};
    rrdp_add_notification(&xml, repository, &repository->snapshot, 0);
    return xml.len;
}

static uint64_t measure_link(const struct rrdp_repository *repository,
                             const struct rrdp_document *delta)
{
    SCOPED(buf_free) struct buf url = {0};
    SCOPED(buf_free) struct buf xml = {0};
    rrdp_add_document_url(&url, repository, delta);
    rrdp_add_link(&xml, &delta->header, buf_text(&url), &delta->hash);
    return xml.len;
}

static uint64_t link_bytes_before(const struct rrdp_sized_repository *self, size_t delta)
{
    return delta > 0 ? self->deltas.items[delta - 1].links_end : 0;
}

bool rrdp_sized_update(struct rrdp_sized_repository *self, const struct rrdp_policy *policy,
                       const struct step *step, int64_t now_s, struct error *err)
{
    struct rrdp_repository *repository = &self->repository;
    const struct rrdp_position before = repository->snapshot.header.position;
    if (!rrdp_repository_update(repository, policy, step, now_s, err))
        return false;
    /* Only a new serial leaves the snapshot without a hash. */
    if (repository->step == NULL || repository->snapshot.is_hashed)
        return true;
    draw_hash(&repository->snapshot);
    self->bare_notification_bytes = measure_bare_notification(repository);
    if (strcmp(before.session, repository->snapshot.header.position.session) != 0)
        self->deltas.count = 0;
    while (self->deltas.count < repository->deltas.count) {
        struct rrdp_document *document = &repository->deltas.items[self->deltas.count];
        draw_hash(document);
        const struct rrdp_sized_delta delta = {.links_end =
                                                   link_bytes_before(self, self->deltas.count) +
                                                   measure_link(repository, document)};
        ARRAY_PUSH(&self->deltas, delta);
    }
    self->notification.file.size = (uint32_t)rrdp_sized_notification_bytes(self);
    return true;
}

void rrdp_sized_free(struct rrdp_sized_repository *self)
{
    rrdp_repository_free(&self->repository);
    ARRAY_FREE(&self->deltas);
}

uint64_t rrdp_sized_notification_bytes(const struct rrdp_sized_repository *self)
{
    return self->bare_notification_bytes + link_bytes_before(self, self->deltas.count) -
           link_bytes_before(self, self->repository.first_listed);
}

uint64_t rrdp_sized_bytes_read(const struct client_rules *rules, uint64_t size,
                               enum compressor compressor)
{
    if (!rrdp_is_oversized(rules, size))
        return size;
    /* zstd yields nothing of a block before the block's end. */
    const uint64_t unit = compressor == COMPRESSOR_ZSTD ? ZSTD_BLOCK_BYTES : 1;
    return MIN_OF((rules->most_file_bytes / unit + 1) * unit, size);
}

/* The server gives a body's length unless it compresses it on the way, as it does a large one. */
static bool stops_at_head(const struct client_rules *rules, enum compressor compressor,
                          uint64_t size, uint64_t sent_bytes)
{
    return rules->checks_length && (compressor == COMPRESSOR_NONE || size <= SMALL_BODY_BYTES) &&
           rrdp_is_oversized(rules, sent_bytes);
}

bool rrdp_sized_send_notification(const struct rrdp_sized_repository *self,
                                  const struct estimate *estimate, uint64_t *sent_bytes,
                                  struct error *err)
{
    const uint64_t size = rrdp_sized_notification_bytes(self);
    struct body body = estimate_body(estimate, self->source);
    body.group = 0;
    const struct body_part part = {.change = {.after = &self->notification.file},
                                   .plain_bytes = size,
                                   .type = RRDP_NOTIFICATION_TYPE};
    uint64_t whole_bytes = 0;
    if (!body_estimate_alone(&body, &part, &whole_bytes, err))
        return false;
    *sent_bytes = 0;
    if (!stops_at_head(estimate->rules, body.compressor, size, whole_bytes))
        *sent_bytes =
            whole_bytes * rrdp_sized_bytes_read(estimate->rules, size, body.compressor) / size;
    return true;
}

/* What the start of a document takes, when it is really made and compressed. */
static bool compress_start(const struct rrdp_document *document, const struct file_changes *changes,
                           const struct body *body, uint64_t plain_bytes, double *sent_bytes,
                           struct error *err)
{
    struct stream *stream = rrdp_stream(&document->header, changes);
    SCOPED(buf_free) struct buf plain = {0};
    struct span chunk = {0};
    bool ok = true;
    while (plain.len < plain_bytes) {
        ok = stream->next(stream, &chunk, err);
        if (!ok || chunk.len == 0)
            break;
        buf_add(&plain, span_of(chunk.data, MIN_OF(chunk.len, plain_bytes - plain.len)));
    }
    *sent_bytes = body_compressed_size(body, buf_span(&plain));
    stream_close(stream);
    return ok;
}

/* The same from samples. The element in which that start ends counts by its share. */
static bool sample_start(const struct rrdp_document *document, const struct file_changes *changes,
                         struct body *body, uint64_t plain_bytes, double *sent_bytes,
                         struct error *err)
{
    SCOPED(buf_free) struct buf envelope = {0};
    SCOPED(buf_free) struct buf scratch = {0};
    rrdp_add_start(&envelope, &document->header);
    rrdp_add_end(&envelope, document->header.kind);
    body->envelope = buf_span(&envelope);
    body->wrap = rrdp_add_change;
    *sent_bytes = (double)envelope.len;
    for (uint64_t i = 0, at = envelope.len; i < changes->count && at < plain_bytes; i++) {
        file_changes_prefetch(changes->items, changes->count, i);
        const struct body_part part =
            body_part_of(changes->items[i], rrdp_change_bytes(&changes->items[i], &scratch));
        const double before = body->sent_bytes;
        if (!body_add(body, &part, err))
            return false;
        *sent_bytes = before + (body->sent_bytes - before) *
                                   fmin((double)(plain_bytes - at) / (double)part.plain_bytes, 1);
        at += part.plain_bytes;
    }
    return true;
}

static bool measure_ratio(struct rrdp_repository *repository, const struct rrdp_document *document,
                          struct body *body, uint64_t plain_bytes, double *ratio, struct error *err)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    double sent_bytes = 0;
    rrdp_document_changes(repository, document, &changes);
    const bool ok = sampler_affords(body->sampler, plain_bytes)
                        ? compress_start(document, &changes, body, plain_bytes, &sent_bytes, err)
                        : sample_start(document, &changes, body, plain_bytes, &sent_bytes, err);
    if (ok)
        *ratio = fmin(sent_bytes / (double)plain_bytes, 1);
    return ok;
}

static struct rrdp_ratios *ratios_of(struct rrdp_sized_repository *self,
                                     const struct journals *journals,
                                     const struct rrdp_document *document)
{
    if (document->header.kind == RRDP_DELTA)
        return &self->deltas.items[document - self->repository.deltas.items].ratios;
    const struct journal_stamp now = journals_stamp(journals, self->source, 1);
    if (journal_has_drifted(self->snapshot_stamp, now, SNAPSHOT_DRIFT)) {
        self->snapshot_stamp = now;
        self->snapshot_ratios = (struct rrdp_ratios){0};
    }
    return &self->snapshot_ratios;
}

/* What the server sends of a document, up to so many of its plain bytes. */
static bool send_start(struct rrdp_sized_repository *self, const struct estimate *estimate,
                       const struct rrdp_document *document, uint64_t plain_bytes,
                       uint64_t *sent_bytes, struct error *err)
{
    SCOPED(body_free) struct body body = estimate_response(estimate, self->source, document->size);
    struct rrdp_ratios *known = ratios_of(self, estimate->estimator->setup.journals, document);
    if (body.compressor == COMPRESSOR_NONE) {
        *sent_bytes = plain_bytes;
        return true;
    }
    const bool is_typical = plain_bytes == document->size || plain_bytes > TYPICAL_START_BYTES;
    double ratio_of_start = 0;
    double *ratio = is_typical ? &known->of[body.compressor] : &ratio_of_start;
    const uint64_t measured_bytes = is_typical ? document->size : plain_bytes;
    if (*ratio == 0 &&
        !measure_ratio(&self->repository, document, &body, measured_bytes, ratio, err))
        return false;
    *sent_bytes = (uint64_t)llround((double)plain_bytes * *ratio);
    return true;
}

bool rrdp_sized_send_document(struct rrdp_sized_repository *self, const struct estimate *estimate,
                              const struct rrdp_document *document, uint64_t *sent_bytes,
                              struct error *err)
{
    const struct client_rules *rules = estimate->rules;
    const uint64_t size = document->size;
    const enum compressor compressor = estimate_response(estimate, self->source, size).compressor;
    /* The whole is worked out only if its length could stop the client. */
    if (stops_at_head(rules, compressor, size, size)) {
        uint64_t whole_bytes = 0;
        if (!send_start(self, estimate, document, size, &whole_bytes, err))
            return false;
        *sent_bytes = 0;
        if (stops_at_head(rules, compressor, size, whole_bytes))
            return true;
    }
    return send_start(self, estimate, document, rrdp_sized_bytes_read(rules, size, compressor),
                      sent_bytes, err);
}
