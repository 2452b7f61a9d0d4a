/*
 * An Erik client over HTTP: it sends what its walk asks for, and checks what comes back.
 *
 * Where the draft is open, or implementations differ, this client and the relay choose as follows:
 * - Partitions are published in the order of their hashes, and accepted in any.
 * - Only a manifest's signedObject location is published, but more are accepted.
 * - The time in a segment's URL is its own start. A span in which nothing arrived has no segment.
 * - The client fetches the segments after the one that ends with the index that it holds. Failing
 *   that, it starts from the one that was still growing at its last sync.
 * - The segment index changes whenever the index does, so the request for it is not conditional.
 * - Manifests under 1,000 B are listed, with a warning.
 * - A file that is not one ASN.1 element is left out of buffers, and served by hash.
 * - A request that gives 404 is charged, and is repeated at every sync.
 */
#include "protocols/erik/erik.h"

#include "base/text.h"
#include "corpus/design/design.h"
#include "protocols/common/ledger.h"
#include "protocols/erik/commit.h"
#include "protocols/erik/kept_nodes.h"
#include "protocols/erik/reader.h"

struct erik_download {
    struct request request;
    struct erik_fetch plan;
    struct buf url;
    int status;
    struct buf body; /* of a buffer, only the object that is not yet whole */
    bool failed;
    struct error error;
};

struct erik_sync {
    struct http_sync sync;
    struct span base_url;
    bool has_left_first_relay;
    struct erik_walk walk;
    struct erik_memory learnt; /* but for the manifests, which the walk has */
    struct map kept_nodes;
    struct dictionary tree_dictionary; /* for any node: the held index, with all under it */
};

static bool is_buffer(enum fetch_kind kind)
{
    return kind == FETCH_SNAPSHOT || kind == FETCH_SEGMENT;
}

static struct request *erik_next_request(struct http_sync *sync)
{
    struct erik_sync *self = (struct erik_sync *)sync;
    struct erik_fetch next;
    if (!erik_walk_next(&self->walk, &next))
        return NULL;

    next.asks_second_relay |= self->has_left_first_relay;
    struct buf url = {0};
    buf_add(&url,
            next.asks_second_relay ? span_of_text(sync->setup.second_origin) : self->base_url);
    erik_walk_add_path(&url, &self->walk, &next);
    struct erik_download *fetch = xmalloc(sizeof *fetch);
    *fetch = (struct erik_download){.request = {.url = buf_text(&url),
                                                .may_be_gzip_file = is_buffer(next.kind),
                                                .prerequisite = next.prerequisite},
                                    .plan = next,
                                    .url = url};
    if (next.want != NULL)
        fetch->request.hash = next.want->hash;
    if (next.kind == FETCH_INDEX && self->walk.held.has_synced)
        fetch->request.conditions = &self->walk.held.conditions;
    if (next.kind == FETCH_INDEX)
        fetch->request.dictionary = dictionary_of_bytes(self->walk.held.index_bytes);
    else if (next.want != NULL && next.want->purpose == PURPOSE_METADATA)
        fetch->request.dictionary = self->tree_dictionary;
    else if (next.want != NULL)
        fetch->request.dictionary = dictionary_of_file(next.want->predecessor);
    return &fetch->request;
}

static void erik_take_head(struct http_sync *sync, struct request *request,
                           const struct response_head *head)
{
    struct erik_download *fetch = (struct erik_download *)request;
    fetch->status = head->status;
    if (fetch->plan.kind == FETCH_INDEX && head->status == 200)
        ((struct erik_sync *)sync)->learnt.conditions = head->conditions;
}

/* Takes every whole object off the front of a buffer. */
static bool unpack(struct erik_sync *self, struct erik_download *fetch, struct error *err)
{
    struct span rest = buf_span(&fetch->body);
    size_t len = 0;
    enum der_extent extent;
    while ((extent = design_measure(rest, &len)) == DER_WHOLE) {
        const struct span object = span_take(&rest, len);
        const bool is_node = erik_sniff(object) != ERIK_KIND_COUNT;
        if (!is_node)
            fetch->request.object_bytes[design_sniff(object)] += len;
        else if (fetch->plan.kind != FETCH_SEGMENT)
            continue;
        if (!erik_read_buffered(&self->walk, object, is_node, err))
            return false;
    }
    buf_drop_front(&fetch->body, fetch->body.len - rest.len);
    if (extent == DER_TOO_DEEP)
        return fail(err, DER_TOO_DEEP_MESSAGE);
    if (extent == DER_BROKEN)
        return fail(err, "the buffer is not a sequence of objects");
    return true;
}

static bool take_body(struct erik_sync *self, struct erik_download *fetch, struct span data,
                      struct error *err)
{
    const struct erik_fetch *planned = &fetch->plan;
    if (planned->want != NULL && planned->want->purpose < OBJECT_TYPE_COUNT)
        fetch->request.object_bytes[planned->want->purpose] += data.len;
    buf_add(&fetch->body, data);
    if (is_buffer(planned->kind) && !unpack(self, fetch, err))
        return false;
    if (fetch->body.len > OBJECT_MAX_BYTES)
        return fail(err, "larger than the limit of %d MiB for one object", OBJECT_MAX_BYTES >> 20);
    return true;
}

