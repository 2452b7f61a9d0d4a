/* RRDP on sizes alone: the real repositories and the real choice of update, without the files. */
#include <math.h>

#include "base/rng.h"
#include "protocols/estimate/estimator.h"
#include "protocols/http/body_cache.h"
#include "protocols/rrdp/plan.h"
#include "protocols/rrdp/repository.h"

enum { NOTIFICATION_TYPE = OBJECT_TYPE_COUNT, ZSTD_BLOCK_BYTES = 128 << 10 };
/* A snapshot's ratio is found anew once this share of it has changed. */
#define SNAPSHOT_DRIFT 0.01

/* What compression makes of a byte of one document; 0 until that is found. */
struct ratios {
    double of[COMPRESSOR_COUNT];
};

struct estimated_repository {
    struct object notification; /* for the sampler to read */
    struct rrdp_repository repository;
    struct ratios snapshot_ratios;
    struct journal_stamp snapshot_stamp;
    ARRAY(struct ratios) delta_ratios; /* as the repository's deltas */
    ARRAY(uint64_t) link_ends;         /* the bytes of a notification's links, up to each delta's */
};

struct rrdp_estimator {
    struct estimator estimator;
    uint64_t restarts;
    struct estimated_repository *hosts;
    struct buf scratch;
};

static bool render_notification(const struct object *object, struct buf *out, struct error *err)
{
    const struct rrdp_repository *repository =
        &((const struct estimated_repository *)object)->repository;
    rrdp_add_notification(out, repository, &repository->snapshot, rrdp_listed_count(repository));
    (void)err;
    return true;
}

/* Hashes are random to every compressor, so any will do. */
static void draw_hash(struct rrdp_document *document)
{
    struct rng rng = rng_for(document->size, "stand-in", document->header.kind,
                             document->header.position.serial);
    rng_fill(&rng, document->hash.bytes, DIGEST_BYTES);
    document->is_hashed = true;
}

static uint64_t notification_bytes(const struct estimated_repository *host, size_t delta_count,
                                   struct buf *scratch)
{
    buf_clear(scratch);
    rrdp_add_notification(scratch, &host->repository, &host->repository.snapshot, delta_count);
    return scratch->len;
}

static uint64_t link_bytes_before(const struct estimated_repository *host, size_t delta)
{
    return delta > 0 ? host->link_ends.items[delta - 1] : 0;
}

static void note_serial(struct estimated_repository *host, struct buf *scratch)
{
    struct rrdp_repository *repository = &host->repository;
    draw_hash(&repository->snapshot);
    if (repository->deltas.count == 0) {
        host->delta_ratios.count = host->link_ends.count = 0;
        return;
    }
    draw_hash(&repository->deltas.items[repository->deltas.count - 1]);
    const uint64_t link_end = link_bytes_before(host, host->link_ends.count) +
                              notification_bytes(host, 1, scratch) -
                              notification_bytes(host, 0, scratch);
    ARRAY_PUSH(&host->delta_ratios, (struct ratios){0});
    ARRAY_PUSH(&host->link_ends, link_end);
}

static bool publish(struct estimator *estimator, int64_t now_s, struct error *err)
{
    struct rrdp_estimator *self = (struct rrdp_estimator *)estimator;
    const struct corpus *corpus = estimator->setup.corpus;
    const struct rrdp_policy policy = {
        .corpus = corpus, .retentions = estimator->setup.retentions, .restarts = self->restarts};
    (void)err;
    if (self->hosts == NULL) {
        self->hosts = xcalloc(corpus->hosts.count, sizeof *self->hosts);
        for (size_t i = 0; i < corpus->hosts.count; i++) {
            self->hosts[i].notification.render = render_notification;
            rrdp_repository_open(&self->hosts[i].repository, corpus, &corpus->hosts.items[i]);
        }
    }
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        struct estimated_repository *host = &self->hosts[i];
        rrdp_repository_update(&host->repository, &policy, estimator->setup.journals->step, now_s);
        if (!host->repository.snapshot.is_hashed)
            note_serial(host, &self->scratch);
    }
    return true;
}

struct estimated_download {
    struct request request;
    struct rrdp_document *document; /* NULL for the notification */
    uint64_t size;
    bool has_large_object;
};

