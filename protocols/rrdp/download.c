#include "protocols/rrdp/download.h"

#include <inttypes.h>

#include "corpus/catalogue/uri.h"

enum { MAX_LISTED_DELTAS = 100000, MAX_PATCHED_GIB = 8 };

bool rrdp_apply(struct staging *staging, const struct rrdp_operation *operation, struct error *err)
{
    const char *uri = operation->file.uri;
    const struct file *held = staging_find(staging, uri);
    if (!operation->replaces && held != NULL)
        return fail(err, "%s is published as new, but is there already", uri);
    if (operation->replaces &&
        (held == NULL || !digest_equal(&held->hash, &operation->replaced_hash)))
        return fail(err, "%s is not there with the hash that the delta names", uri);
    if (!operation->is_withdrawal)
        return staging_put(staging, &operation->file, err);
    staging_remove(staging, uri);
    return true;
}

static bool on_header(void *context, const struct rrdp_header *header, struct error *err)
{
    const struct rrdp_download *self = context;
    const struct rrdp_fetch *fetch = &self->fetch;
    struct rrdp_position *announced = &self->walk->notification.position;
    if (header->kind != fetch->kind)
        return fail(err, "expected an RRDP %s, but this is a %s", rrdp_kind_name(fetch->kind),
                    rrdp_kind_name(header->kind));
    if (fetch->kind == RRDP_NOTIFICATION)
        *announced = header->position;
    else if (strcmp(header->position.session, announced->session) != 0)
        return fail(err, "its session_id is not the notification's");
    else if (header->position.serial != fetch->link.serial)
        return fail(err, "its serial is %" PRIu64 ", not %" PRIu64, header->position.serial,
                    fetch->link.serial);
    return true;
}

static bool on_link(void *context, const struct rrdp_item *item, struct error *err)
{
    const struct rrdp_download *self = context;
    struct rrdp_notification *notification = &self->walk->notification;
    /* RFC 9674: a notification may not send its clients to another server. */
    if (!uri_same_origin(item->uri, self->fetch.request.url))
        return fail(err, "%s is not on the notification's own origin", item->uri);
    struct rrdp_link link = {.serial = item->serial,
                             .url = arena_text(self->arena, span_of_text(item->uri)),
                             .hash = item->hash};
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

/* A few bytes can make a whole object, so a limit on a file's size bounds too little. */
static bool keep_patch(struct rrdp_patches *patches, struct span patch,
                       struct rrdp_operation *operation, struct error *err)
{
    if (!patches->codec->read_size(patch, &operation->file.size, err))
        return fail_in(err, "%s", operation->file.uri);
    patches->bytes += patch.len + operation->file.size;
    if (patches->bytes > (uint64_t)MAX_PATCHED_GIB << 30)
        return fail(err, "the patches inflate past the limit of %d GiB for one sync",
                    MAX_PATCHED_GIB);
    operation->patch = span_of(arena_copy(&patches->arena, patch.data, patch.len, 1), patch.len);
    return true;
}

static bool on_change(void *context, const struct rrdp_item *item, struct error *err)
{
    struct rrdp_download *self = context;
    const struct sync_setup *setup = &self->walk->sync->setup;
    self->fetch.request.object_bytes[object_type_of(item->uri)] += item->xml_bytes;
    struct rrdp_operation operation = {
        .file = {.uri = item->uri,
                 .hash = digest_of(item->content),
                 .size = (uint32_t)item->content.len},
        .is_withdrawal = item->kind == RRDP_WITHDRAW,
        .replaces = item->has_hash && self->fetch.kind == RRDP_DELTA,
        .replaced_hash = item->hash,
    };
    if (item->is_patch && !keep_patch(self->patches, item->content, &operation, err))
        return false;
    self->outcome.has_large_object |= rrdp_refuses_object(&setup->rules, operation.file.size);
    if (!operation.is_withdrawal && !item->is_patch &&
        !setup->vault->put(setup->vault->context, &operation.file.hash, item->content, err))
        return false;
    if (self->fetch.kind == RRDP_SNAPSHOT)
        return rrdp_apply(self->staging, &operation, err);
    operation.file.uri = arena_text(self->arena, span_of_text(item->uri));
    ARRAY_PUSH(&self->operations, operation);
    return true;
}

void rrdp_download_head(struct rrdp_download *download, const struct response_head *head)
{
    download->status = head->status;
    if (head->status != 200)
        return;
    if (download->walk->sync->setup.rules.checks_length)
        download->declared_bytes = head->length;
    digester_start(&download->digester);
    download->parser = rrdp_parser_new((struct rrdp_handler){
        on_header, download->fetch.kind == RRDP_NOTIFICATION ? on_link : on_change, download});
    rrdp_parser_allow(download->parser, download->patches->codec);
}

static bool is_parsed(const struct rrdp_download *self)
{
    return self->fetch.kind == RRDP_NOTIFICATION || !self->walk->sync->setup.keeps_no_objects;
}

static void extend_copy(struct rrdp_download *self, struct span data)
{
    if (data.len <= DICTIONARY_MAX_BYTES - self->copy->len) {
        buf_add(self->copy, data);
    } else {
        buf_free(self->copy);
        self->copy = NULL;
    }
}

bool rrdp_download_data(struct rrdp_download *download, struct span data)
{
    const struct http_sync *sync = download->walk->sync;
    struct rrdp_outcome *outcome = &download->outcome;
    if (outcome->failure != NULL || download->parser == NULL || sync->failed)
        return false;
    download->received_bytes += data.len;
    outcome->is_oversized = rrdp_is_oversized(
        &sync->setup.rules, MAX_OF(download->received_bytes, download->declared_bytes));
    if (outcome->is_oversized)
        return false;
    /* A delta that is on its way is read to its end, which keeps the connection usable. */
    if (rrdp_walk_has_dropped(download->walk, &download->fetch))
        return true;
    digester_add(&download->digester, data);
    if (download->copy != NULL)
        extend_copy(download, data);
    if (is_parsed(download) && !rrdp_parser_feed(download->parser, data, &download->error))
        outcome->failure = download->error.message;
    return outcome->failure == NULL;
}

static bool check_whole(struct rrdp_download *self, const char *failure, struct error *err)
{
    if (self->status != 200 && self->status != 0)
        return fail(err, "HTTP status %d", self->status);
    if (failure != NULL)
        return fail(err, "%s", failure);
    if (self->parser == NULL)
        return fail(err, "no response");
    /* The walk refuses such a file, whatever else is wrong with it. */
    if (self->outcome.has_large_object)
        return true;
    if (is_parsed(self) && !rrdp_parser_finish(self->parser, err))
        return false;
    if (self->fetch.kind == RRDP_NOTIFICATION)
        return self->walk->notification.snapshot.url != NULL || fail(err, "it names no snapshot");
    const struct digest hash = digester_finish(&self->digester);
    return digest_equal(&hash, &self->fetch.link.hash) ||
           fail(err, "its hash is not the one that the notification gives");
}

void rrdp_download_end(struct rrdp_download *download, const char *failure)
{
    struct rrdp_outcome *outcome = &download->outcome;
    const bool is_wanted = !rrdp_walk_has_dropped(download->walk, &download->fetch);
    if (download->status == 304 && download->fetch.request.conditions != NULL && failure == NULL)
        outcome->is_unmodified = true;
    else if (is_wanted && outcome->failure == NULL &&
             !check_whole(download, failure, &download->error))
        outcome->failure = download->error.message;
    rrdp_parser_free(download->parser);
    download->parser = NULL;
}
