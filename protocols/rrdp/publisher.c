/*
 * Serves each repository. A file is made when it is asked for, and hashed when it must be.
 */
#include "protocols/rrdp/rrdp.h"

#include "base/stream_ahead.h"
#include "base/text.h"
#include "corpus/format/web.h"
#include "protocols/http/body_cache.h"
#include "protocols/rrdp/repository.h"

/* A notification as it was served. Its text is empty if it never was. */
struct served_notification {
    struct buf xml;
    struct digest hash;
};

struct served_repository {
    struct rrdp_repository repository;
    struct served_notification notifications[RECALLED_NOTIFICATIONS]; /* a ring */
    size_t latest;                                                    /* in that ring */
    /* A client may have had it from a twin of this publisher, so it is made on demand. */
    struct rrdp_document baseline_snapshot;
    struct served_notification baseline_notification;
};

struct rrdp_publisher {
    struct publisher publisher;
    struct rrdp_policy policy;
    struct rrdp_patcher patcher;
    size_t count;
    struct served_repository items[];
};

static bool rrdp_update(struct publisher *publisher, const struct listing *listing, int64_t now_s,
                        struct error *err)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    for (struct served_repository *item = self->items; item < self->items + self->count; item++) {
        if (!rrdp_repository_update(&item->repository, &self->policy, listing->step, now_s, err))
            return false;
        if (item->baseline_snapshot.step == NULL)
            item->baseline_snapshot = item->repository.snapshot;
        /*
         * Making a notification hashes its snapshot, so an unhashed one is newer than the latest.
         */
        if (!item->repository.snapshot.is_hashed && item->notifications[item->latest].xml.len > 0) {
            item->latest = (item->latest + 1) % RECALLED_NOTIFICATIONS;
            buf_free(&item->notifications[item->latest].xml);
        }
    }
    return true;
}

static struct stream *stream_document(struct rrdp_repository *repository,
                                      const struct rrdp_document *document)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    rrdp_document_changes(repository, document, &changes);
    return rrdp_stream(&document->header, &changes);
}

static bool hash_chunk(void *digester, struct span chunk, struct error *err)
{
    (void)err;
    digester_add(digester, chunk);
    return true;
}

/* Within one corpus, the addresses of steps and objects stand for their content. */
static struct digest key_of(const struct rrdp_repository *repository,
                            const struct rrdp_document *document)
{
    const struct rrdp_header *header = &document->header;
    const uint64_t numbers[] = {header->kind, header->position.serial, (uintptr_t)document->step,
                                (uintptr_t)repository->location, (uintptr_t)header->codec};
    struct digester digester;
    digester_start(&digester);
    digester_add(&digester, span_of(numbers, sizeof numbers));
    digester_add(&digester, span_of_text(header->position.session));
    for (size_t i = 0; i < document->changes.count; i++) {
        const struct file_change change = rrdp_unpatched(&document->changes.items[i]);
        digester_add(&digester, span_of(&change, sizeof change));
    }
    return digester_finish(&digester);
}

static bool hash_document(const struct corpus *corpus, struct rrdp_repository *repository,
                          struct rrdp_document *document, struct error *err)
{
    if (document->is_hashed)
        return true;
    const struct digest key = key_of(repository, document);
    document->is_hashed = hash_memo_get(corpus->document_hashes, &key, &document->hash);
    if (document->is_hashed)
        return true;
    struct stream *stream = stream_document(repository, document);
    if (corpus->threads > 1 && document->size > SMALL_BODY_BYTES)
        stream = stream_ahead(stream);
    struct digester digester;
    digester_start(&digester);
    document->is_hashed =
        stream_drain(stream, (struct sink){.take = hash_chunk, .context = &digester}, err);
    document->hash = digester_finish(&digester);
    stream_close(stream);
    if (document->is_hashed)
        hash_memo_put(corpus->document_hashes, &key, &document->hash);
    return document->is_hashed;
}

/* Unless it is made already. It lists `snapshot`, and so many of the newest deltas. */
static bool make_notification(const struct corpus *corpus, struct rrdp_repository *repository,
                              struct rrdp_document *snapshot, size_t delta_count,
                              struct served_notification *notification, struct error *err)
{
    if (notification->xml.len > 0)
        return true;
    if (!hash_document(corpus, repository, snapshot, err))
        return false;
    for (size_t i = repository->deltas.count - delta_count; i < repository->deltas.count; i++) {
        if (!hash_document(corpus, repository, &repository->deltas.items[i], err))
            return false;
    }
    rrdp_add_notification(&notification->xml, repository, snapshot, delta_count);
    notification->hash = digest_of(buf_span(&notification->xml));
    return true;
}