struct estimated_rrdp_client {
    struct estimated_client client;
    const struct estimate *estimate;
    size_t source;
    struct estimated_repository *host;
    struct rrdp_position held;
    bool takes_snapshot;
    ARRAY(struct estimated_download)
    fetches; /* with room for all from the start, so that none moves */
    size_t next_fetch;
    struct buf url;
};

/* What the start of a document takes, when it is really made and compressed. */
static bool compress_start(const struct rrdp_document *document, const struct file_changes *changes,
                           enum compressor compressor, uint64_t plain_bytes, double *sent_bytes,
                           struct error *err)
{
    struct stream *stream = rrdp_stream(&document->header, changes);
    struct buf plain = {0};
    bool ok = true;
    for (struct span chunk = SPAN("start"); ok && chunk.len > 0 && plain.len < plain_bytes;) {
        ok = stream->next(stream, &chunk, err);
        buf_add(&plain, span_of(chunk.data, ok ? MIN_OF(chunk.len, plain_bytes - plain.len) : 0));
    }
    *sent_bytes = compressed_size(compressor, buf_span(&plain));
    stream_close(stream);
    buf_free(&plain);
    return ok;
}

/* The same from samples. The element in which that start ends counts by its share. */
static bool sample_start(const struct rrdp_document *document, const struct file_changes *changes,
                         struct body *body, uint64_t plain_bytes, double *sent_bytes,
                         struct error *err)
{
    struct buf envelope = {0};
    struct buf scratch = {0};
    rrdp_add_start(&envelope, &document->header);
    rrdp_add_end(&envelope, document->header.kind);
    body->envelope = buf_span(&envelope);
    body->wrap = rrdp_add_change;
    *sent_bytes = (double)envelope.len;
    bool ok = true;
    for (uint64_t i = 0, at = envelope.len; ok && i < changes->count && at < plain_bytes; i++) {
        file_changes_prefetch(changes->items, changes->count, i);
        const struct body_part part =
            body_part_of(changes->items[i], rrdp_change_bytes(&changes->items[i], &scratch));
        const double before = body->sent_bytes;
        ok = body_add(body, &part, err);
        *sent_bytes = before + (body->sent_bytes - before) *
                                   fmin((double)(plain_bytes - at) / (double)part.plain_bytes, 1);
        at += part.plain_bytes;
    }
    buf_free(&scratch);
    buf_free(&envelope);
    return ok;
}

static struct ratios *ratios_of(struct estimated_rrdp_client *self,
                                const struct rrdp_document *document)
{
    struct estimated_repository *host = self->host;
    if (document->header.kind == RRDP_DELTA)
        return &host->delta_ratios.items[document - host->repository.deltas.items];
    const struct journal_stamp now =
        journals_stamp(self->estimate->estimator->setup.journals, self->source, 1);
    if (journal_has_drifted(host->snapshot_stamp, now, SNAPSHOT_DRIFT)) {
        host->snapshot_stamp = now;
        host->snapshot_ratios = (struct ratios){0};
    }
    return &host->snapshot_ratios;
}

/*
 * How much of a file the server has sent when the client has all, or learns that it is too large.
 */
static uint64_t bytes_read(const struct client_rules *rules, uint64_t size,
                           enum compressor compressor)
{
    if (!rrdp_is_oversized(rules, size))
        return size;
    /* zstd yields nothing of a block before the block's end. */
    const uint64_t unit = compressor == COMPRESSOR_ZSTD ? ZSTD_BLOCK_BYTES : 1;
    return MIN_OF((rules->most_file_bytes / unit + 1) * unit, size);
}

/* What the server sends of a document, up to so many of its plain bytes. */
static bool estimate_start(struct estimated_rrdp_client *self, const struct rrdp_document *document,
                           uint64_t read, uint64_t *sent_bytes, struct error *err)
{
    struct body body = estimate_response(self->estimate, self->source, document->size);
    double *known = &ratios_of(self, document)->of[body.compressor];
    /* Most of a long file has nearly the ratio of the whole. */
    const bool is_typical = read == document->size || read > 32U << 20;
    double ratio = body.compressor == COMPRESSOR_NONE ? 1 : is_typical ? *known : 0;
    bool ok = true;
    if (ratio == 0) {
        const uint64_t plain_bytes = is_typical ? document->size : read;
        struct file_changes changes = {0};
        rrdp_document_changes(&self->host->repository, document, &changes);
        ok = sampler_affords(body.sampler, plain_bytes)
                 ? compress_start(document, &changes, body.compressor, plain_bytes, &ratio, err)
                 : sample_start(document, &changes, &body, plain_bytes, &ratio, err);
        ratio = fmin(ratio / (double)plain_bytes, 1);
        *known = is_typical && ok ? ratio : *known;
        ARRAY_FREE(&changes);
    }
    *sent_bytes = (uint64_t)llround((double)read * ratio);
    return ok;
}

