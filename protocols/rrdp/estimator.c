#include <math.h>

#include "base/rng.h"
#include "corpus/web.h"
#include "protocols/estimate/estimator.h"
#include "protocols/estimate/request_list.h"
#include "protocols/rrdp/plan.h"
#include "protocols/rrdp/rrdp.h"

/* As long and as random as a real one. */
#define SESSION "7c0a94e1-5bd3-4f68-a2c7-e93d18b6f045"
enum { NOTIFICATION_TYPE = OBJECT_TYPE_COUNT };

struct document {
    uint64_t element_bytes;
    uint64_t object_bytes[OBJECT_TYPE_COUNT];
    /* What compression makes of a byte, or 0 if unknown, and at which size that was found. */
    double ratio[COMPRESSOR_COUNT];
    uint64_t ratio_bytes[COMPRESSOR_COUNT];
};

struct delta {
    struct document document;
    uint32_t depth;
    int64_t published_s;
    uint64_t plain_bytes;
    size_t first_entry; /* in the journal; it ends where the next one starts */
};

struct repository {
    struct object notification; /* a stand-in, for sampling */
    const struct rrdp *rrdp;
    const char *folder_url;
    struct document snapshot;
    int64_t published_s;
    ARRAY(struct delta) deltas; /* of this session; the first has serial 2 */
    size_t first_listed;
    uint64_t listed_bytes;
    size_t entries_seen;
};

struct rrdp {
    struct estimator estimator;
    struct repository *repositories;
    int64_t session_start_s;
    bool restarts;
    struct arena arena;
    struct buf scratch;
};

static struct rrdp_header header_of(enum rrdp_kind kind, uint64_t serial)
{
    return (struct rrdp_header){.kind = kind, .position = {SESSION, serial}};
}

static uint64_t serial_of(const struct repository *repository)
{
    return repository->deltas.count + 1;
}

static void add_envelope(struct buf *out, enum rrdp_kind kind, uint64_t serial)
{
    const struct rrdp_header header = header_of(kind, serial);
    rrdp_add_start(out, &header);
    rrdp_add_end(out, kind);
}

static uint64_t plain_bytes(struct rrdp *self, const struct document *document, enum rrdp_kind kind,
                            uint64_t serial)
{
    buf_clear(&self->scratch);
    add_envelope(&self->scratch, kind, serial);
    return self->scratch.len + document->element_bytes;
}

static void add_url(struct buf *out, const struct repository *repository, enum rrdp_kind kind,
                    uint64_t serial)
{
    const struct rrdp_header header = header_of(kind, serial);
    buf_add_text(out, repository->folder_url);
    rrdp_add_file_name(out, &header);
}

static void add_link(struct buf *out, struct buf *url, const struct repository *repository,
                     enum rrdp_kind kind, uint64_t serial)
{
    const struct rrdp_header header = header_of(kind, serial);
    struct rng rng = rng_for(0, "stand-in", kind, serial);
    struct digest hash;
    rng_fill(&rng, hash.bytes, DIGEST_BYTES);
    buf_clear(url);
    add_url(url, repository, kind, serial);
    rrdp_add_link(out, &header, buf_text(url), &hash);
}

static bool render_notification(const struct object *object, struct buf *out, struct error *err)
{
    const struct repository *repository = (const struct repository *)object;
    const struct rrdp_header header = header_of(RRDP_NOTIFICATION, serial_of(repository));
    struct buf url = {0};
    rrdp_add_start(out, &header);
    add_link(out, &url, repository, RRDP_SNAPSHOT, serial_of(repository));
    for (size_t i = repository->deltas.count; i > repository->first_listed; i--)
        add_link(out, &url, repository, RRDP_DELTA, i + 1);
    rrdp_add_end(out, RRDP_NOTIFICATION);
    const bool ok = buf_check(&url, err);
    buf_free(&url);
    return ok;
}

/* Links differ in length only by their serials' digits, so each length is measured once. */
static uint64_t notification_bytes(struct rrdp *self, const struct repository *repository)
{
    struct buf url = {0};
    buf_clear(&self->scratch);
    add_envelope(&self->scratch, RRDP_NOTIFICATION, serial_of(repository));
    add_link(&self->scratch, &url, repository, RRDP_SNAPSHOT, serial_of(repository));
    uint64_t bytes = self->scratch.len;
    for (uint64_t serial = repository->first_listed + 2, end = 10; serial <= serial_of(repository);
         end *= 10) {
        const uint64_t stop = MAX_OF(MIN_OF(end, serial_of(repository) + 1), serial);
        buf_clear(&self->scratch);
        add_link(&self->scratch, &url, repository, RRDP_DELTA, serial);
        bytes += (stop - serial) * self->scratch.len;
        serial = stop;
    }
    buf_free(&url);
    return bytes;
}