static struct resource offer_notification(const struct served_notification *notification)
{
    /* The body must outlast the notification's place in the ring. */
    struct buf copy = {0};
    buf_add(&copy, buf_span(&notification->xml));
    return (struct resource){.body = stream_owning(&copy),
                             .size = notification->xml.len,
                             .id = notification->hash,
                             .media_type = RRDP_MEDIA_TYPE};
}

/* The document must be hashed. */
static struct resource offer_document(struct rrdp_repository *repository,
                                      const struct rrdp_document *document)
{
    return (struct resource){.body = stream_document(repository, document),
                             .size = document->size,
                             .id = document->hash,
                             .media_type = RRDP_MEDIA_TYPE,
                             .is_immutable = true,
                             .modified_s = document->published_s,
                             .dictionary_match =
                                 document->header.kind == RRDP_DELTA ? RRDP_DELTA_MATCH : NULL};
}

static int compare_to_serial(const void *serial, const void *document)
{
    return ORDER_OF(*(const uint64_t *)serial,
                    ((const struct rrdp_document *)document)->header.position.serial);
}

/* The listed delta with the serial in this file name, or NULL. */
static struct rrdp_document *find_delta(struct rrdp_repository *repository, struct span name)
{
    uint64_t serial = 0;
    span_take_until(&name, '/');
    if (rrdp_listed_count(repository) == 0 || !text_to_uint(span_take_until(&name, '/'), &serial))
        return NULL;
    return bsearch(&serial, &repository->deltas.items[repository->first_listed],
                   rrdp_listed_count(repository), sizeof *repository->deltas.items,
                   compare_to_serial);
}

/* NULL unless a file that is still served has this name within the folder. */
static struct rrdp_document *find_document(struct rrdp_repository *repository, struct span name)
{
    struct rrdp_document *const candidates[] = {&repository->snapshot, find_delta(repository, name),
                                                &repository->previous_snapshot};
    SCOPED(buf_free) struct buf own_name = {0};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (candidates[i] == NULL || candidates[i]->step == NULL)
            continue;
        buf_clear(&own_name);
        rrdp_add_file_name(&own_name, &candidates[i]->header);
        if (span_equal(buf_span(&own_name), name))
            return candidates[i];
    }
    return NULL;
}

/* The repository whose folder a path is in, or NULL; `name` is the rest of the path. */
static struct served_repository *repository_of(struct rrdp_publisher *self, const char *path,
                                               struct span *name)
{
    struct served_repository *found = NULL;
    for (struct served_repository *item = self->items; item < self->items + self->count; item++) {
        struct span folder = buf_span(&item->repository.folder_url);
        struct span rest = span_of_text(path);
        span_take(&folder, item->repository.path_start);
        if (item->repository.step == NULL || !span_equal(span_take(&rest, folder.len), folder))
            continue;
        /* One folder may lie inside another. */
        if (found == NULL || rest.len <= name->len) {
            found = item;
            *name = rest;
        }
    }
    return found;
}

static bool rrdp_find(struct publisher *publisher, const char *path, struct resource *resource,
                      struct error *err)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    const struct corpus *corpus = self->policy.corpus;
    struct span name = {0};
    struct served_repository *item = repository_of(self, path, &name);
    if (item == NULL)
        return true;
    struct rrdp_repository *repository = &item->repository;
    if (!span_equal(name, SPAN(WEB_NOTIFICATION))) {
        struct rrdp_document *document = find_document(repository, name);
        if (document == NULL)
            return true;
        if (!hash_document(corpus, repository, document, err))
            return false;
        *resource = offer_document(repository, document);
        return true;
    }
    struct served_notification *latest = &item->notifications[item->latest];
    if (!make_notification(corpus, repository, &repository->snapshot, rrdp_listed_count(repository),
                           latest, err))
        return false;
    *resource = offer_notification(latest);
    resource->modified_s = repository->snapshot.published_s;
    resource->dictionary_match = path;
    return true;
}