/* The server gives the length of a body unless it compresses it on the way, as it does a large one.
 */
static bool stops_at_head(const struct client_rules *rules, enum compressor compressor,
                          uint64_t size, uint64_t sent_bytes)
{
    return rules->checks_length && (compressor == COMPRESSOR_NONE || size <= SMALL_BODY_BYTES) &&
           rrdp_is_oversized(rules, sent_bytes);
}

static bool estimate_document(struct estimated_rrdp_client *self,
                              const struct rrdp_document *document, uint64_t *sent_bytes,
                              struct error *err)
{
    const struct client_rules *rules = self->estimate->rules;
    const enum compressor compressor =
        estimate_response(self->estimate, self->source, document->size).compressor;
    uint64_t whole_bytes = 0;
    *sent_bytes = 0;
    if (stops_at_head(rules, compressor, document->size, document->size) &&
        !estimate_start(self, document, document->size, &whole_bytes, err))
        return false;
    return stops_at_head(rules, compressor, document->size, whole_bytes) ||
           estimate_start(self, document, bytes_read(rules, document->size, compressor), sent_bytes,
                          err);
}

static void count_obsolete(const struct estimated_rrdp_client *self,
                           const struct rrdp_document *document)
{
    for (size_t i = 0; i < document->changes.count; i++) {
        const struct file *file = document->changes.items[i].after;
        if (file != NULL && journals_have_replaced(self->estimate->estimator->setup.journals, file))
            self->estimate->result->detours.obsolete_bytes += file->size;
    }
}

static void find_large_object(const struct estimated_rrdp_client *self,
                              struct estimated_download *fetch)
{
    const struct client_rules *rules = self->estimate->rules;
    const struct file *largest =
        self->estimate->estimator->setup.journals->items[self->source].inventory.largest;
    struct file_changes changes = {0};
    if (largest != NULL && rrdp_refuses_object(rules, largest->size))
        rrdp_document_changes(&self->host->repository, fetch->document, &changes);
    for (size_t i = 0; i < changes.count; i++)
        fetch->has_large_object |= changes.items[i].after != NULL &&
                                   rrdp_refuses_object(rules, changes.items[i].after->size);
    ARRAY_FREE(&changes);
}

static bool respond_with_notification(struct estimated_rrdp_client *self,
                                      struct estimated_response *response, struct error *err)
{
    const struct estimated_repository *host = self->host;
    const struct rrdp_repository *repository = &host->repository;
    const struct rrdp_position *latest = &repository->snapshot.header.position;
    response->status = estimate_status(
        self->estimate, self->fetches.items[0].request.conditions != NULL &&
                            self->held.serial == latest->serial && self->held.session[0] != '\0');
    if (response->status == 304)
        return true;
    struct buf *scratch = &((struct rrdp_estimator *)self->estimate->estimator)->scratch;
    const uint64_t size = notification_bytes(host, 0, scratch) +
                          link_bytes_before(host, repository->deltas.count) -
                          link_bytes_before(host, repository->first_listed);
    struct body body = estimate_body(self->estimate, self->source);
    body.group = 0;
    const struct body_part part = {.change = {.after = &host->notification.file},
                                   .plain_bytes = size,
                                   .type = NOTIFICATION_TYPE};
    if (!body_estimate_alone(&body, &part, &response->sent_bytes, err))
        return false;
    response->resource.size = size;
    response->sent_bytes =
        stops_at_head(self->estimate->rules, body.compressor, size, response->sent_bytes)
            ? 0
            : response->sent_bytes * bytes_read(self->estimate->rules, size, body.compressor) /
                  size;
    return true;
}