static void count_element(struct rrdp *self, struct document *document, struct file_change change,
                          bool is_removal)
{
    if (change.before == change.after)
        return;
    const uint64_t bytes = rrdp_change_bytes(&change, &self->scratch);
    uint64_t *of_type = &document->object_bytes[object_type_of(file_change_uri(&change))];
    document->element_bytes =
        is_removal ? document->element_bytes - bytes : document->element_bytes + bytes;
    *of_type = is_removal ? *of_type - bytes : *of_type + bytes;
}

static bool open_repository(struct rrdp *self, size_t index, struct error *err)
{
    const struct corpus *corpus = self->estimator.setup.corpus;
    struct repository *repository = &self->repositories[index];
    struct file_set files;
    buf_clear(&self->scratch);
    rrdp_add_url(&self->scratch, corpus, &corpus->hosts.items[index]);
    if (!buf_check(&self->scratch, err) ||
        !journals_files(self->estimator.setup.journals, index, &files, err))
        return false;
    *repository = (struct repository){
        .notification = {.render = render_notification},
        .rrdp = self,
        .folder_url =
            arena_text(&self->arena,
                       span_of(self->scratch.data, self->scratch.len - strlen(WEB_NOTIFICATION))),
        .published_s = self->estimator.published_s};
    for (size_t i = 0; i < files.count; i++)
        count_element(self, &repository->snapshot, (struct file_change){.after = files.items[i]},
                      false);
    return repository->folder_url != NULL || fail_memory(err);
}

static void expire_deltas(struct rrdp *self, struct repository *repository)
{
    const uint64_t snapshot_bytes =
        plain_bytes(self, &repository->snapshot, RRDP_SNAPSHOT, serial_of(repository));
    size_t first = repository->deltas.count;
    for (repository->listed_bytes = 0; first > repository->first_listed; first--) {
        const struct delta *delta = &repository->deltas.items[first - 1];
        if (repository->listed_bytes + delta->plain_bytes > snapshot_bytes ||
            !rrdp_keeps_delta(&self->estimator.setup.retention, repository->deltas.count - first,
                              self->estimator.published_s - delta->published_s))
            break;
        repository->listed_bytes += delta->plain_bytes;
    }
    repository->first_listed = first;
}

static bool publish_repository(struct rrdp *self, struct repository *repository,
                               const struct journal *journal)
{
    const int64_t now_s = self->estimator.published_s;
    struct delta delta = {.depth = self->estimator.setup.journals->step->depth,
                          .published_s = now_s,
                          .first_entry = repository->entries_seen};
    for (; repository->entries_seen < journal->entries.count; repository->entries_seen++) {
        const struct file_change change = journal->entries.items[repository->entries_seen]->change;
        count_element(self, &delta.document, change, false);
        count_element(self, &repository->snapshot, (struct file_change){.after = change.before},
                      true);
        count_element(self, &repository->snapshot, (struct file_change){.after = change.after},
                      false);
    }
    if (self->restarts) {
        repository->deltas.count = repository->first_listed = repository->listed_bytes = 0;
        repository->published_s = now_s;
    }
    if (self->restarts || delta.document.element_bytes == 0)
        return true;
    delta.plain_bytes = plain_bytes(self, &delta.document, RRDP_DELTA, serial_of(repository) + 1);
    repository->published_s = now_s;
    if (!ARRAY_PUSH(&repository->deltas, delta))
        return false;
    expire_deltas(self, repository);
    return true;
}

static bool publish(struct estimator *estimator, struct error *err)
{
    struct rrdp *self = (struct rrdp *)estimator;
    const size_t count = estimator->setup.corpus->hosts.count;
    const bool is_first = self->repositories == NULL;
    if (is_first &&
        (self->repositories = arena_alloc(&self->arena, count, sizeof *self->repositories)) == NULL)
        return fail_memory(err);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = is_first ? open_repository(self, i, err)
                      : publish_repository(self, &self->repositories[i],
                                           &estimator->setup.journals->items[i]) ||
                            fail_memory(err);
    if (is_first || self->restarts)
        self->session_start_s = estimator->published_s;
    self->restarts = false;
    return ok && buf_check(&self->scratch, err);
}

