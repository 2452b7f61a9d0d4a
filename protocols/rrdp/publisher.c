#include "protocols/rrdp/rrdp.h"

#include "base/stream_ahead.h"
#include "base/utc.h"
#include "corpus/web.h"
#include "protocols/http/body_cache.h"
#include "protocols/rrdp/repository.h"

struct rrdp_publisher {
    struct publisher publisher;
    struct rrdp_policy policy;
    size_t count;
    struct rrdp_repository repositories[];
};

static void add_folder(struct buf *out, const struct corpus *corpus, const struct location *host)
{
    web_add_rrdp_folder(out, host->name,
                        host->first_depth == 0 &&
                            locations_known(&corpus->hosts, corpus->baseline) == 1);
}

void rrdp_add_url(struct buf *out, const struct corpus *corpus, const struct location *host)
{
    web_add_base_url(out, corpus, host->name);
    add_folder(out, corpus, host);
    buf_add_text(out, WEB_NOTIFICATION);
}

static void add_path(struct buf *out, const struct rrdp_repository *repository,
                     const struct rrdp_document *document)
{
    buf_add(out, buf_span(&repository->folder));
    rrdp_add_file_name(out, &document->header);
}

static bool rrdp_update(struct publisher *publisher, const struct listing *listing, int64_t now_s,
                        struct error *err)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    for (size_t i = 0; i < self->count; i++) {
        struct rrdp_repository *repository = &self->repositories[i];
        const struct file_set files =
            file_set_under(listing_files(listing), span_of_text(repository->host->prefix));
        if (!rrdp_repository_update(&self->policy, repository, files, now_s, err))
            return false;
    }
    return true;
}

static bool hash_chunk(void *digester, struct span chunk, struct error *err)
{
    (void)err;
    digester_add(digester, chunk);
    return true;
}

/* Within one corpus, the objects' addresses stand for their content. */
static struct digest key_of(const struct rrdp_document *document)
{
    const struct rrdp_header *header = &document->header;
    const uint64_t numbers[] = {header->kind, header->position.serial};
    struct digester digester;
    digester_start(&digester);
    digester_add(&digester, span_of(numbers, sizeof numbers));
    digester_add(&digester, span_of_text(header->position.session));
    digester_add(&digester, span_of(document->changes.items,
                                    document->changes.count * sizeof *document->changes.items));
    return digester_finish(&digester);
}

static bool hash_document(const struct rrdp_publisher *self, struct rrdp_document *document,
                          struct error *err)
{
    if (document->is_hashed)
        return true;
    const struct digest key = key_of(document);
    document->is_hashed =
        hash_memo_get(self->policy.corpus->document_hashes, &key, &document->hash);
    if (document->is_hashed)
        return true;
    struct stream *stream = rrdp_stream(&document->header, &document->changes);
    if (self->policy.corpus->threads > 1 && document->size > SMALL_BODY_BYTES)
        stream = stream_ahead(stream);
    if (stream == NULL)
        return fail_memory(err);
    struct digester digester;
    digester_start(&digester);
    document->is_hashed = stream_drain(stream, (struct sink){hash_chunk, &digester}, err);
    document->hash = digester_finish(&digester);
    stream_close(stream);
    if (document->is_hashed)
        hash_memo_put(self->policy.corpus->document_hashes, &key, &document->hash);
    return document->is_hashed;
}

/* The snapshot, then the deltas from the newest, then the previous snapshot; NULL after those. */
static struct rrdp_document *document_at(struct rrdp_repository *repository, size_t index)
{
    const size_t deltas = repository->deltas.count;
    if (index == 0)
        return &repository->snapshot;
    if (index <= deltas)
        return &repository->deltas.items[deltas - index];
    const bool has_previous = repository->previous_snapshot.header.position.serial > 0;
    return index == deltas + 1 && has_previous ? &repository->previous_snapshot : NULL;
}