static bool respond(struct estimated_client *client, struct request *request,
                    struct estimated_response *response, struct error *err)
{
    struct estimated_rrdp_client *self = (struct estimated_rrdp_client *)client;
    struct estimated_download *fetch = (struct estimated_download *)request;
    const struct rrdp_document *document =
        fetch->document != NULL ? fetch->document : &self->host->repository.snapshot;
    buf_clear(&self->url);
    rrdp_add_document_url(&self->url, &self->host->repository, fetch->document);
    *response = (struct estimated_response){.status = 200,
                                            .url = buf_text(&self->url),
                                            .resource = {.id = document->hash,
                                                         .media_type = RRDP_MEDIA_TYPE,
                                                         .is_immutable = fetch->document != NULL,
                                                         .modified_s = document->published_s}};
    bool ok = true;
    if (fetch->document == NULL) {
        ok = respond_with_notification(self, response, err);
    } else {
        response->resource.size = document->size;
        memcpy(request->object_bytes, document->object_bytes, sizeof request->object_bytes);
        if (!self->takes_snapshot)
            count_obsolete(self, document);
        find_large_object(self, fetch);
        ok = estimate_document(self, document, &response->sent_bytes, err);
    }
    fetch->size = response->resource.size;
    return ok;
}

static void queue(struct estimated_rrdp_client *self, struct rrdp_document *document)
{
    const struct request request = {.url = self->client.sync.setup.url,
                                    .prerequisite = self->client.sync.prerequisite};
    self->fetches.items[self->fetches.count++] =
        (struct estimated_download){.request = request, .document = document};
}

/* Deltas that are still to be sent are dropped. */
static void turn_to_snapshot(struct estimated_rrdp_client *self, enum cause cause)
{
    struct rrdp_repository *repository = &self->host->repository;
    self->takes_snapshot = true;
    self->client.sync.snapshot_cause =
        cause == CAUSE_DELTAS_UNLISTED ? repository->why_unlisted : cause;
    self->next_fetch = self->fetches.count;
    queue(self, &repository->snapshot);
}

static void follow_notification(struct estimated_rrdp_client *self)
{
    struct rrdp_repository *repository = &self->host->repository;
    struct rrdp_notification notification = {.position = repository->snapshot.header.position};
    ARRAY_RESERVE(&notification.deltas, rrdp_listed_count(repository));
    for (size_t i = repository->first_listed; i < repository->deltas.count; i++)
        notification.deltas.items[notification.deltas.count++].serial = i + 2;
    enum cause cause = CAUSE_NONE;
    const enum rrdp_update update =
        rrdp_choose_update(&self->held, self->estimate->rules, &notification, &cause);
    for (size_t i = 0; update == RRDP_BY_DELTAS && i < notification.deltas.count; i++)
        queue(self, &repository->deltas.items[notification.deltas.items[i].serial - 2]);
    if (update == RRDP_BY_SNAPSHOT)
        turn_to_snapshot(self, cause);
    ARRAY_FREE(&notification.deltas);
}

static void take_end(struct http_sync *sync, struct request *request, const char *failure)
{
    struct estimated_rrdp_client *self = (struct estimated_rrdp_client *)sync;
    const struct estimated_download *fetch = (const struct estimated_download *)request;
    const bool is_oversized = rrdp_is_oversized(self->estimate->rules, fetch->size);
    struct error err;
    bool ok = failure == NULL || fail(&err, "%s", failure);
    if (ok && fetch->document != NULL && fetch->document->header.kind == RRDP_DELTA) {
        if ((is_oversized || fetch->has_large_object) && !self->takes_snapshot)
            turn_to_snapshot(self, is_oversized ? CAUSE_LARGE_DELTA : CAUSE_LARGE_OBJECT_IN_DELTA);
    } else if (ok && is_oversized) {
        self->estimate->result->detours.oversized_bytes = fetch->size;
        ok = fail(&err, "%s: " RRDP_OVERSIZED_FORMAT, buf_text(&self->url),
                  self->estimate->rules->most_file_bytes);
    } else if (ok && fetch->has_large_object) {
        sync->refused_object = true;
        ok = fail(&err, "%s: " RRDP_LARGE_OBJECT_FORMAT, buf_text(&self->url),
                  self->estimate->rules->most_object_bytes);
    } else if (ok && fetch->document == NULL) {
        follow_notification(self);
    }
    if (!ok)
        http_sync_fail(sync, &err);
}

