#include "protocols/rrdp/rrdp.h"

#include <inttypes.h>

#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "protocols/rrdp/continuity.h"

enum { MAX_LISTED_DELTAS = 100000 };

/* The download of one file, which is parsed as it arrives. */
struct rrdp_download {
    struct request request;
    struct rrdp_sync *sync;
    enum rrdp_kind kind;
    struct rrdp_link link;
    int status;
    struct rrdp_parser *parser;
    struct digester digester;
    uint64_t received_bytes;
    uint64_t declared_bytes; /* if the client checks them */
    bool has_large_object;
    /* A delta's, held back until those before it have come. */
    ARRAY(struct rrdp_operation) operations;
    struct buf *copy; /* where its bytes are kept as a dictionary, or NULL */
    bool failed;
    struct error error;
};

struct rrdp_sync {
    struct http_sync sync;
    struct arena arena;
    struct rrdp_position held;
    struct http_conditions held_conditions;
    struct http_conditions conditions;
    struct rrdp_notification notification;
    bool is_unmodified;
    enum rrdp_update update;
    struct staging staging;
    ARRAY(struct rrdp_download *)
    fetches; /* the notification, then any deltas, then any snapshot */
    size_t next_fetch;
    size_t deltas_received;
    /* Dictionaries: those in the store's notes, and those for the next sync. */
    struct span held_notification;
    struct span held_delta;
    struct dictionary delta_dictionary;
    struct buf notification_copy;
    struct buf delta_copy;
};

static bool on_header(void *context, const struct rrdp_header *header, struct error *err)
{
    const struct rrdp_download *fetch = context;
    struct rrdp_position *announced = &fetch->sync->notification.position;
    if (header->kind != fetch->kind)
        return fail(err, "expected an RRDP %s, but this is a %s", rrdp_kind_name(fetch->kind),
                    rrdp_kind_name(header->kind));
    if (fetch->kind == RRDP_NOTIFICATION) {
        *announced = header->position;
        return true;
    }
    if (strcmp(header->position.session, announced->session) != 0)
        return fail(err, "its session_id is not the notification's");
    return header->position.serial == fetch->link.serial ||
           fail(err, "its serial is %" PRIu64 ", not %" PRIu64, header->position.serial,
                fetch->link.serial);
}

static bool take_link(struct rrdp_sync *self, const struct rrdp_item *item, struct error *err)
{
    struct rrdp_notification *notification = &self->notification;
    /* RFC 9674: a notification may not send its clients to another server. */
    if (!uri_same_origin(item->uri, self->sync.setup.url))
        return fail(err, "%s is not on the notification's own origin", item->uri);
    struct rrdp_link link = {item->serial, arena_text(&self->arena, span_of_text(item->uri)),
                             item->hash};
    if (item->kind == RRDP_DELTA_LINK) {
        if (notification->deltas.count == MAX_LISTED_DELTAS)
            return fail(err, "it lists more than the limit of %d deltas", MAX_LISTED_DELTAS);
        ARRAY_PUSH(&notification->deltas, link);
        return true;
    }
    if (notification->snapshot.url != NULL)
        return fail(err, "it names two snapshots");
    link.serial = notification->position.serial;
    notification->snapshot = link;
    return true;
}

static bool on_item(void *context, const struct rrdp_item *item, struct error *err)
{
    struct rrdp_download *fetch = context;
    struct rrdp_sync *self = fetch->sync;
    if (fetch->kind == RRDP_NOTIFICATION)
        return take_link(self, item, err);

    fetch->request.object_bytes[object_type_of(item->uri)] += item->xml_bytes;
    fetch->has_large_object |= rrdp_refuses_object(&self->sync.setup.rules, item->content.len);
    struct rrdp_operation operation = {
        .file = {.uri = item->uri,
                 .hash = digest_of(item->content),
                 .size = (uint32_t)item->content.len,
                 .mtime_s = 0},
        .is_withdrawal = item->kind == RRDP_WITHDRAW,
        .replaces = item->has_hash && fetch->kind == RRDP_DELTA,
        .replaced_hash = item->hash,
    };
    const struct vault *vault = self->sync.setup.vault;
    if (!operation.is_withdrawal &&
        !vault->put(vault->context, &operation.file.hash, item->content, err))
        return false;
    if (fetch->kind == RRDP_SNAPSHOT)
        return rrdp_apply(&self->staging, &operation, err);
    operation.file.uri = arena_text(&self->arena, span_of_text(item->uri));
    ARRAY_PUSH(&fetch->operations, operation);
    return true;
}

