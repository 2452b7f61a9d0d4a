#include "protocols/erik/estimated_client.h"

#include <math.h>

#include "corpus/catalogue/uri.h"
#include "protocols/erik/erik.h"
#include "protocols/erik/estimated_reader.h"
#include "protocols/estimate/revision.h"

struct erik_estimated_client {
    struct estimated_client client;
    struct erik_estimated_reader reader;
    struct body empty_body;
    struct buf url;
    size_t source;
};

struct erik_estimated_fetch {
    struct request request;
    struct erik_fetch plan;
    int status;
    uint32_t size;
};

static struct body_part part_of(const struct erik_estimated_client *self, const struct file *file)
{
    const struct erik_node *node = erik_node_of(file);
    if (node == NULL)
        return body_part_of((struct file_change){.after = file}, file->size);
    const struct erik_tree *tree = &self->reader.host->tree;
    const void *name = node->slot != NULL ? (const void *)node->slot : tree;
    return (struct body_part){.change = {.after = file},
                              .plain_bytes = file->size,
                              .type = OBJECT_TYPE_COUNT + node->kind,
                              .name = name,
                              .issuer = tree,
                              .kin = file->size >= LONG_PART_BYTES ? (uintptr_t)name : 0};
}

/* Makes the real client's offer. Gives what the relay would then use as the dictionary, or NULL. */
static const struct file *offer_dictionary(const struct erik_estimated_client *self,
                                           const struct file *file,
                                           struct erik_estimated_fetch *fetch)
{
    const struct erik_node *node = erik_node_of(file);
    const struct erik_node *index = self->reader.held_index;
    const struct file *held = index != NULL ? &index->object.file : NULL;
    if (node == NULL)
        held = fetch->plan.want->predecessor;
    fetch->request.dictionary = dictionary_of_file(held);
    if (!fetch->request.dictionary.exists)
        return NULL;
    /* The walk has only a copy of a manifest's facts. */
    if (node == NULL)
        return corpus_find(self->reader.estimate->estimator->setup.corpus, &held->hash);
    if (node->slot == NULL)
        return held;
    const struct erik_node *replaced = erik_held_in_place_of(&self->reader, node);
    if (replaced == NULL || !dictionary_of_file(&replaced->object.file).exists)
        return NULL;
    return &replaced->object.file;
}

static struct revision revision_of_node(const struct erik_node *held, const struct erik_node *node)
{
    uint64_t fresh = 0;
    for (size_t i = 0, at = 0; i < node->children.count; i++)
        fresh += !erik_lists_next(held->children, &at, node->children.items[i]);
    return (struct revision){.change = {&held->object.file, &node->object.file},
                             .type = OBJECT_TYPE_COUNT + node->kind,
                             .fresh_bytes = fresh * 2 * DIGEST_BYTES};
}

static bool send_against(const struct erik_estimated_client *self, struct file_change change,
                         struct estimated_response *response, struct error *err)
{
    struct revision revision;
    double bytes = 0;
    if (erik_node_of(change.after) != NULL)
        revision = revision_of_node(erik_node_of(change.before), erik_node_of(change.after));
    else if (!revision_of(change, &revision, err))
        return false;
    if (!revision_estimate(&self->empty_body, &revision, &bytes, err))
        return false;
    response->is_against_dictionary = true;
    response->sent_bytes = MIN_OF((uint64_t)llround(bytes), change.after->size);
    return true;
}

static bool respond_with_file(struct erik_estimated_client *self, const struct file *file,
                              struct erik_estimated_fetch *fetch,
                              struct estimated_response *response, struct error *err)
{
    response->resource.id = file->hash;
    response->resource.modified_s = file->mtime_s;
    const struct file *held = NULL;
    if (self->reader.estimate->trace->options.compression == COMPRESSION_DICTIONARY) {
        held = offer_dictionary(self, file, fetch);
        response->resource.dictionary_match = fetch->plan.kind == FETCH_INDEX
                                                  ? strstr(response->url, ERIK_INDEX_PATH)
                                                  : ERIK_HASH_PATH "*";
    }
    if (response->status != 200)
        return true;
    const struct body_part part = part_of(self, file);
    response->resource.size = fetch->size = file->size;
    if (part.type < OBJECT_TYPE_COUNT) {
        response->object = file;
        fetch->request.object_bytes[part.type] = file->size;
    }
    response->sent_bytes = file->size;
    if (!transfer_may_compress(&self->reader.estimate->trace->options, file->size))
        return true;
    if (held != NULL)
        return send_against(self, (struct file_change){held, file}, response, err);
    return body_estimate_alone(&self->empty_body, &part, &response->sent_bytes, err);
}