struct client {
    struct rrdp *self;
    const struct estimate *estimate;
    struct repository *repository;
    const struct journal *journal;
    struct request_list *requests;
};

static size_t end_of_delta(const struct client *client, size_t index)
{
    const struct repository *repository = client->repository;
    return index + 1 < repository->deltas.count ? repository->deltas.items[index + 1].first_entry
                                                : repository->entries_seen;
}

/* `serial` is 0 for the snapshot, whose ratio is found anew only once its size has drifted. */
static bool find_ratio(struct client *client, struct document *document, uint64_t serial,
                       uint64_t plain, struct error *err)
{
    struct rrdp *self = client->self;
    const enum compressor compressor = estimate_compressor(client->estimate);
    if (document->ratio[compressor] > 0 &&
        fabs((double)document->ratio_bytes[compressor] / (double)plain - 1) < 0.02)
        return true;
    struct buf envelope = {0};
    struct file_set files = {0};
    add_envelope(&envelope, serial > 0 ? RRDP_DELTA : RRDP_SNAPSHOT, serial_of(client->repository));
    struct body body = {.sampler = &self->estimator.sampler,
                        .compressor = compressor,
                        .group = estimator_group(&self->estimator, client->estimate->first_source),
                        .envelope = buf_span(&envelope),
                        .wrap = rrdp_add_change};
    bool ok = buf_check(&envelope, err) &&
              (serial > 0 || journals_files(self->estimator.setup.journals,
                                            client->estimate->first_source, &files, err));
    const size_t first = serial > 0 ? client->repository->deltas.items[serial - 2].first_entry : 0;
    const size_t end = serial > 0 ? end_of_delta(client, serial - 2) : files.count;
    for (size_t i = first; ok && i < end; i++) {
        const struct file_change change = serial > 0
                                              ? client->journal->entries.items[i]->change
                                              : (struct file_change){.after = files.items[i]};
        if (change.before == change.after)
            continue;
        const struct body_part part =
            body_part_of(change, rrdp_change_bytes(&change, &self->scratch));
        ok = body_add(&body, &part, err);
    }
    document->ratio[compressor] = body.count > 0 ? body.sent_bytes / (double)plain : 1;
    document->ratio_bytes[compressor] = plain;
    buf_free(&envelope);
    return ok;
}

/* Gives 0 on failure. A file that is too large is charged as far as the client reads it. */
static uint32_t fetch_document(struct client *client, uint32_t cause, uint64_t delta_serial,
                               struct error *err)
{
    struct repository *repository = client->repository;
    const bool is_delta = delta_serial > 0;
    struct delta *delta = is_delta ? &repository->deltas.items[delta_serial - 2] : NULL;
    struct document *document = is_delta ? &delta->document : &repository->snapshot;
    const enum rrdp_kind kind = is_delta ? RRDP_DELTA : RRDP_SNAPSHOT;
    const uint64_t serial = is_delta ? delta_serial : serial_of(repository);
    const uint64_t plain = plain_bytes(client->self, document, kind, serial);
    const enum compressor compressor = estimate_compressor(client->estimate);
    if (compressor != COMPRESSOR_NONE && !find_ratio(client, document, delta_serial, plain, err))
        return 0;
    const uint64_t cap = client->estimate->rules->most_file_bytes;
    const uint64_t read = cap > 0 ? MIN_OF(plain, cap) : plain;
    client->estimate->result->detours.oversized_bytes = read < plain ? plain : 0;
    buf_clear(&client->self->scratch);
    add_url(&client->self->scratch, repository, kind, serial);
    const struct estimated_request get = {
        .cause = cause,
        .url = arena_text(&client->requests->urls, buf_span(&client->self->scratch)),
        .is_immutable = true,
        .status = 200,
        .media_type = RRDP_MEDIA_TYPE,
        .modified_s = is_delta ? delta->published_s : repository->published_s,
        .plain_bytes = plain,
        .sent_bytes = compressor != COMPRESSOR_NONE
                          ? (uint64_t)llround((double)read * document->ratio[compressor])
                          : read};
    return request_list_add(client->requests, get, document->object_bytes, err);
}

