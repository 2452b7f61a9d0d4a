/* RRDP on sizes alone: the real repositories and the real walk, without the files. */
#include "protocols/rrdp/sized_dictionary.h"
#include "protocols/rrdp/walk.h"

struct rrdp_estimator {
    struct estimator estimator;
    struct rrdp_sized_repository *repositories;
    struct rrdp_patcher patcher;
};

struct rrdp_estimated_client {
    struct estimated_client client;
    struct rrdp_walk walk;
    const struct estimate *estimate;
    struct rrdp_sized_repository *sized;
    const struct rrdp_document *held_delta; /* that the client keeps as a dictionary; or NULL */
    struct arena arena;
    struct buf url;
};

struct rrdp_estimated_fetch {
    struct rrdp_fetch fetch;
    uint64_t size;
    struct rrdp_outcome outcome;
};

/* `document` is NULL for the notification. */
static const char *url_of(struct rrdp_estimated_client *self, const struct rrdp_document *document)
{
    buf_clear(&self->url);
    rrdp_add_document_url(&self->url, &self->sized->repository, document);
    return arena_text(&self->arena, buf_span(&self->url));
}

static struct request *next_request(struct http_sync *sync)
{
    struct rrdp_estimated_client *self = (struct rrdp_estimated_client *)sync;
    struct rrdp_fetch fetch;
    if (!rrdp_walk_next(&self->walk, &fetch))
        return NULL;
    if (fetch.link.document != NULL)
        fetch.request.url = url_of(self, fetch.link.document);
    struct rrdp_estimated_fetch *estimated = arena_alloc(&self->arena, 1, sizeof *estimated);
    estimated->fetch = fetch;
    return &estimated->fetch.request;
}

static struct rrdp_link link_to(const struct rrdp_document *document)
{
    return (struct rrdp_link){.serial = document->header.position.serial, .document = document};
}

/* Offers the held notification, if any. True if the server still has it. */
static bool offer_notification(const struct rrdp_estimated_client *self, struct request *request,
                               uint64_t *held_serial)
{
    const struct rrdp_position *latest = &self->sized->repository.snapshot.header.position;
    const struct rrdp_position *held = &self->walk.held;
    if (held->serial == 0 || self->estimate->trace->options.compression != COMPRESSION_DICTIONARY)
        return false;
    /* Only a cache looks at its hash, to tell one version from another. */
    request->dictionary = (struct dictionary){
        .exists = true, .hash = digest_of(span_of(&held->serial, sizeof held->serial))};
    *held_serial = strcmp(held->session, latest->session) == 0 ? held->serial : 0;
    return *held_serial <= RRDP_FIRST_SERIAL ||
           latest->serial - held->serial < RECALLED_NOTIFICATIONS;
}

static bool send_notification(struct rrdp_estimated_client *self, struct request *request,
                              struct estimated_response *response, struct error *err)
{
    const struct rrdp_repository *repository = &self->sized->repository;
    const struct rrdp_position *latest = &repository->snapshot.header.position;
    const struct rrdp_position *held = &self->walk.held;
    const bool is_held =
        held->serial == latest->serial && strcmp(held->session, latest->session) == 0;
    response->status = estimate_status(self->estimate, is_held && request->conditions != NULL);
    response->resource.dictionary_match = request->url + repository->path_start;
    uint64_t held_serial = 0;
    const bool is_recalled = offer_notification(self, request, &held_serial);
    if (response->status == 304)
        return true;
    struct rrdp_notification *notification = &self->walk.notification;
    notification->position = *latest;
    notification->snapshot = link_to(&repository->snapshot);
    ARRAY_RESERVE(&notification->deltas, rrdp_listed_count(repository));
    for (size_t i = repository->first_listed; i < repository->deltas.count; i++)
        ARRAY_PUSH(&notification->deltas, link_to(&repository->deltas.items[i]));
    response->resource.size = rrdp_sized_notification_bytes(self->sized);
    response->is_against_dictionary =
        is_recalled && estimate_uses_dictionary(self->estimate, response->resource.size);
    if (response->is_against_dictionary)
        return rrdp_sized_notification_against(self->sized, self->estimate, held_serial,
                                               &response->sent_bytes, err);
    return rrdp_sized_send_notification(self->sized, self->estimate, &response->sent_bytes, err);
}

static void count_obsolete(const struct estimate *estimate, const struct rrdp_document *delta)
{
    for (size_t i = 0; i < delta->changes.count; i++) {
        const struct file *file = rrdp_unpatched(&delta->changes.items[i]).after;
        if (file != NULL && journals_have_replaced(estimate->estimator->setup.journals, file))
            estimate->result->detours.obsolete_bytes += file->size;
    }
}