/* Unless it is made already. It lists `snapshot`, and so many of the newest deltas. */
static bool make_notification(const struct rrdp_publisher *self, struct rrdp_repository *repository,
                              struct rrdp_document *snapshot, size_t delta_count,
                              struct rrdp_notification *notification, struct error *err)
{
    if (notification->xml.len > 0)
        return true;
    struct buf *xml = &notification->xml;
    struct buf url = {0};
    bool ok = true;
    rrdp_add_start(xml, &(struct rrdp_header){.kind = RRDP_NOTIFICATION,
                                              .position = snapshot->header.position});
    for (size_t i = 0; ok && i <= delta_count; i++) {
        struct rrdp_document *document = i == 0 ? snapshot : document_at(repository, i);
        buf_clear(&url);
        web_add_base_url(&url, self->policy.corpus, repository->host->name);
        add_path(&url, repository, document);
        ok = buf_check(&url, err) && hash_document(self, document, err);
        rrdp_add_link(xml, &document->header, buf_text(&url), &document->hash);
    }
    rrdp_add_end(xml, RRDP_NOTIFICATION);
    buf_free(&url);
    ok = ok && buf_check(xml, err);
    if (ok)
        notification->hash = digest_of(buf_span(xml));
    else
        buf_free(xml);
    return ok;
}

static bool offer_notification(const struct rrdp_notification *notification,
                               struct resource *resource, struct error *err)
{
    /* The body must outlast the notification's place in the ring. */
    struct buf copy = {0};
    buf_add(&copy, buf_span(&notification->xml));
    *resource = (struct resource){.body = stream_owning(&copy),
                                  .size = notification->xml.len,
                                  .id = notification->hash,
                                  .media_type = RRDP_MEDIA_TYPE};
    return resource->body != NULL || fail_memory(err);
}

static bool find_notification(const struct rrdp_publisher *self, struct rrdp_repository *repository,
                              const char *path, struct resource *resource, struct error *err)
{
    struct rrdp_notification *notification = rrdp_current_notification(repository);
    if (!make_notification(self, repository, &repository->snapshot, repository->deltas.count,
                           notification, err) ||
        !offer_notification(notification, resource, err))
        return false;
    resource->modified_s = repository->snapshot.published_s;
    resource->dictionary_match = path;
    return true;
}

/* The document must be hashed. */
static bool offer_document(const struct rrdp_document *document, struct resource *resource,
                           struct error *err)
{
    *resource = (struct resource){.body = rrdp_stream(&document->header, &document->changes),
                                  .size = document->size,
                                  .id = document->hash,
                                  .media_type = RRDP_MEDIA_TYPE,
                                  .is_immutable = true,
                                  .modified_s = document->published_s,
                                  .dictionary_match =
                                      document->header.kind == RRDP_DELTA ? "/*/delta.xml" : NULL};
    return resource->body != NULL || fail_memory(err);
}

static bool find_document(const struct rrdp_publisher *self, struct rrdp_repository *repository,
                          const char *path, struct resource *resource, struct error *err)
{
    struct buf candidate = {0};
    struct rrdp_document *document = NULL;
    for (size_t i = 0; (document = document_at(repository, i)) != NULL; i++) {
        buf_clear(&candidate);
        add_path(&candidate, repository, document);
        if (strcmp(buf_text(&candidate), path) == 0)
            break;
    }
    const bool ok = buf_check(&candidate, err);
    buf_free(&candidate);
    if (!ok || document == NULL)
        return ok;
    return hash_document(self, document, err) && offer_document(document, resource, err);
}

/* NULL if the path is in no repository's folder. */
static struct rrdp_repository *repository_of(struct rrdp_publisher *self, const char *path)
{
    /* From the last, since hosts that came later have their folders inside a lone first one's. */
    for (size_t i = self->count; i > 0; i--) {
        if (span_starts_with(span_of_text(path), buf_span(&self->repositories[i - 1].folder)))
            return &self->repositories[i - 1];
    }
    return NULL;
}

static bool is_notification_path(const struct rrdp_repository *repository, const char *path)
{
    return strcmp(path + repository->folder.len, WEB_NOTIFICATION) == 0;
}

static bool rrdp_find(struct publisher *publisher, const char *path, struct resource *resource,
                      struct error *err)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    struct rrdp_repository *repository = repository_of(self, path);
    if (repository == NULL)
        return true;
    return is_notification_path(repository, path)
               ? find_notification(self, repository, path, resource, err)
               : find_document(self, repository, path, resource, err);
}