static bool erik_take_data(struct http_sync *sync, struct request *request, struct span data)
{
    struct erik_download *fetch = (struct erik_download *)request;
    if (sync->failed || fetch->failed || fetch->status != 200)
        return false;
    fetch->failed = !take_body((struct erik_sync *)sync, fetch, data, &fetch->error);
    return !fetch->failed;
}

static bool check_download(const struct erik_download *fetch, const char *failure,
                           struct error *err)
{
    if (fetch->failed)
        return fail(err, "%s", fetch->error.message);
    if (fetch->status != 200 && fetch->status != 0)
        return fail(err, "HTTP status %d", fetch->status);
    return failure == NULL || fail(err, "%s", failure);
}

static bool decode_for_host(const struct erik_sync *self, const struct erik_download *fetch,
                            enum erik_kind kind, struct erik_message *message, struct error *err)
{
    if (!erik_decode(buf_span(&fetch->body), kind, message, err))
        return false;
    if (!text_equal_fold(message->fqdn, self->walk.fqdn))
        return fail(err, "its scope is %.*s, not %.*s", SPAN_ARGS(message->fqdn),
                    SPAN_ARGS(self->walk.fqdn));
    message->fqdn = self->walk.fqdn; /* which outlives the body */
    return true;
}

static bool follow_index(struct erik_sync *self, const struct erik_download *fetch,
                         const char *failure, struct error *err)
{
    const struct erik_memory *held = &self->walk.held;
    if (fetch->status == 304 && fetch->request.conditions != NULL) {
        self->learnt.conditions = held->conditions;
        self->learnt.index = held->index;
        self->learnt.index_bytes = held->index_bytes;
        self->learnt.node_bytes = held->node_bytes;
        return erik_walk_compare(&self->walk, true, err);
    }
    if (fetch->status == 404 && self->sync.setup.absent_is_empty)
        return erik_walk_compare(&self->walk, false, err);
    if (!check_download(fetch, failure, err) ||
        !decode_for_host(self, fetch, ERIK_INDEX, &self->walk.index, err))
        return false;
    if (erik_recall_nodes(&self->walk, &self->kept_nodes)) {
        self->tree_dictionary = dictionary_of_bytes(held->index_bytes);
        self->tree_dictionary.listed = &self->kept_nodes;
    }
    self->learnt.index = digest_of(buf_span(&fetch->body));
    self->learnt.index_bytes = span_of(
        arena_copy(&self->walk.arena, fetch->body.data, fetch->body.len, 1), fetch->body.len);
    const struct file index = {.hash = self->learnt.index, .size = (uint32_t)fetch->body.len};
    return erik_walk_take_index(&self->walk, &index, self->walk.index.entries.count,
                                held->manifests.count > 0, err);
}

static bool follow_segment_index(struct erik_sync *self, const struct erik_download *fetch,
                                 struct error *err)
{
    SCOPED(erik_message_free) struct erik_message segments = {0};
    if (!decode_for_host(self, fetch, ERIK_SEGMENT_INDEX, &segments, err))
        return false;
    erik_walk_take_segment_index(&self->walk, &segments);
    return true;
}

/* Whether a response is whole and genuine, as far as it shows by itself. */
static bool is_sound(const struct erik_sync *self, const struct erik_download *fetch,
                     const char *failure)
{
    struct error ignored;
    if (fetch->status == 304 && fetch->request.conditions != NULL)
        return true;
    if (!check_download(fetch, failure, &ignored))
        return false;
    if (fetch->plan.want != NULL) {
        const struct digest hash = digest_of(buf_span(&fetch->body));
        return digest_equal(&hash, fetch->plan.want->hash);
    }
    if (is_buffer(fetch->plan.kind))
        return true;
    const enum erik_kind kind = fetch->plan.kind == FETCH_INDEX ? ERIK_INDEX : ERIK_SEGMENT_INDEX;
    SCOPED(erik_message_free) struct erik_message message = {0};
    return decode_for_host(self, fetch, kind, &message, &ignored);
}

/*
 * Any relay may give any object, so what has come is kept. A relay that only lacks one object is
 * still asked for the others. A buffer of which a part has come is left for the walk to complete.
 * True if the fetch is made again.
 */
static bool turn_to_second_relay(struct erik_sync *self, const struct erik_download *fetch)
{
    struct erik_fetch again = fetch->plan;
    again.prerequisite = self->sync.prerequisite;
    again.asks_second_relay = self->sync.asked_second_relay = true;
    self->has_left_first_relay |= again.want == NULL || fetch->status != 404;
    if (is_buffer(again.kind) && fetch->status == 200)
        return false;
    ARRAY_PUSH(&self->walk.planned, again);
    return true;
}