static bool has_large_object(const struct rrdp_estimated_client *self,
                             const struct rrdp_document *document)
{
    const struct client_rules *rules = self->estimate->rules;
    const struct file *largest =
        self->estimate->estimator->setup.journals->items[self->sized->source].inventory.largest;
    if (largest == NULL || !rrdp_refuses_object(rules, largest->size))
        return false;
    SCOPED_MEMORY struct file_changes changes = {0};
    rrdp_document_changes(&self->sized->repository, document, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        const struct file *file = rrdp_unpatched(&changes.items[i]).after;
        if (file != NULL && rrdp_refuses_object(rules, file->size))
            return true;
    }
    return false;
}

static bool send_document(struct rrdp_estimated_client *self,
                          struct rrdp_estimated_fetch *estimated,
                          struct estimated_response *response, struct error *err)
{
    struct rrdp_fetch *fetch = &estimated->fetch;
    const struct rrdp_document *document = fetch->link.document;
    response->status = 200;
    response->resource.size = document->size;
    memcpy(fetch->request.object_bytes, document->object_bytes, sizeof document->object_bytes);
    if (fetch->kind == RRDP_DELTA && !rrdp_walk_has_dropped(&self->walk, fetch))
        count_obsolete(self->estimate, document);
    estimated->outcome.has_large_object = has_large_object(self, document);
    if (fetch->kind == RRDP_DELTA)
        response->resource.dictionary_match = RRDP_DELTA_MATCH;
    if (fetch->kind == RRDP_DELTA && self->held_delta != NULL) {
        fetch->request.dictionary =
            (struct dictionary){.exists = true, .hash = self->held_delta->hash};
        response->is_against_dictionary = estimate_uses_dictionary(self->estimate, document->size);
    }
    if (!response->is_against_dictionary)
        return rrdp_sized_send_document(self->sized, self->estimate, document,
                                        &response->sent_bytes, err);
    if (!rrdp_sized_delta_against(self->sized, self->estimate, document, self->held_delta,
                                  &response->sent_bytes, err))
        return false;
    response->sent_bytes =
        response->sent_bytes *
        rrdp_sized_bytes_read(self->estimate->rules, document->size, COMPRESSOR_ZSTD) /
        document->size;
    return true;
}

static bool respond(struct estimated_client *client, struct request *request,
                    struct estimated_response *response, struct error *err)
{
    struct rrdp_estimated_client *self = (struct rrdp_estimated_client *)client;
    struct rrdp_estimated_fetch *estimated = (struct rrdp_estimated_fetch *)request;
    const bool is_notification = estimated->fetch.kind == RRDP_NOTIFICATION;
    /* A notification changes when its snapshot does. */
    const struct rrdp_document *version =
        is_notification ? &self->sized->repository.snapshot : estimated->fetch.link.document;
    response->url = request->url;
    response->resource = (struct resource){.id = version->hash,
                                           .media_type = RRDP_MEDIA_TYPE,
                                           .is_immutable = !is_notification,
                                           .modified_s = version->published_s};
    const bool ok = is_notification ? send_notification(self, request, response, err)
                                    : send_document(self, estimated, response, err);
    estimated->size = response->resource.size;
    estimated->outcome.is_unmodified = response->status == 304;
    estimated->outcome.is_oversized = rrdp_is_oversized(self->estimate->rules, estimated->size);
    return ok;
}

/* Whether the client ends with the latest delta, and keeps it as a dictionary. */
static bool keeps_delta(const struct rrdp_estimated_client *self)
{
    const struct rrdp_repository *repository = &self->sized->repository;
    if (self->walk.update != RRDP_BY_DELTAS)
        return self->walk.update != RRDP_BY_SNAPSHOT && self->held_delta != NULL;
    return self->estimate->trace->options.compression == COMPRESSION_DICTIONARY &&
           repository->deltas.items[repository->deltas.count - 1].size <= DICTIONARY_MAX_BYTES;
}

static void take_end(struct http_sync *sync, struct request *request, const char *failure)
{
    struct rrdp_estimated_client *self = (struct rrdp_estimated_client *)sync;
    struct rrdp_estimated_fetch *estimated = (struct rrdp_estimated_fetch *)request;
    estimated->outcome.failure = failure;
    rrdp_walk_end(&self->walk, &estimated->fetch, &estimated->outcome);
    self->estimate->result->holds_delta = keeps_delta(self);
    /* These two are what only the server knows. */
    if (sync->snapshot_cause == CAUSE_DELTAS_UNLISTED)
        sync->snapshot_cause = self->sized->repository.why_unlisted;
    if (sync->oversized_url == request->url)
        self->estimate->result->detours.oversized_bytes = estimated->size;
}

static void client_free(struct http_sync *sync)
{
    struct rrdp_estimated_client *self = (struct rrdp_estimated_client *)sync;
    rrdp_walk_free(&self->walk);
    arena_free(&self->arena);
    buf_free(&self->url);
    free(self);
}

