#include "protocols/rrdp/sized_dictionary.h"

#include <math.h>

#include "base/zstd.h"
#include "protocols/estimate/revision.h"

struct past_notification {
    struct object object;
    const struct rrdp_repository *repository;
    size_t later_deltas;
};

/* It is taken to have listed as many deltas as the latest does. */
static bool render_past(const struct object *object, struct buf *out, struct error *err)
{
    (void)err;
    const struct past_notification *past = (const struct past_notification *)object;
    struct rrdp_repository then = *past->repository;
    then.deltas.count -= past->later_deltas;
    then.snapshot.header.position.serial -= past->later_deltas;
    if (past->later_deltas > 0)
        then.snapshot.hash = digest_of(digest_span(&then.snapshot.hash));
    rrdp_add_notification(out, &then, &then.snapshot,
                          MIN_OF(rrdp_listed_count(past->repository), then.deltas.count));
    return true;
}

bool rrdp_sized_notification_against(const struct rrdp_sized_repository *self,
                                     const struct estimate *estimate, uint64_t held_serial,
                                     uint64_t *sent_bytes, struct error *err)
{
    const struct rrdp_repository *repository = &self->repository;
    const struct past_notification past = {.object.render = render_past,
                                           .repository = repository,
                                           .later_deltas =
                                               repository->snapshot.header.position.serial -
                                               MAX_OF(held_serial, (uint64_t)RRDP_FIRST_SERIAL)};
    const uint64_t fresh_hashes =
        MIN_OF(past.later_deltas, rrdp_listed_count(repository)) + (past.later_deltas > 0);
    const struct revision revision = {.change = {&past.object.file, &self->notification.file},
                                      .type = RRDP_NOTIFICATION_TYPE,
                                      .fresh_bytes = fresh_hashes * 2 * DIGEST_BYTES};
    double bytes = 0;
    if (!revision_estimate(&(struct body){.sampler = &estimate->estimator->sampler}, &revision,
                           &bytes, err))
        return false;
    *sent_bytes = MIN_OF((uint64_t)llround(bytes), rrdp_sized_notification_bytes(self));
    return true;
}

static bool render_delta(struct buf *out, const struct rrdp_document *delta, struct error *err)
{
    struct stream *stream = rrdp_stream(&delta->header, &delta->changes);
    const bool ok = stream_drain(stream, sink_into(out), err);
    stream_close(stream);
    return ok;
}

static bool compress_delta(const struct rrdp_document *delta, const struct rrdp_document *held,
                           double *sent_bytes, struct error *err)
{
    SCOPED(buf_free) struct buf dictionary = {0};
    SCOPED(buf_free) struct buf plain = {0};
    if (!render_delta(&dictionary, held, err) || !render_delta(&plain, delta, err))
        return false;
    *sent_bytes = size_against(buf_span(&dictionary), buf_span(&plain));
    return true;
}

static void add_envelope(struct buf *out, const struct rrdp_document *delta)
{
    rrdp_add_start(out, &delta->header);
    rrdp_add_end(out, RRDP_DELTA);
}

static struct body_part part_of(const struct file_change *change, struct buf *scratch)
{
    return body_part_of(*change, rrdp_change_bytes(change, scratch));
}

/* The held delta stands before this one's short parts, and a long one revises its kin there. */
static bool sample_delta(struct body *body, const struct rrdp_document *delta,
                         const struct rrdp_document *held, double *sent_bytes, struct error *err)
{
    SCOPED(buf_free) struct buf held_envelope = {0};
    SCOPED(buf_free) struct buf envelope = {0};
    SCOPED(buf_free) struct buf scratch = {0};
    SCOPED(map_free) struct map by_kin = {0};
    SCOPED_MEMORY uint64_t *kin = xcalloc(held->changes.count, sizeof *kin);
    add_envelope(&held_envelope, held);
    add_envelope(&envelope, delta);
    body->envelope = buf_span(&envelope);
    body->wrap = rrdp_add_change;
    for (size_t i = 0; i < held->changes.count; i++) {
        const struct body_part part = part_of(&held->changes.items[i], &scratch);
        kin[i] = part.kin;
        if (part.kin != 0)
            map_put(&by_kin, span_of(&kin[i], sizeof *kin), part.change.after);
        body_pass(body, &part);
    }
    *sent_bytes = size_against(buf_span(&held_envelope), buf_span(&envelope));
    for (size_t i = 0; i < delta->changes.count; i++) {
        const struct body_part part = part_of(&delta->changes.items[i], &scratch);
        const struct file *earlier = map_get(&by_kin, span_of(&part.kin, sizeof part.kin));
        if (earlier == NULL) {
            if (!body_add(body, &part, err))
                return false;
            continue;
        }
        struct revision revision;
        double bytes = 0;
        if (!revision_of((struct file_change){earlier, part.change.after}, &revision, err) ||
            !revision_estimate(body, &revision, &bytes, err))
            return false;
        *sent_bytes += bytes - DCZ_HEADER_BYTES;
        body_pass(body, &part);
    }
    *sent_bytes += body->sent_bytes;
    return true;
}

bool rrdp_sized_delta_against(struct rrdp_sized_repository *self, const struct estimate *estimate,
                              const struct rrdp_document *delta, const struct rrdp_document *held,
                              uint64_t *sent_bytes, struct error *err)
{
    struct rrdp_sized_delta *known = &self->deltas.items[delta - self->repository.deltas.items];
    if (known->dictionary_serial != held->header.position.serial) {
        SCOPED(body_free) struct body body = estimate_body(estimate, self->source);
        double bytes = 0;
        const bool ok = sampler_affords(body.sampler, delta->size + held->size)
                            ? compress_delta(delta, held, &bytes, err)
                            : sample_delta(&body, delta, held, &bytes, err);
        if (!ok)
            return false;
        known->dictionary_serial = held->header.position.serial;
        known->dcz_bytes = MIN_OF((uint64_t)llround(bytes), delta->size);
    }
    *sent_bytes = known->dcz_bytes;
    return true;
}