static void queue(struct rrdp_sync *self, enum rrdp_kind kind, struct rrdp_link link)
{
    struct rrdp_download *fetch = arena_alloc(&self->arena, 1, sizeof *fetch);
    ARRAY_PUSH(&self->fetches, fetch);
    *fetch = (struct rrdp_download){
        .request = {.url = link.url, .prerequisite = self->sync.prerequisite},
        .sync = self,
        .kind = kind,
        .link = link};
    if (kind == RRDP_NOTIFICATION && self->held.serial > 0 &&
        self->sync.setup.rules.own_snapshot_cause == CAUSE_NONE)
        fetch->request.conditions = &self->held_conditions;
    if (kind == RRDP_NOTIFICATION)
        fetch->request.dictionary = dictionary_of_bytes(self->held_notification);
    else if (kind == RRDP_DELTA)
        fetch->request.dictionary = self->delta_dictionary;
}

/* Drops the deltas that are staged or still to be sent. A snapshot replaces all that is held. */
static void turn_to_snapshot(struct rrdp_sync *self, enum cause cause, const char *why)
{
    struct error reason;
    cause_explain(cause, &(struct cause_facts){.rules = &self->sync.setup.rules}, &reason);
    if (cause != CAUSE_NONE)
        http_sync_tell(&self->sync, "it takes the snapshot, as %s",
                       why != NULL ? why : reason.message);
    self->update = RRDP_BY_SNAPSHOT;
    self->sync.snapshot_cause = cause;
    self->next_fetch = self->fetches.count;
    staging_free(&self->staging);
    self->staging = (struct staging){0};
    queue(self, RRDP_SNAPSHOT, self->notification.snapshot);
}

/* NULL if the cause says all. */
static const char *what_was_wrong(const struct rrdp_sync *self, enum cause cause)
{
    if (cause != CAUSE_BAD_DELTA)
        return NULL;
    return self->notification.position.serial < self->held.serial
               ? "the serial went back"
               : "a delta that was listed before has another hash now";
}

static bool follow_notification(struct rrdp_sync *self, struct error *err)
{
    struct rrdp_notification *notification = &self->notification;
    if (notification->snapshot.url == NULL)
        return fail(err, "it names no snapshot");
    enum cause cause = CAUSE_BAD_DELTA;
    self->update =
        rrdp_deltas_changed(self->held_notification, notification)
            ? RRDP_BY_SNAPSHOT
            : rrdp_choose_update(&self->held, &self->sync.setup.rules, notification, &cause);
    /* A serial that went back is ignored whole. */
    self->is_unmodified =
        self->update == RRDP_UP_TO_DATE && notification->position.serial != self->held.serial;
    if (self->update == RRDP_BY_DELTAS)
        self->delta_dictionary = dictionary_of_bytes(self->held_delta);
    for (size_t i = 0; self->update == RRDP_BY_DELTAS && i < notification->deltas.count; i++)
        queue(self, RRDP_DELTA, notification->deltas.items[i]);
    if (self->update == RRDP_BY_SNAPSHOT)
        turn_to_snapshot(self, cause, what_was_wrong(self, cause));
    return true;
}

static bool apply_deltas(struct rrdp_sync *self, struct error *err)
{
    for (size_t i = 1; i < self->fetches.count; i++) {
        const struct rrdp_download *delta = self->fetches.items[i];
        for (size_t j = 0; j < delta->operations.count; j++) {
            if (!rrdp_apply(&self->staging, &delta->operations.items[j], err))
                return false;
        }
    }
    return true;
}