static bool recall_notification(const struct rrdp_publisher *self,
                                struct rrdp_repository *repository, const struct digest *hash,
                                struct resource *dictionary, struct error *err)
{
    for (size_t i = 0; i < RECALLED_NOTIFICATIONS; i++) {
        const struct rrdp_notification *served = &repository->notifications[i];
        if (served->xml.len > 0 && digest_equal(&served->hash, hash))
            return offer_notification(served, dictionary, err);
    }
    const uint64_t serial = repository->snapshot.header.position.serial;
    struct rrdp_document *snapshot =
        serial == 1 ? &repository->snapshot : &repository->previous_snapshot;
    if (serial > 2)
        snapshot = &repository->first_snapshot;
    struct rrdp_notification *first = &repository->first_notification;
    return make_notification(self, repository, snapshot, 0, first, err) &&
           (!digest_equal(&first->hash, hash) || offer_notification(first, dictionary, err));
}

static bool rrdp_recall(struct publisher *publisher, const char *path, const struct digest *hash,
                        struct resource *dictionary, struct error *err)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    struct rrdp_repository *repository = repository_of(self, path);
    if (repository == NULL)
        return true;
    if (is_notification_path(repository, path))
        return recall_notification(self, repository, hash, dictionary, err);
    /* A delta that was never hashed was never served. */
    for (size_t i = 0; i <= repository->deltas.count; i++) {
        const struct rrdp_document *delta =
            i == 0 ? &repository->expired_delta : &repository->deltas.items[i - 1];
        if (delta->is_hashed && digest_equal(&delta->hash, hash))
            return offer_document(delta, dictionary, err);
    }
    return true;
}

static bool rrdp_list(struct publisher *publisher, struct path_visitor visitor, struct error *err)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    struct buf path = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < self->count; i++) {
        struct rrdp_repository *repository = &self->repositories[i];
        for (size_t j = 0; ok && j <= repository->deltas.count; j++) {
            add_path(&path, repository, document_at(repository, j));
            ok = path_visit(visitor, &path, err);
        }
        buf_add(&path, buf_span(&repository->folder));
        buf_add_text(&path, WEB_NOTIFICATION);
        ok = ok && path_visit(visitor, &path, err);
    }
    buf_free(&path);
    return ok;
}

static void rrdp_free(struct publisher *publisher)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    for (size_t i = 0; i < self->count; i++)
        rrdp_repository_free(&self->repositories[i]);
    free(self);
}

static void rrdp_retain(struct publisher *publisher, const struct retention *retention)
{
    ((struct rrdp_publisher *)publisher)->policy.retention = *retention;
}

static void rrdp_restart(struct publisher *publisher)
{
    struct rrdp_publisher *self = (struct rrdp_publisher *)publisher;
    self->policy.restarts++;
    for (size_t i = 0; i < self->count; i++)
        self->repositories[i].restarts = true;
}

struct publisher *rrdp_publisher_new(const struct corpus *corpus)
{
    const size_t count = corpus->hosts.count;
    struct rrdp_publisher *self = calloc(1, sizeof *self + count * sizeof *self->repositories);
    if (self == NULL)
        return NULL;
    *self = (struct rrdp_publisher){
        .publisher = {.update = rrdp_update,
                      .find = rrdp_find,
                      .list = rrdp_list,
                      .free = rrdp_free,
                      .recall = rrdp_recall,
                      .retain = rrdp_retain,
                      .restart = rrdp_restart},
        .policy = {.corpus = corpus, .retention = {.most_age_s = 4 * (int64_t)HOUR_S}},
        .count = count};
    for (size_t i = 0; i < count; i++) {
        struct rrdp_repository *repository = &self->repositories[i];
        repository->host = &corpus->hosts.items[i];
        add_folder(&repository->folder, corpus, repository->host);
        if (repository->folder.failed) {
            rrdp_free(&self->publisher);
            return NULL;
        }
    }
    return &self->publisher;
}