static bool follow_notification(struct client *client, const struct rrdp_position *held,
                                uint32_t cause, struct error *err)
{
    const struct repository *repository = client->repository;
    struct sync_result *result = client->estimate->result;
    struct rrdp_notification notification = {.position = {SESSION, serial_of(repository)}};
    bool ok = true;
    for (size_t i = repository->first_listed; ok && i < repository->deltas.count; i++)
        ok = ARRAY_PUSH(&notification.deltas, (struct rrdp_link){.serial = i + 2}) ||
             fail_memory(err);
    const enum rrdp_route route = rrdp_choose_route(held, client->estimate->rules, &notification);
    for (size_t i = 0; ok && route == RRDP_BY_DELTAS && i < notification.deltas.count &&
                       result->detours.oversized_bytes == 0;
         i++) {
        const uint64_t serial = notification.deltas.items[i].serial;
        ok = fetch_document(client, cause, serial, err) > 0;
        for (size_t j = repository->deltas.items[serial - 2].first_entry;
             j < end_of_delta(client, serial - 2); j++) {
            const struct journal_entry *entry = client->journal->entries.items[j];
            result->detours.obsolete_bytes +=
                entry->is_superseded && entry->change.after != NULL ? entry->change.after->size : 0;
        }
    }
    ARRAY_FREE(&notification.deltas);
    if (!ok || (route != RRDP_BY_SNAPSHOT && result->detours.oversized_bytes == 0))
        return ok;
    result->detours.snapshot_fallbacks += !client->estimate->from->is_empty;
    return fetch_document(client, cause, 0, err) > 0;
}

static struct rrdp_position position_of(const struct client *client)
{
    const struct cache_position *from = client->estimate->from;
    if (from->is_empty || from->synced_s < client->self->session_start_s)
        return (struct rrdp_position){"", !from->is_empty};
    size_t applied = client->repository->deltas.count;
    while (applied > 0 && client->repository->deltas.items[applied - 1].depth > from->depth)
        applied--;
    return (struct rrdp_position){SESSION, applied + 1};
}

static bool sync(struct estimator *estimator, const struct estimate *estimate, struct error *err)
{
    struct rrdp *self = (struct rrdp *)estimator;
    struct repository *repository = &self->repositories[estimate->first_source];
    struct client client = {.self = self,
                            .estimate = estimate,
                            .repository = repository,
                            .journal = &estimator->setup.journals->items[estimate->first_source],
                            .requests = estimate->requests};
    const struct rrdp_position held = position_of(&client);
    const bool is_unmodified = held.session[0] != '\0' && held.serial == serial_of(repository) &&
                               estimate->trace->options.conditional != CONDITIONAL_NONE;
    struct estimated_request get = {
        .url = arena_printf(&client.requests->urls, "%s" WEB_NOTIFICATION, repository->folder_url),
        .is_conditional = !estimate->from->is_empty,
        .status = is_unmodified ? 304 : 200,
        .media_type = RRDP_MEDIA_TYPE,
        .modified_s = repository->published_s,
        .plain_bytes = is_unmodified ? 0 : notification_bytes(self, repository)};
    const struct body_part part = {.change = {.after = &repository->notification.file},
                                   .plain_bytes = get.plain_bytes,
                                   .type = NOTIFICATION_TYPE};
    estimator_count(estimator, estimate->first_source, estimate);
    uint32_t cause = 0;
    const bool ok =
        (is_unmodified || sampler_alone(&estimator->sampler, estimate_compressor(estimate), 0,
                                        &part, &get.sent_bytes, err)) &&
        (cause = request_list_add(client.requests, get, NULL, err)) > 0 &&
        (is_unmodified || follow_notification(&client, &held, cause, err)) &&
        buf_check(&self->scratch, err);
    return ok;
}

static struct server_storage storage(const struct estimator *estimator)
{
    const struct rrdp *self = (const struct rrdp *)estimator;
    struct server_storage all = {0};
    for (size_t i = 0; i < estimator->setup.corpus->hosts.count; i++) {
        const struct repository *repository = &self->repositories[i];
        all.bytes += repository->snapshot.element_bytes + repository->listed_bytes;
        all.largest_rrdp_file_bytes =
            MAX_OF(all.largest_rrdp_file_bytes, repository->snapshot.element_bytes);
    }
    return all;
}

static void restart(struct estimator *estimator)
{
    ((struct rrdp *)estimator)->restarts = true;
}

static void release(struct estimator *estimator)
{
    struct rrdp *self = (struct rrdp *)estimator;
    for (size_t i = 0; self->repositories != NULL && i < estimator->setup.corpus->hosts.count; i++)
        ARRAY_FREE(&self->repositories[i].deltas);
    arena_free(&self->arena);
    buf_free(&self->scratch);
}

const struct estimator_ops rrdp_estimator = {.size = sizeof(struct rrdp),
                                             .publish = publish,
                                             .sync = sync,
                                             .storage = storage,
                                             .restart = restart,
                                             .free = release};