static struct request *next_request(struct http_sync *sync)
{
    struct estimated_rrdp_client *self = (struct estimated_rrdp_client *)sync;
    return self->next_fetch < self->fetches.count ? &self->fetches.items[self->next_fetch++].request
                                                  : NULL;
}

static void client_free(struct http_sync *sync)
{
    struct estimated_rrdp_client *self = (struct estimated_rrdp_client *)sync;
    ARRAY_FREE(&self->fetches);
    buf_free(&self->url);
    free(self);
}

static struct rrdp_position position_of(const struct rrdp_repository *repository,
                                        const struct cache_position *from)
{
    if (from->is_empty || from->synced_s < repository->session_start_s)
        return (struct rrdp_position){.session = "", .serial = !from->is_empty};
    struct rrdp_position held = repository->snapshot.header.position;
    while (held.serial > 1 && repository->deltas.items[held.serial - 2].step->depth > from->depth)
        held.serial--;
    return held;
}

static void count_needed(const struct estimate *estimate, size_t source,
                         const struct cache_position *from)
{
    struct inventory *needed = &estimate->result->contents.needed;
    if (from->is_empty) {
        inventory_merge(needed, &estimate->estimator->setup.journals->items[source].inventory);
        return;
    }
    struct file_changes changes = {0};
    estimator_changes(estimate->estimator, source, from, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        if (changes.items[i].after != NULL)
            inventory_add(needed, changes.items[i].after);
    }
    ARRAY_FREE(&changes);
}

static struct estimated_client *client_new(const struct estimate *estimate, size_t source,
                                           const struct cache_position *from)
{
    static const struct http_sync_ops ops = {
        .next_request = next_request, .take_end = take_end, .free = client_free};
    static const struct http_conditions any_conditions;
    struct estimated_repository *host =
        &((struct rrdp_estimator *)estimate->estimator)->hosts[source];
    count_needed(estimate, source, from);
    struct estimated_rrdp_client client = {
        .client = {.sync = {.ops = &ops, .setup = {.url = buf_text(&host->repository.folder_url)}},
                   .respond = respond},
        .estimate = estimate,
        .source = source,
        .host = host,
        .held = position_of(&host->repository, from)};
    const size_t most_deltas = MIN_OF(host->repository.deltas.count + 1 - client.held.serial,
                                      rrdp_listed_count(&host->repository));
    ARRAY_RESERVE(&client.fetches, most_deltas + 2);
    struct estimated_rrdp_client *self = xmalloc(sizeof *self);
    *self = client;
    queue(self, NULL);
    self->fetches.items[0].request.conditions =
        from->is_empty || estimate->rules->own_snapshot_cause != CAUSE_NONE ? NULL
                                                                            : &any_conditions;
    return &self->client;
}

static struct server_storage storage(const struct estimator *estimator)
{
    const struct rrdp_estimator *self = (const struct rrdp_estimator *)estimator;
    struct server_storage all = {0};
    for (size_t i = 0; i < estimator->setup.corpus->hosts.count; i++) {
        const struct rrdp_repository *repository = &self->hosts[i].repository;
        all.bytes += repository->snapshot.size + repository->listed_bytes;
        all.largest_rrdp_file_bytes =
            MAX_OF(all.largest_rrdp_file_bytes, repository->snapshot.size);
    }
    all.largest_snapshot_bytes = all.largest_rrdp_file_bytes;
    return all;
}

static void restart(struct estimator *estimator)
{
    ((struct rrdp_estimator *)estimator)->restarts++;
}

static void release(struct estimator *estimator)
{
    struct rrdp_estimator *self = (struct rrdp_estimator *)estimator;
    for (size_t i = 0; self->hosts != NULL && i < estimator->setup.corpus->hosts.count; i++) {
        rrdp_repository_free(&self->hosts[i].repository);
        ARRAY_FREE(&self->hosts[i].delta_ratios);
        ARRAY_FREE(&self->hosts[i].link_ends);
    }
    free(self->hosts);
    buf_free(&self->scratch);
}

const struct estimator_ops rrdp_estimator = {.size = sizeof(struct rrdp_estimator),
                                             .publish = publish,
                                             .client_new = client_new,
                                             .storage = storage,
                                             .restart = restart,
                                             .free = release};