static bool compress_buffer(const struct erik_estimated_client *self, struct file_set files,
                            uint64_t plain_bytes, uint64_t *sent_bytes, struct error *err)
{
    SCOPED(body_free) struct body body = self->empty_body;
    SCOPED(buf_free) struct buf plain = {0};
    const bool is_exact = sampler_affords(body.sampler, plain_bytes);
    for (size_t i = 0; i < files.count; i++) {
        if (object_of(files.items[i])->is_unframed)
            continue;
        const struct body_part part = part_of(self, files.items[i]);
        if (is_exact ? !object_read(files.items[i], &plain, err) : !body_add(&body, &part, err))
            return false;
    }
    if (is_exact)
        body.sent_bytes = body_compressed_size(&body, buf_span(&plain));
    *sent_bytes = MIN_OF((uint64_t)llround(body.sent_bytes), plain_bytes);
    return true;
}

/* The walk gets the objects at once, as it does nothing with them before all buffers are over. */
static bool respond_with_buffer(struct erik_estimated_client *self, struct file_set files,
                                struct erik_sent_segment *known, struct erik_estimated_fetch *fetch,
                                struct estimated_response *response, struct error *err)
{
    const struct journals *journals = self->reader.estimate->estimator->setup.journals;
    for (size_t i = 0; i < files.count; i++) {
        const struct file *file = files.items[i];
        const struct erik_node *node = erik_node_of(file);
        if (object_of(file)->is_unframed)
            continue;
        response->resource.size += file->size;
        if (node != NULL) {
            if (node->slot != NULL)
                erik_walk_take_buffered(&self->reader.walk, file, true);
            continue;
        }
        fetch->request.object_bytes[object_type_of(file->uri)] += file->size;
        if (self->reader.snapshot.count > 0 && object_of(file)->manifest == NULL)
            continue;
        const bool is_fresh = erik_walk_take_buffered(&self->reader.walk, file, false) != NULL;
        if (is_fresh && fetch->plan.kind == FETCH_SEGMENT && journals_have_replaced(journals, file))
            self->reader.estimate->result->detours.obsolete_bytes += file->size;
    }
    if (files.count > 0)
        response->resource.id = files.items[files.count - 1]->hash;
    response->sent_bytes = response->resource.size;
    if (estimate_response(self->reader.estimate, self->source, response->resource.size)
            .compressor == COMPRESSOR_NONE)
        return true;
    if (known->start_s != fetch->plan.segment_start_s || known->count != files.count) {
        *known = (struct erik_sent_segment){.start_s = fetch->plan.segment_start_s};
        if (!compress_buffer(self, files, response->resource.size, &known->bytes, err))
            return false;
        known->count = files.count;
    }
    response->sent_bytes = known->bytes;
    return true;
}

struct encoded_message {
    struct object object;
    struct span bytes;
};

static bool render_encoded(const struct object *object, struct buf *out, struct error *err)
{
    (void)err;
    buf_add(out, ((const struct encoded_message *)object)->bytes);
    return true;
}

static bool respond_with_segment_index(struct erik_estimated_client *self,
                                       struct estimated_response *response, struct error *err)
{
    const struct erik_tree *tree = &self->reader.host->tree;
    SCOPED(erik_message_free) struct erik_message message = erik_tree_segment_index(tree);
    SCOPED(buf_free) struct buf bytes = {0};
    erik_encode(&bytes, &message);
    const struct encoded_message encoded = {{.render = render_encoded}, buf_span(&bytes)};
    const struct body_part part = {.change = {.after = &encoded.object.file},
                                   .plain_bytes = bytes.len,
                                   .type = OBJECT_TYPE_COUNT + ERIK_SEGMENT_INDEX};
    response->resource =
        (struct resource){.size = bytes.len,
                          .id = digest_of(digest_span(&tree->index->object.file.hash)),
                          .media_type = ERIK_SEGMENT_INDEX_TYPE,
                          .modified_s = tree->segment_index_modified_s};
    return body_estimate_alone(&self->empty_body, &part, &response->sent_bytes, err);
}

static bool respond(struct estimated_client *client, struct request *request,
                    struct estimated_response *response, struct error *err)
{
    struct erik_estimated_client *self = (struct erik_estimated_client *)client;
    struct erik_estimated_fetch *fetch = (struct erik_estimated_fetch *)request;
    const struct erik_tree *tree = &self->reader.host->tree;
    const struct estimator_setup *setup = &self->reader.estimate->estimator->setup;
    buf_clear(&self->url);
    buf_add_text(&self->url, client->sync.setup.url);
    erik_walk_add_path(&self->url, &self->reader.walk, &fetch->plan);
    *response = (struct estimated_response){
        .status = 200,
        .url = buf_text(&self->url),
        .resource = {.media_type = ERIK_OCTET_STREAM, .is_immutable = request->hash != NULL}};
    if (fetch->plan.kind == FETCH_SEGMENT_INDEX)
        return respond_with_segment_index(self, response, err);
    if (fetch->plan.kind == FETCH_SNAPSHOT) {
        const struct file_set files = journals_files(setup->journals, self->source);
        /* A real manifest may list what stands under another name, or what no buffer can hold. */
        if (!corpus_is_real(setup->corpus))
            self->reader.snapshot = files;
        response->resource.modified_s = tree->modified_s;
        return respond_with_buffer(self, files, &(struct erik_sent_segment){0}, fetch, response,
                                   err);
    }
    if (fetch->plan.kind == FETCH_SEGMENT) {
        const struct erik_segment *segment = erik_tree_segment(tree, fetch->plan.segment_start_s);
        struct erik_sent_segment *known =
            self->reader.host
                ->sent_segments[(uint64_t)(segment->start_s / tree->parameters.segment_s) %
                                tree->parameters.segments];
        response->resource.modified_s = segment->modified_s;
        return respond_with_buffer(self, file_list_view(&segment->objects),
                                   &known[self->empty_body.compressor], fetch, response, err);
    }
    const struct file *file = NULL;
    if (fetch->plan.kind == FETCH_INDEX) {
        file = tree->index != NULL ? &tree->index->object.file : NULL;
        response->resource.media_type = ERIK_INDEX_TYPE;
        response->status =
            estimate_status(self->reader.estimate,
                            request->conditions != NULL && tree->index == self->reader.held_index);
    } else if (fetch->plan.want->purpose == PURPOSE_METADATA) {
        file = map_get(&self->reader.shown, digest_span(request->hash));
    } else {
        file = corpus_find(setup->corpus, request->hash);
    }
    fetch->status = response->status = file != NULL ? response->status : 404;
    return file == NULL || respond_with_file(self, file, fetch, response, err);
}

