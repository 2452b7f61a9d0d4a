/* The real client: it downloads what the walk names, and commits that to its store. */
#include "protocols/rrdp/rrdp.h"

#include "base/text.h"
#include "protocols/rrdp/download.h"

struct rrdp_sync {
    struct http_sync sync;
    struct rrdp_walk walk;
    struct arena arena;
    struct staging staging;
    struct rrdp_patches patches;
    ARRAY(struct rrdp_download *) downloads; /* the notification, any deltas, any snapshot */
    size_t deltas_received;

    /* From the store's notes. The files are kept as dictionaries. */
    struct http_conditions held_conditions;
    struct span held_notification;
    struct span held_delta;
    struct dictionary delta_dictionary; /* of that, once a delta is needed */

    /* The same, for the next sync */
    struct http_conditions conditions;
    struct buf notification_copy;
    struct buf delta_copy;
};

static struct request *next_request(struct http_sync *sync)
{
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    struct rrdp_fetch fetch;
    if (!rrdp_walk_next(&self->walk, &fetch))
        return NULL;
    if (fetch.kind == RRDP_NOTIFICATION) {
        fetch.request.dictionary = dictionary_of_bytes(self->held_notification);
    } else if (fetch.kind == RRDP_DELTA) {
        if (!self->delta_dictionary.exists)
            self->delta_dictionary = dictionary_of_bytes(self->held_delta);
        fetch.request.dictionary = self->delta_dictionary;
    } else {
        /* A snapshot replaces all that is held or staged. */
        staging_free(&self->staging);
        self->staging = (struct staging){0};
    }
    struct rrdp_download *download = arena_alloc(&self->arena, 1, sizeof *download);
    *download = (struct rrdp_download){.fetch = fetch,
                                       .walk = &self->walk,
                                       .arena = &self->arena,
                                       .staging = &self->staging,
                                       .patches = &self->patches};
    ARRAY_PUSH(&self->downloads, download);
    return &download->fetch.request;
}

static void take_head(struct http_sync *sync, struct request *request,
                      const struct response_head *head)
{
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    struct rrdp_download *download = (struct rrdp_download *)request;
    const struct rrdp_fetch *fetch = &download->fetch;
    /* The notification is always kept, as the next one is checked against it. */
    if (fetch->kind == RRDP_NOTIFICATION) {
        self->conditions = head->conditions;
        download->copy = sync->setup.keeps_no_objects ? NULL : &self->notification_copy;
    } else if (fetch->kind == RRDP_DELTA && head->is_dictionary && !sync->setup.keeps_no_objects &&
               fetch->link.serial == self->walk.notification.position.serial) {
        download->copy = &self->delta_copy;
    }
    rrdp_download_head(download, head);
}

static bool take_data(struct http_sync *sync, struct request *request, struct span data)
{
    (void)sync;
    return rrdp_download_data((struct rrdp_download *)request, data);
}

/* A store has only hashes, and its vault may have lost or spoilt the bytes. */
static bool read_base(const struct rrdp_sync *self, const struct rrdp_operation *operation,
                      struct buf *base)
{
    const struct vault *vault = self->sync.setup.vault;
    const struct file *held = staging_find(&self->staging, operation->file.uri);
    if (held == NULL || !digest_equal(&held->hash, &operation->replaced_hash) ||
        !vault->get(vault->context, &held->hash, base, &(struct error){0}))
        return false;
    const struct digest hash = digest_of(buf_span(base));
    return digest_equal(&hash, &held->hash);
}

/* Puts the object in the vault, where the next patch of it finds its base. */
static bool read_patch(const struct rrdp_sync *self, struct rrdp_operation *operation,
                       struct rrdp_outcome *outcome, struct error *err)
{
    const struct vault *vault = self->sync.setup.vault;
    SCOPED(buf_free) struct buf base = {0};
    SCOPED(buf_free) struct buf content = {0};
    outcome->lacks_base = !read_base(self, operation, &base);
    if (outcome->lacks_base)
        return fail(err, "the cache lacks the version of %s that a patch is against",
                    operation->file.uri);
    if (!self->patches.codec->read(&content, buf_span(&base), operation->patch, err))
        return fail_in(err, "%s", operation->file.uri);
    operation->file.hash = digest_of(buf_span(&content));
    return vault->put(vault->context, &operation->file.hash, buf_span(&content), err);
}

/* Deltas may come in any order, so all are applied once the last has come. */
static bool take_delta(struct rrdp_sync *self, struct rrdp_outcome *outcome, struct error *err)
{
    if (++self->deltas_received < self->walk.notification.deltas.count)
        return true;
    for (size_t i = 0; i < self->downloads.count; i++) {
        const struct rrdp_download *delta = self->downloads.items[i];
        for (size_t j = 0; j < delta->operations.count; j++) {
            struct rrdp_operation *operation = &delta->operations.items[j];
            if (operation->patch.len > 0 && !read_patch(self, operation, outcome, err))
                return false;
            if (!rrdp_apply(&self->staging, operation, err))
                return false;
        }
    }
    return true;
}

struct hash_comparison {
    const struct rrdp_notification *latest;
    bool differs;
};

static bool check_session(void *context, const struct rrdp_header *header, struct error *err)
{
    const struct hash_comparison *comparison = context;
    return strcmp(header->position.session, comparison->latest->position.session) == 0 ||
           fail(err, "another session");
}