static struct rrdp_position position_of(const struct rrdp_repository *repository,
                                        const struct cache_position *from)
{
    if (from->is_empty)
        return (struct rrdp_position){0};
    if (from->synced_s < repository->session_start_s)
        return (struct rrdp_position){.session = "an earlier one", .serial = RRDP_FIRST_SERIAL};
    for (size_t i = repository->deltas.count; i > 0; i--) {
        const struct rrdp_document *delta = &repository->deltas.items[i - 1];
        if (delta->step->depth <= from->depth)
            return delta->header.position;
    }
    struct rrdp_position first = repository->snapshot.header.position;
    first.serial = RRDP_FIRST_SERIAL;
    return first;
}

static void count_needed(const struct estimate *estimate, size_t source,
                         const struct cache_position *from)
{
    struct inventory *needed = &estimate->result->contents.needed;
    if (from->is_empty) {
        inventory_merge(needed, &estimate->estimator->setup.journals->items[source].inventory);
        return;
    }
    SCOPED_MEMORY struct file_changes changes = {0};
    estimator_changes(estimate->estimator, source, from, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        if (changes.items[i].after != NULL)
            inventory_add(needed, changes.items[i].after);
    }
}

static struct estimated_client *client_new(const struct estimate *estimate, size_t source,
                                           const struct cache_position *from)
{
    static const struct http_sync_ops ops = {
        .next_request = next_request, .take_end = take_end, .free = client_free};
    static const struct http_conditions any_conditions;
    count_needed(estimate, source, from);
    struct rrdp_estimated_client *self = xcalloc(1, sizeof *self);
    self->estimate = estimate;
    self->sized = &((struct rrdp_estimator *)estimate->estimator)->repositories[source];
    self->client = (struct estimated_client){
        .sync = {.ops = &ops, .setup = {.url = url_of(self, NULL), .rules = *estimate->rules}},
        .respond = respond};
    self->walk = (struct rrdp_walk){.sync = &self->client.sync,
                                    .held = position_of(&self->sized->repository, from),
                                    .conditions = &any_conditions};
    const uint64_t serial = self->walk.held.serial;
    if (from->holds_delta && serial > RRDP_FIRST_SERIAL &&
        estimate->trace->options.compression == COMPRESSION_DICTIONARY)
        self->held_delta = &self->sized->repository.deltas.items[serial - RRDP_FIRST_SERIAL - 1];
    return &self->client;
}

static bool publish(struct estimator *estimator, int64_t now_s, struct error *err)
{
    struct rrdp_estimator *self = (struct rrdp_estimator *)estimator;
    const struct corpus *corpus = estimator->setup.corpus;
    const struct rrdp_policy policy = {
        .corpus = corpus, .retentions = estimator->setup.retentions, .patcher = &self->patcher};
    if (self->repositories == NULL) {
        self->patcher = (struct rrdp_patcher){.codec = estimator->variant, .estimates = true};
        self->repositories = xcalloc(corpus->repositories.count, sizeof *self->repositories);
        for (size_t i = 0; i < corpus->repositories.count; i++)
            rrdp_sized_open(&self->repositories[i], corpus, i);
    }
    for (size_t i = 0; i < corpus->repositories.count; i++) {
        if (!rrdp_sized_update(&self->repositories[i], &policy, estimator->setup.journals->step,
                               now_s, err))
            return false;
    }
    return true;
}

static struct server_storage storage(const struct estimator *estimator, size_t source,
                                     int64_t now_s)
{
    const struct rrdp_estimator *self = (const struct rrdp_estimator *)estimator;
    const struct rrdp_repository *repository = &self->repositories[source].repository;
    return (struct server_storage){.tree_bytes =
                                       estimator->setup.journals->items[source].inventory.bytes,
                                   .bytes = rrdp_stored_bytes(repository, now_s),
                                   .largest_rrdp_file_bytes = repository->snapshot.size,
                                   .largest_snapshot_bytes = repository->snapshot.size};
}

static void restart(struct estimator *estimator, size_t source)
{
    ((struct rrdp_estimator *)estimator)->repositories[source].repository.must_restart = true;
}

static void release(struct estimator *estimator)
{
    struct rrdp_estimator *self = (struct rrdp_estimator *)estimator;
    for (size_t i = 0;
         self->repositories != NULL && i < estimator->setup.corpus->repositories.count; i++)
        rrdp_sized_free(&self->repositories[i]);
    free(self->repositories);
    rrdp_patcher_free(&self->patcher);
}

const struct estimator_ops rrdp_estimator = {.size = sizeof(struct rrdp_estimator),
                                             .publish = publish,
                                             .client_new = client_new,
                                             .storage = storage,
                                             .restart = restart,
                                             .free = release};