static bool follow_by_hash(struct erik_sync *self, const struct erik_download *fetch,
                           const char *failure, struct error *err)
{
    struct erik_want *want = fetch->plan.want;
    if (fetch->status == 404) {
        if (want->purpose != PURPOSE_METADATA)
            http_sync_tell(&self->sync,
                           "the relay lacks %s, so the cache lacks a %s that is listed; the next "
                           "sync asks again",
                           fetch->request.url, object_type_name((enum object_type)want->purpose));
        return erik_walk_not_found(&self->walk, want, err);
    }
    if (!check_download(fetch, failure, err))
        return false;
    return erik_read_fetched(&self->walk, want, buf_span(&fetch->body),
                             fetch->request.is_hash_checked, err);
}

/* Buffers only save requests: whatever a failed one did not bring, the walk will fetch. */
static bool follow_prefetch(struct erik_sync *self, const struct erik_download *fetch,
                            const char *failure, struct error *err)
{
    struct error why;
    bool is_whole = check_download(fetch, failure, &why);
    if (is_whole && is_buffer(fetch->plan.kind) && fetch->body.len > 0)
        is_whole = fail(&why, "it ends within an object");
    if (!is_whole)
        http_sync_tell(
            &self->sync,
            "a buffer was not used, or not all of it, so objects are fetched by hash: %s: %s",
            fetch->request.url, why.message);
    else if (fetch->plan.kind == FETCH_SEGMENT_INDEX && !follow_segment_index(self, fetch, err))
        return false;
    return erik_walk_end_prefetch(&self->walk, err);
}

static bool advance(struct erik_sync *self, const struct erik_download *fetch, const char *failure,
                    struct error *err)
{
    const bool has_other_relay =
        self->sync.setup.second_origin != NULL && !fetch->plan.asks_second_relay;
    if (has_other_relay && !is_sound(self, fetch, failure) && turn_to_second_relay(self, fetch))
        return true;
    if (fetch->plan.kind == FETCH_INDEX)
        return follow_index(self, fetch, failure, err);
    if (fetch->plan.want != NULL)
        return follow_by_hash(self, fetch, failure, err);
    return follow_prefetch(self, fetch, failure, err);
}

static void erik_take_end(struct http_sync *sync, struct request *request, const char *failure)
{
    struct erik_download *fetch = (struct erik_download *)request;
    struct error err;
    if (!sync->failed && !advance((struct erik_sync *)sync, fetch, failure, &err)) {
        error_prefix(&err, "%s", request->url);
        http_sync_fail(sync, &err);
    }
    buf_free(&fetch->url);
    buf_free(&fetch->body);
    free(fetch);
}

static bool erik_commit(struct http_sync *sync, struct store **store, struct error *err)
{
    struct erik_sync *self = (struct erik_sync *)sync;
    self->learnt.synced_s = sync->setup.now_s;
    SCOPED(buf_free) struct buf nodes = {0};
    if (self->learnt.node_bytes.len == 0) {
        erik_keep_nodes(&nodes, &self->walk, &self->kept_nodes, self->learnt.index_bytes);
        self->learnt.node_bytes = buf_span(&nodes);
    }
    return erik_commit_walk(&self->walk, self->learnt, store, err);
}

static void erik_free(struct http_sync *sync)
{
    struct erik_sync *self = (struct erik_sync *)sync;
    erik_walk_free(&self->walk);
    map_free(&self->kept_nodes);
    free(self);
}

static struct http_sync *sync_new(const struct sync_setup *setup, enum erik_strategy strategy)
{
    static const struct http_sync_ops ops = {.next_request = erik_next_request,
                                             .take_head = erik_take_head,
                                             .take_data = erik_take_data,
                                             .take_end = erik_take_end,
                                             .commit = erik_commit,
                                             .free = erik_free};
    struct erik_sync *self = xcalloc(1, sizeof *self);
    self->sync = (struct http_sync){.ops = &ops, .setup = *setup};
    const char *path = strstr(setup->url, ERIK_INDEX_PATH);
    if (path == NULL) {
        self->sync.failed = true;
        error_set(&self->sync.error, "%s is not the URL of an Erik index", setup->url);
        return &self->sync;
    }
    self->base_url = span_of(setup->url, (size_t)(path - setup->url));
    self->walk = erik_walk_of(&self->sync, &erik_byte_reader,
                              span_of_text(path + strlen(ERIK_INDEX_PATH)), strategy);
    self->walk.held = erik_memory_decode(store_notes(setup->store), &self->walk.arena);
    erik_walk_begin(&self->walk);
    return &self->sync;
}

struct http_sync *erik_sync_new(const struct sync_setup *setup)
{
    return sync_new(setup, ERIK_BY_HASH);
}

struct http_sync *erik_prefetching_sync_new(const struct sync_setup *setup)
{
    return sync_new(setup, ERIK_PREFETCHING);
}

struct http_sync *erik_adaptive_sync_new(const struct sync_setup *setup)
{
    return sync_new(setup, ERIK_ADAPTIVE);
}