static bool advance(struct erik_estimated_client *self, const struct erik_estimated_fetch *fetch,
                    struct error *err)
{
    struct erik_walk *walk = &self->reader.walk;
    const struct erik_tree *tree = &self->reader.host->tree;
    if (fetch->plan.kind == FETCH_INDEX && fetch->status != 200)
        return erik_walk_compare(walk, false, err);
    if (fetch->plan.kind == FETCH_INDEX) {
        walk->index.time_s = tree->index->time_s;
        return erik_walk_take_index(
            walk, &tree->index->object.file, tree->index->children.count,
            self->reader.held_index != NULL || self->reader.from->kept.count > 0, err);
    }
    if (fetch->plan.kind == FETCH_BY_HASH)
        return fetch->status == 200
                   ? erik_walk_received(walk, fetch->plan.want, fetch->size, SPAN(""), err)
                   : erik_walk_not_found(walk, fetch->plan.want, err);
    if (fetch->plan.kind == FETCH_SEGMENT_INDEX) {
        SCOPED(erik_message_free) struct erik_message segments = erik_tree_segment_index(tree);
        erik_walk_take_segment_index(walk, &segments);
    }
    return erik_walk_end_prefetch(walk, err);
}

static void take_end(struct http_sync *sync, struct request *request, const char *failure)
{
    struct error err;
    if (failure != NULL)
        error_set(&err, "%s", failure);
    if (failure != NULL || !advance((struct erik_estimated_client *)sync,
                                    (struct erik_estimated_fetch *)request, &err))
        http_sync_fail(sync, &err);
    free(request);
}

static struct request *next_request(struct http_sync *sync)
{
    struct erik_estimated_client *self = (struct erik_estimated_client *)sync;
    struct erik_fetch next;
    if (!erik_walk_next(&self->reader.walk, &next)) {
        /* This host is done, and all hosts' walks together would take much memory. */
        if (sync->in_flight == 0)
            erik_estimated_reader_free(&self->reader);
        return NULL;
    }
    struct erik_estimated_fetch *fetch = xmalloc(sizeof *fetch);
    /* The answer comes a window of requests later, and the look-up would wait for memory. */
    if (next.want != NULL)
        file_index_prefetch(&self->reader.estimate->estimator->setup.corpus->by_hash,
                            next.want->hash);
    const bool is_conditional = next.kind == FETCH_INDEX && self->reader.held_index != NULL &&
                                self->reader.from->kept.count == 0;
    *fetch = (struct erik_estimated_fetch){
        .request = {.url = sync->setup.url,
                    .conditions = is_conditional ? &self->reader.walk.held.conditions : NULL,
                    .hash = next.want != NULL ? next.want->hash : NULL,
                    .prerequisite = next.prerequisite},
        .plan = next};
    return &fetch->request;
}

static void client_free(struct http_sync *sync)
{
    struct erik_estimated_client *self = (struct erik_estimated_client *)sync;
    erik_estimated_reader_free(&self->reader);
    buf_free(&self->url);
    free(self);
}

struct estimated_client *erik_estimated_client_new(const struct estimate *estimate, size_t source,
                                                   const struct cache_position *from,
                                                   struct erik_estimated_host *host,
                                                   const char *base_url,
                                                   enum erik_strategy strategy)
{
    static const struct http_sync_ops ops = {
        .next_request = next_request, .take_end = take_end, .free = client_free};
    const struct sync_setup setup = {.url = base_url,
                                     .rules.compression = estimate->rules->compression};
    struct erik_estimated_client *self = xmalloc(sizeof *self);
    *self = (struct erik_estimated_client){
        .client = {.sync = {.ops = &ops, .setup = setup}, .respond = respond},
        .reader = {.estimate = estimate, .from = from, .host = host},
        .source = source,
        .empty_body = estimate_body(estimate, source)};
    erik_estimated_reader_begin(&self->reader, &self->client.sync, strategy);
    return &self->client;
}