static bool recall_notification(const struct corpus *corpus, struct served_repository *item,
                                const struct digest *hash, struct resource *dictionary,
                                struct error *err)
{
    for (size_t i = 0; i < RECALLED_NOTIFICATIONS; i++) {
        const struct served_notification *served = &item->notifications[i];
        if (served->xml.len > 0 && digest_equal(&served->hash, hash)) {
            *dictionary = offer_notification(served);
            return true;
        }
    }
    struct served_notification *first = &item->baseline_notification;
    if (!make_notification(corpus, &item->repository, &item->baseline_snapshot, 0, first, err))
        return false;
    if (digest_equal(&first->hash, hash))
        *dictionary = offer_notification(first);
    return true;
}

static bool rrdp_recall(struct publisher *publisher, const char *path, const struct digest *hash,
                        struct resource *dictionary, struct error *err)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    struct span name = {0};
    struct served_repository *item = repository_of(self, path, &name);
    if (item == NULL)
        return true;
    if (span_equal(name, SPAN(WEB_NOTIFICATION)))
        return recall_notification(self->policy.corpus, item, hash, dictionary, err);
    /* A client that needs every listed delta holds the one before. One never hashed was never
     * served. */
    struct rrdp_repository *repository = &item->repository;
    for (size_t i = MAX_OF(repository->first_listed, 1U) - 1; i < repository->deltas.count; i++) {
        const struct rrdp_document *delta = &repository->deltas.items[i];
        if (delta->is_hashed && digest_equal(&delta->hash, hash)) {
            *dictionary = offer_document(repository, delta);
            break;
        }
    }
    return true;
}

static bool visit_document(const struct rrdp_repository *repository,
                           const struct rrdp_document *document, struct path_visitor visitor,
                           struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    rrdp_add_document_url(&path, repository, document);
    buf_drop_front(&path, repository->path_start);
    return path_visit(visitor, &path, err);
}

static bool rrdp_list(struct publisher *publisher, struct path_visitor visitor, struct error *err)
{
    const struct rrdp_publisher *self = (const struct rrdp_publisher *)publisher;
    for (size_t i = 0; i < self->count; i++) {
        const struct rrdp_repository *repository = &self->items[i].repository;
        if (repository->step == NULL)
            continue;
        if (!visit_document(repository, &repository->snapshot, visitor, err))
            return false;
        for (size_t j = repository->deltas.count; j > repository->first_listed; j--) {
            if (!visit_document(repository, &repository->deltas.items[j - 1], visitor, err))
                return false;
        }
        if (!visit_document(repository, NULL, visitor, err))
            return false;
    }
    return true;
}

static void rrdp_free(struct publisher *publisher)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    for (struct served_repository *item = self->items; item < self->items + self->count; item++) {
        rrdp_repository_free(&item->repository);
        for (size_t i = 0; i < RECALLED_NOTIFICATIONS; i++)
            buf_free(&item->notifications[i].xml);
        buf_free(&item->baseline_notification.xml);
    }
    rrdp_patcher_free(&self->patcher);
    free(self);
}

static void rrdp_retain(struct publisher *publisher, const struct retention *by_host)
{
    ((struct rrdp_publisher *)publisher)->policy.retentions = by_host;
}

static void rrdp_restart(struct publisher *publisher, size_t source)
{
    ((struct rrdp_publisher *)publisher)->items[source].repository.must_restart = true;
}

static enum cause rrdp_why_unlisted(struct publisher *publisher, size_t source)
{
    return ((struct rrdp_publisher *)publisher)->items[source].repository.why_unlisted;
}

struct publisher *rrdp_publisher_new(const struct corpus *corpus,
                                     const struct parameters *parameters)
{
    (void)parameters;
    return rrdp_publisher_with(corpus, NULL);
}

struct publisher *rrdp_publisher_with(const struct corpus *corpus, const struct rrdp_codec *codec)
{
    const size_t count = corpus->repositories.count;
    struct rrdp_publisher *self = xcalloc(1, sizeof *self + count * sizeof *self->items);
    *self = (struct rrdp_publisher){.publisher = {.update = rrdp_update,
                                                  .find = rrdp_find,
                                                  .list = rrdp_list,
                                                  .free = rrdp_free,
                                                  .recall = rrdp_recall,
                                                  .retain = rrdp_retain,
                                                  .restart = rrdp_restart,
                                                  .why_unlisted = rrdp_why_unlisted},
                                    .policy = {.corpus = corpus, .patcher = &self->patcher},
                                    .patcher = {.codec = codec},
                                    .count = count};
    for (size_t i = 0; i < count; i++)
        rrdp_repository_open(&self->items[i].repository, corpus, &corpus->repositories.items[i]);
    return &self->publisher;
}