static bool compare_delta(void *context, const struct rrdp_item *item, struct error *err)
{
    (void)err;
    struct hash_comparison *comparison = context;
    if (item->kind != RRDP_DELTA_LINK)
        return true;
    const struct rrdp_link *link =
        bsearch(&(struct rrdp_link){.serial = item->serial}, comparison->latest->deltas.items,
                comparison->latest->deltas.count, sizeof *link, rrdp_compare_links);
    comparison->differs |= link != NULL && !digest_equal(&link->hash, &item->hash);
    return true;
}

/*
 * RFC 9697: whether `latest` gives any delta another hash than the notification in `earlier_xml`
 * did, within one session. Bytes that cannot be read show no such change. It sorts the deltas.
 */
static bool deltas_changed(struct span earlier_xml, struct rrdp_notification *latest)
{
    if (earlier_xml.len == 0 || latest->deltas.count == 0)
        return false;
    ARRAY_SORT(&latest->deltas, rrdp_compare_links);
    struct hash_comparison comparison = {.latest = latest};
    struct error ignored;
    struct rrdp_parser *parser =
        rrdp_parser_new((struct rrdp_handler){check_session, compare_delta, &comparison});
    if (rrdp_parser_feed(parser, earlier_xml, &ignored))
        rrdp_parser_finish(parser, &ignored);
    rrdp_parser_free(parser);
    return comparison.differs;
}

static void take_end(struct http_sync *sync, struct request *request, const char *failure)
{
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    struct rrdp_download *download = (struct rrdp_download *)request;
    const struct rrdp_fetch *fetch = &download->fetch;
    rrdp_download_end(download, failure);
    struct rrdp_outcome outcome = download->outcome;
    struct error err;
    if (rrdp_outcome_is_sound(&outcome) && !rrdp_walk_has_dropped(&self->walk, fetch)) {
        if (fetch->kind == RRDP_NOTIFICATION)
            outcome.deltas_changed =
                deltas_changed(self->held_notification, &self->walk.notification);
        else if (fetch->kind == RRDP_DELTA && !take_delta(self, &outcome, &err))
            outcome.failure = err.message;
    }
    rrdp_walk_end(&self->walk, fetch, &outcome);
}

/* The delta that led to the serial which the client now has; empty if it has none. */
static struct span last_delta(const struct rrdp_sync *self)
{
    if (self->walk.update == RRDP_BY_SNAPSHOT)
        return (struct span){0};
    return self->walk.update == RRDP_BY_DELTAS ? buf_span(&self->delta_copy) : self->held_delta;
}

static bool commit(struct http_sync *sync, struct store **store, struct error *err)
{
    (void)err;
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    const struct rrdp_position *position = &self->walk.notification.position;
    if (self->walk.update == RRDP_UNMODIFIED) {
        *store = store_share(sync->setup.store);
        return true;
    }
    SCOPED(buf_free) struct buf notes = {0};
    http_conditions_encode(&notes, &self->conditions);
    der_put(&notes, DER_IA5, span_of_text(position->session));
    der_put_uint(&notes, position->serial);
    der_put(&notes, DER_OCTETS, buf_span(&self->notification_copy));
    der_put(&notes, DER_OCTETS, last_delta(self));
    *store = staging_commit(&self->staging, buf_span(&notes));
    return true;
}

/* Notes that cannot be read cost only a snapshot. */
static void read_notes(struct rrdp_sync *self)
{
    struct rrdp_position *held = &self->walk.held;
    struct der_status status = {0};
    struct der notes = {store_notes(self->sync.setup.store), &status};
    http_conditions_decode(&notes, &self->held_conditions);
    text_copy(held->session, sizeof held->session, der_take(&notes, DER_IA5));
    held->serial = der_take_uint(&notes);
    if (der_has_more(&notes)) {
        self->held_notification = der_take(&notes, DER_OCTETS);
        self->held_delta = der_take(&notes, DER_OCTETS);
    }
    if (status.malformed)
        held->serial = 0;
}

static void sync_free(struct http_sync *sync)
{
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    for (size_t i = 0; i < self->downloads.count; i++)
        ARRAY_FREE(&self->downloads.items[i]->operations);
    ARRAY_FREE(&self->downloads);
    rrdp_walk_free(&self->walk);
    buf_free(&self->notification_copy);
    buf_free(&self->delta_copy);
    staging_free(&self->staging);
    arena_free(&self->patches.arena);
    arena_free(&self->arena);
    free(self);
}

struct http_sync *rrdp_sync_new(const struct sync_setup *setup)
{
    return rrdp_sync_with(setup, NULL);
}

struct http_sync *rrdp_sync_with(const struct sync_setup *setup, const struct rrdp_codec *codec)
{
    static const struct http_sync_ops ops = {.next_request = next_request,
                                             .take_head = take_head,
                                             .take_data = take_data,
                                             .take_end = take_end,
                                             .commit = commit,
                                             .free = sync_free};
    struct rrdp_sync *self = xcalloc(1, sizeof *self);
    self->sync = (struct http_sync){.ops = &ops, .setup = *setup};
    self->walk = (struct rrdp_walk){.sync = &self->sync, .conditions = &self->held_conditions};
    self->staging.base = setup->keeps_no_objects ? NULL : setup->store;
    self->patches.codec = codec;
    read_notes(self);
    if (setup->lacks_conditions)
        self->held_conditions = (struct http_conditions){0};
    return &self->sync;
}