static struct request *rrdp_next_request(struct http_sync *sync)
{
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    return self->next_fetch < self->fetches.count
               ? &self->fetches.items[self->next_fetch++]->request
               : NULL;
}

static void rrdp_take_head(struct http_sync *sync, struct request *request,
                           const struct response_head *head)
{
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    struct rrdp_download *fetch = (struct rrdp_download *)request;
    fetch->status = head->status;
    if (head->status != 200)
        return;
    fetch->declared_bytes = sync->setup.rules.checks_length ? head->length : 0;
    /* The notification is always kept, as the next one is checked against it. */
    if (fetch->kind == RRDP_NOTIFICATION) {
        self->conditions = head->conditions;
        fetch->copy = &self->notification_copy;
    } else if (fetch->kind == RRDP_DELTA && head->is_dictionary &&
               fetch->link.serial == self->notification.position.serial) {
        fetch->copy = &self->delta_copy;
    }
    digester_start(&fetch->digester);
    fetch->parser = rrdp_parser_new((struct rrdp_handler){on_header, on_item, fetch});
}

static bool is_abandoned(const struct rrdp_download *fetch)
{
    return fetch->sync->sync.failed ||
           (fetch->kind == RRDP_DELTA && fetch->sync->update != RRDP_BY_DELTAS);
}

static bool is_oversized(const struct rrdp_download *fetch)
{
    return rrdp_is_oversized(&fetch->sync->sync.setup.rules,
                             MAX_OF(fetch->received_bytes, fetch->declared_bytes));
}

static void extend_copy(struct rrdp_download *fetch, struct span data)
{
    if (data.len <= DICTIONARY_MAX_BYTES - fetch->copy->len) {
        buf_add(fetch->copy, data);
    } else {
        buf_free(fetch->copy);
        fetch->copy = NULL;
    }
}

static bool rrdp_take_data(struct http_sync *sync, struct request *request, struct span data)
{
    struct rrdp_download *fetch = (struct rrdp_download *)request;
    if (fetch->failed || fetch->parser == NULL || sync->failed)
        return false;
    fetch->received_bytes += data.len;
    if (is_oversized(fetch)) {
        if (fetch->kind != RRDP_DELTA)
            sync->oversized_url = request->url;
        fetch->failed = true;
        return fail(&fetch->error, RRDP_OVERSIZED_FORMAT, sync->setup.rules.most_file_bytes);
    }
    /* A delta that is on its way is read to its end, which keeps the connection usable. */
    if (is_abandoned(fetch))
        return true;
    digester_add(&fetch->digester, data);
    if (fetch->copy != NULL)
        extend_copy(fetch, data);
    fetch->failed = !rrdp_parser_feed(fetch->parser, data, &fetch->error);
    return !fetch->failed;
}

static bool check_download(struct rrdp_download *fetch, const char *failure, struct error *err)
{
    if (fetch->failed)
        return fail(err, "%s", fetch->error.message);
    if (fetch->status != 200 && fetch->status != 0)
        return fail(err, "HTTP status %d", fetch->status);
    if (failure != NULL || fetch->parser == NULL)
        return fail(err, "%s", failure != NULL ? failure : "no response");
    if (fetch->has_large_object)
        return fail(err, RRDP_LARGE_OBJECT_FORMAT, fetch->sync->sync.setup.rules.most_object_bytes);
    const struct digest hash = digester_finish(&fetch->digester);
    return rrdp_parser_finish(fetch->parser, err) &&
           (fetch->kind == RRDP_NOTIFICATION || digest_equal(&hash, &fetch->link.hash) ||
            fail(err, "its hash is not the one that the notification gives"));
}

static bool advance(struct rrdp_sync *self, struct rrdp_download *fetch, const char *failure,
                    struct error *err)
{
    if (fetch->status == 304 && fetch->request.conditions != NULL && failure == NULL) {
        self->is_unmodified = true;
        return true;
    }
    bool ok = check_download(fetch, failure, err);
    if (fetch->kind == RRDP_NOTIFICATION)
        return ok && follow_notification(self, err);
    if (fetch->kind == RRDP_SNAPSHOT) {
        self->sync.refused_object = fetch->has_large_object;
        return ok;
    }
    if (ok && ++self->deltas_received == self->notification.deltas.count)
        ok = apply_deltas(self, err);
    const enum cause cause =
        fetch->has_large_object ? CAUSE_LARGE_OBJECT_IN_DELTA : CAUSE_BAD_DELTA;
    if (ok)
        return true;
    struct error why = *err;
    error_prefix(&why, "a delta failed: %s", fetch->request.url);
    turn_to_snapshot(self, is_oversized(fetch) ? CAUSE_LARGE_DELTA : cause, why.message);
    return true;
}

static void rrdp_take_end(struct http_sync *sync, struct request *request, const char *failure)
{
    struct rrdp_download *fetch = (struct rrdp_download *)request;
    struct error err;
    if (!is_abandoned(fetch) && !advance(fetch->sync, fetch, failure, &err)) {
        error_prefix(&err, "%s", request->url);
        http_sync_fail(sync, &err);
    }
    rrdp_parser_free(fetch->parser);
    fetch->parser = NULL;
}

/* The delta that led to the serial which the client now has; empty if it has none. */
static struct span last_delta(const struct rrdp_sync *self)
{
    if (self->update == RRDP_BY_SNAPSHOT)
        return (struct span){0};
    return self->update == RRDP_BY_DELTAS ? buf_span(&self->delta_copy) : self->held_delta;
}

static bool rrdp_commit(struct http_sync *sync, struct store **store, struct error *err)
{
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    if (self->is_unmodified) {
        *store = store_share(sync->setup.store);
        return true;
    }
    struct buf notes = {0};
    http_conditions_encode(&notes, &self->conditions);
    der_put(&notes, DER_IA5, span_of_text(self->notification.position.session));
    der_put_uint(&notes, self->notification.position.serial);
    der_put(&notes, DER_OCTETS, buf_span(&self->notification_copy));
    der_put(&notes, DER_OCTETS, last_delta(self));
    (void)err;
    *store = staging_commit(&self->staging, buf_span(&notes));
    buf_free(&notes);
    return true;
}

/* Notes that cannot be read cost only a snapshot. */
static void read_notes(struct rrdp_sync *self)
{
    struct der_status status = {0};
    struct der notes = {store_notes(self->sync.setup.store), &status};
    http_conditions_decode(&notes, &self->held_conditions);
    text_copy(self->held.session, sizeof self->held.session, der_take(&notes, DER_IA5));
    self->held.serial = der_take_uint(&notes);
    if (der_has_more(&notes)) {
        self->held_notification = der_take(&notes, DER_OCTETS);
        self->held_delta = der_take(&notes, DER_OCTETS);
    }
    if (status.malformed)
        self->held.serial = 0;
}

static void rrdp_free(struct http_sync *sync)
{
    struct rrdp_sync *self = (struct rrdp_sync *)sync;
    for (size_t i = 0; i < self->fetches.count; i++)
        ARRAY_FREE(&self->fetches.items[i]->operations);
    ARRAY_FREE(&self->fetches);
    ARRAY_FREE(&self->notification.deltas);
    buf_free(&self->notification_copy);
    buf_free(&self->delta_copy);
    staging_free(&self->staging);
    arena_free(&self->arena);
    free(self);
}

struct http_sync *rrdp_sync_new(const struct sync_setup *setup)
{
    static const struct http_sync_ops ops = {.next_request = rrdp_next_request,
                                             .take_head = rrdp_take_head,
                                             .take_data = rrdp_take_data,
                                             .take_end = rrdp_take_end,
                                             .commit = rrdp_commit,
                                             .free = rrdp_free};
    struct rrdp_sync *self = xcalloc(1, sizeof *self);
    self->sync = (struct http_sync){.ops = &ops, .setup = *setup};
    self->staging.base = setup->store;
    read_notes(self);
    queue(self, RRDP_NOTIFICATION, (struct rrdp_link){.url = setup->url});
    return &self->sync;
}
