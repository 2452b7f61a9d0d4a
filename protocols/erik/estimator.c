/*
 * Erik on sizes alone: the real relay's trees, and the real client's walk. The walk is shown only
 * the entries in which the client's tree and the relay's differ, so it takes the time of those.
 */
#include <math.h>

#include "corpus/ca/product.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/web.h"
#include "protocols/erik/erik.h"
#include "protocols/erik/scope.h"
#include "protocols/erik/walk.h"
#include "protocols/estimate/estimator.h"

/* What is beyond the manifests' reach is counted anew once this share of a host has changed. */
#define REACH_DRIFT 0.01

struct past_index {
    uint32_t depth;                /* from which on it stood */
    const struct erik_node *index; /* NULL if there was none */
};

/* What compression made of a segment, when it had so many objects. */
struct sent_segment {
    int64_t start_s;
    size_t count;
    uint64_t bytes;
};

struct estimated_host {
    struct erik_scope scope;
    ARRAY(struct past_index) indexes;
    struct sent_segment (*sent_segments)[COMPRESSOR_COUNT]; /* a ring, as long as the scope's */
    /* Only a real repository has files that no manifest lists, or that are listed and absent. */
    struct file_list incomplete_manifests;
    struct journal_stamp reach_stamp;
    uint64_t unreachable_objects;
    uint64_t unreachable_bytes;
};

struct erik_estimator {
    struct estimator estimator;
    struct estimated_host *hosts;
    struct buf base_url;
};

static struct file_set files_of(const struct file *manifest)
{
    return manifest != NULL ? ((const struct issued_manifest *)manifest)->files
                            : (struct file_set){0};
}

static bool is_absent(const struct file *listed)
{
    return product_of(listed)->kind == PRODUCT_ABSENT;
}

static bool lacks_a_file(const struct file *file)
{
    const struct file_set listed = files_of(object_of(file)->manifest != NULL ? file : NULL);
    for (size_t i = 0; i < listed.count; i++) {
        if (is_absent(listed.items[i]))
            return true;
    }
    return false;
}

static bool publish_host(struct estimated_host *host, const struct estimator_setup *setup,
                         int64_t now_s, struct error *err)
{
    const struct erik_node *before = host->scope.index;
    if (!erik_scope_update(&host->scope, setup->journals->step, now_s, err))
        return false;
    const struct past_index latest = {.depth = host->scope.step->depth, .index = host->scope.index};
    if (latest.index != before)
        ARRAY_PUSH(&host->indexes, latest);
    for (size_t i = 0; corpus_is_real(setup->corpus) && i < host->scope.arrivals.count; i++) {
        if (lacks_a_file(host->scope.arrivals.items[i]))
            ARRAY_PUSH(&host->incomplete_manifests, host->scope.arrivals.items[i]);
    }
    return true;
}

static bool publish(struct estimator *estimator, int64_t now_s, struct error *err)
{
    struct erik_estimator *self = (struct erik_estimator *)estimator;
    const struct corpus *corpus = estimator->setup.corpus;
    if (self->hosts == NULL) {
        web_add_base_url(&self->base_url, corpus, ERIK_RELAY_HOST);
        self->hosts = xcalloc(corpus->hosts.count, sizeof *self->hosts);
        for (size_t i = 0; i < corpus->hosts.count; i++) {
            struct estimated_host *host = &self->hosts[i];
            host->scope =
                erik_scope_of(&corpus->hosts.items[i], &estimator->setup.parameters, true);
            host->sent_segments =
                xcalloc(host->scope.parameters.segments, sizeof *host->sent_segments);
        }
    }
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        if (!publish_host(&self->hosts[i], &estimator->setup, now_s, err))
            return false;
    }
    return true;
}

struct erik_estimated_client {
    struct estimated_client client;
    struct erik_walk walk;
    const struct estimate *estimate;
    const struct cache_position *from;
    struct estimated_host *host;
    const struct erik_node *held_index;
    /* These two are by the address of a slot. */
    struct map replaced;       /* the held nodes that the relay no longer lists */
    struct map incomplete;     /* the nodes above a held manifest that lacks a file */
    struct map shown;          /* by hash, the nodes that the walk has been told of */
    struct map held_by_folder; /* of the manifests that the walk holds, the objects */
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

static struct erik_estimated_client *client_of(struct erik_walk *walk)
{
    return (struct erik_estimated_client *)((char *)walk -
                                            offsetof(struct erik_estimated_client, walk));
}

static struct erik_manifest describe(const struct file *manifest, struct erik_path path)
{
    return (struct erik_manifest){.file = *manifest,
                                  .facts = *object_of(manifest)->manifest,
                                  .object = manifest,
                                  .path = path};
}

static struct span slot_key(const struct erik_node *node)
{
    return span_of(&node->slot, sizeof node->slot);
}

static bool lists(const struct erik_node *node, const struct file *child)
{
    const struct file_set children = erik_children_of(node);
    const size_t at = erik_place_by_hash(children, &child->hash);
    return at < children.count && files_match(children.items[at], child);
}

/* What the client holds in the place of a current node; NULL if nothing. */
/* NOLINTNEXTLINE(misc-no-recursion): a tree is at most two levels deep */
static const struct erik_node *held_in_place_of(const struct erik_estimated_client *self,
                                                const struct erik_node *node)
{
    const struct erik_node *replaced = map_get(&self->replaced, slot_key(node));
    if (replaced != NULL)
        return replaced;
    const struct erik_slot *branch = node->slot->branch;
    const struct erik_node *above =
        branch != NULL ? held_in_place_of(self, branch->current) : self->held_index;
    return lists(above, &node->object.file) ? node : NULL;
}

static void hold_manifest(struct erik_estimated_client *self, struct erik_manifest described)
{
    struct erik_manifest *held = arena_copy(&self->walk.arena, &described, 1, sizeof described);
    ARRAY_PUSH(&self->walk.held.manifests, held);
}

static void hold_listed(struct erik_estimated_client *self, const struct file *manifest,
                        struct erik_path path, bool is_incomplete)
{
    struct erik_manifest described = describe(manifest, path);
    described.is_incomplete = is_incomplete;
    hold_manifest(self, described);
    map_put(&self->held_by_folder, uri_folder(manifest->uri), manifest);
}

/* Shows the walk the manifests under a held node that have left the tree. */
/* NOLINTNEXTLINE(misc-no-recursion): a tree is at most two levels deep */
static void hold_departed(struct erik_estimated_client *self, const struct erik_node *held,
                          const struct erik_node *latest)
{
    for (size_t i = 0, at = 0; i < erik_children_of(held).count; i++) {
        const struct file *child = held->children.items[i];
        if (erik_lists_next(erik_children_of(latest), &at, child))
            continue;
        const struct erik_node *node = erik_node_of(child);
        if (node == NULL) {
            hold_listed(self, child, (struct erik_path){.partition = held->object.file.hash},
                        false);
            continue;
        }
        self->walk.changes.largest_bytes =
            MAX_OF(self->walk.changes.largest_bytes, node->largest_manifest_bytes);
        map_put(&self->replaced, slot_key(node), node);
        hold_departed(self, node, node->slot->current);
    }
}

/* Shows the walk a manifest that lacks a file, if both the client and the relay have it. */
static void hold_incomplete(struct erik_estimated_client *self, const struct file *manifest)
{
    const struct erik_slot *slot =
        erik_scope_partition(&self->host->scope, &object_of(manifest)->manifest->issuer);
    const struct erik_node *held =
        lists(slot->current, manifest) ? held_in_place_of(self, slot->current) : NULL;
    if (!lists(held, manifest))
        return;
    struct erik_path path = {.partition = held->object.file.hash};
    if (slot->branch != NULL)
        path.branch = held_in_place_of(self, slot->branch->current)->object.file.hash;
    hold_listed(self, manifest, path, true);
    for (; slot != NULL; slot = slot->branch)
        map_put(&self->incomplete, slot_key(slot->current), slot);
}

/* Adds the entries of an index or a branch that are new, or that lead to an incomplete manifest. */
static void show_entries(struct erik_estimated_client *self, const struct erik_node *held,
                         const struct erik_node *latest, struct erik_message *message)
{
    for (size_t i = 0, at = 0; i < erik_children_of(latest).count; i++) {
        const struct file *child = latest->children.items[i];
        const bool is_held = erik_lists_next(erik_children_of(held), &at, child);
        if (is_held && map_get(&self->incomplete, slot_key(erik_node_of(child))) == NULL)
            continue;
        map_put(&self->shown, digest_span(&child->hash), child);
        ARRAY_PUSH(&message->entries,
                   ((struct erik_entry){.hash = child->hash, .size = child->size}));
    }
}

static void recall(struct erik_estimated_client *self)
{
    const struct estimated_host *host = self->host;
    for (size_t i = host->indexes.count; i > 0 && !self->from->is_empty; i--) {
        if (host->indexes.items[i - 1].depth <= self->from->depth) {
            self->held_index = host->indexes.items[i - 1].index;
            break;
        }
    }
    if (self->held_index != NULL)
        self->walk.held.index = self->held_index->object.file.hash;
    self->walk.held.synced_s = self->from->is_empty ? 0 : self->from->synced_s;
    if (self->held_index == host->scope.index && host->incomplete_manifests.count == 0)
        return;
    hold_departed(self, self->held_index, host->scope.index);
    for (size_t i = 0; i < host->incomplete_manifests.count; i++)
        hold_incomplete(self, host->incomplete_manifests.items[i]);
    show_entries(self, self->held_index, host->scope.index, &self->walk.index);
    for (size_t i = 0; i < self->from->kept.count; i++) {
        const struct file *file = self->from->kept.items[i];
        if (object_of(file)->manifest == NULL)
            continue;
        struct erik_manifest kept = describe(file, (struct erik_path){0});
        kept.is_incomplete = true;
        hold_manifest(self, kept);
    }
}

static bool read_partition(struct erik_estimated_client *self, const struct erik_node *partition,
                           struct erik_path path, struct error *err)
{
    struct erik_walk *walk = &self->walk;
    const struct file_set known = erik_children_of(held_in_place_of(self, partition));
    const bool may_lack_files = self->host->incomplete_manifests.count > 0;
    for (size_t i = 0, at = 0; i < partition->children.count; i++) {
        const struct file *manifest = partition->children.items[i];
        const bool is_known = erik_lists_next(known, &at, manifest);
        if (is_known && !may_lack_files)
            continue;
        const struct erik_manifest *held = map_get(&walk->held_by_uri, span_of_text(manifest->uri));
        if (is_known && held == NULL)
            continue;
        const struct erik_manifest listed = describe(manifest, path);
        struct sync_result *result = self->estimate->result;
        if (held == NULL || !files_match(&held->file, manifest)) {
            inventory_add(&result->contents.needed, manifest);
            if (held != NULL && !manifest_supersedes(&listed.facts, &held->facts))
                result->detours.ignored_manifest = manifest;
        }
        if (!erik_walk_offer(walk, &listed, err))
            return false;
    }
    return true;
}

static bool read_node(struct erik_walk *walk, const struct erik_want *want, struct error *err)
{
    struct erik_estimated_client *self = client_of(walk);
    const struct erik_node *node = map_get(&self->shown, digest_span(&want->hash));
    if (node->kind == ERIK_PARTITION)
        return read_partition(self, node, erik_path_through(want), err);
    struct erik_message branch = {0};
    show_entries(self, held_in_place_of(self, node), node, &branch);
    const bool ok = erik_walk_take_branch(walk, want, &branch, err);
    ARRAY_FREE(&branch.entries);
    return ok;
}

/* The manifest that put the cache's files into this one's folder; NULL if there is none. */
static const struct file *predecessor_of(const struct erik_estimated_client *self,
                                         const struct file *manifest)
{
    const struct erik_manifest *held =
        map_get(&self->walk.held_by_uri, span_of_text(manifest->uri));
    return held != NULL && file_set_find(self->from->kept, manifest->uri) == NULL
               ? held->object
               : map_get(&self->held_by_folder, uri_folder(manifest->uri));
}

/* The file of the same URI as `listed`, or NULL. Calls come in order of URI, from `*at` 0. */
static const struct file *next_namesake(struct file_set files, size_t *at,
                                        const struct file *listed)
{
    for (; *at < files.count; ++*at) {
        const struct file *file = files.items[*at];
        const int order = file == listed ? 0 : strcmp(file->uri, listed->uri);
        if (order > 0)
            return NULL;
        if (order == 0)
            return files.items[(*at)++];
    }
    return NULL;
}

static bool read_manifest(struct erik_walk *walk, const struct erik_manifest *manifest,
                          struct span bytes, struct error *err)
{
    (void)bytes, (void)err;
    struct erik_estimated_client *self = client_of(walk);
    const struct file_set files = files_of(manifest->object);
    const struct file_set old = files_of(predecessor_of(self, manifest->object));
    const bool may_lack_files = self->host->incomplete_manifests.count > 0;
    for (size_t i = 0, at = 0; i < files.count; i++) {
        const size_t same = may_lack_files ? 0 : file_sets_common_run(files, i, old, at);
        at += same;
        if ((i += same) == files.count)
            break;
        const struct file *listed = files.items[i];
        const struct file *held = next_namesake(old, &at, listed);
        if (held != NULL && may_lack_files && is_absent(held) &&
            (held != listed ||
             corpus_find(self->estimate->estimator->setup.corpus, &held->hash) == NULL))
            held = NULL;
        if (held == listed)
            continue;
        const struct file *kept = file_set_find(self->from->kept, listed->uri);
        held = kept != NULL ? kept : held;
        if (!files_match(held, listed) && !is_absent(listed))
            inventory_add(&self->estimate->result->contents.needed, listed);
        erik_walk_require(walk, listed, held);
    }
    return true;
}

static struct body_part part_of(const struct erik_estimated_client *self, const struct file *file)
{
    const struct erik_node *node = erik_node_of(file);
    if (node == NULL)
        return body_part_of((struct file_change){.after = file}, file->size);
    const struct erik_scope *scope = &self->host->scope;
    return (struct body_part){.change = {.after = file},
                              .plain_bytes = file->size,
                              .type = OBJECT_TYPE_COUNT + node->kind,
                              .name = node->slot != NULL ? (const void *)node->slot : scope,
                              .issuer = scope};
}

static bool respond_with_file(struct erik_estimated_client *self, const struct file *file,
                              struct erik_estimated_fetch *fetch,
                              struct estimated_response *response, struct error *err)
{
    response->resource.id = file->hash;
    response->resource.modified_s = file->mtime_s;
    if (response->status != 200)
        return true;
    const struct body_part part = part_of(self, file);
    response->resource.size = fetch->size = file->size;
    if (part.type < OBJECT_TYPE_COUNT) {
        response->object = file;
        fetch->request.object_bytes[part.type] = file->size;
    }
    response->sent_bytes = file->size;
    if (!transfer_may_compress(&self->estimate->trace->options, file->size))
        return true;
    return body_estimate_alone(&self->empty_body, &part, &response->sent_bytes, err);
}

static bool compress_buffer(const struct erik_estimated_client *self, struct file_set files,
                            uint64_t plain_bytes, uint64_t *sent_bytes, struct error *err)
{
    struct body body = self->empty_body;
    struct buf plain = {0};
    const bool is_exact = sampler_affords(body.sampler, plain_bytes);
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++) {
        const struct body_part part = part_of(self, files.items[i]);
        if (!object_of(files.items[i])->is_unframed)
            ok = is_exact ? object_read(files.items[i], &plain, err) : body_add(&body, &part, err);
    }
    if (ok && is_exact)
        body.sent_bytes = compressed_size(body.compressor, buf_span(&plain));
    *sent_bytes = MIN_OF((uint64_t)llround(body.sent_bytes), plain_bytes);
    buf_free(&plain);
    return ok;
}

/* The walk gets the objects at once, as it does nothing with them before all buffers are over. */
static bool respond_with_buffer(struct erik_estimated_client *self, struct file_set files,
                                struct sent_segment *known, struct erik_estimated_fetch *fetch,
                                struct estimated_response *response, struct error *err)
{
    const struct journals *journals = self->estimate->estimator->setup.journals;
    for (size_t i = 0; i < files.count; i++) {
        const struct file *file = files.items[i];
        const struct erik_node *node = erik_node_of(file);
        if (object_of(file)->is_unframed)
            continue;
        response->resource.size += file->size;
        if (node != NULL) {
            if (node->slot != NULL)
                erik_walk_take_buffered(&self->walk, file, true);
            continue;
        }
        fetch->request.object_bytes[object_type_of(file->uri)] += file->size;
        const bool is_fresh = erik_walk_take_buffered(&self->walk, file, false) != NULL;
        if (is_fresh && fetch->plan.kind == FETCH_SEGMENT && journals_have_replaced(journals, file))
            self->estimate->result->detours.obsolete_bytes += file->size;
    }
    if (files.count > 0)
        response->resource.id = files.items[files.count - 1]->hash;
    response->sent_bytes = response->resource.size;
    if (estimate_response(self->estimate, self->source, response->resource.size).compressor ==
        COMPRESSOR_NONE)
        return true;
    if (known->start_s != fetch->plan.segment_start_s || known->count != files.count) {
        *known = (struct sent_segment){.start_s = fetch->plan.segment_start_s};
        if (!compress_buffer(self, files, response->resource.size, &known->bytes, err))
            return false;
        known->count = files.count;
    }
    response->sent_bytes = known->bytes;
    return true;
}

struct encoded_message {
    struct object object;
    struct buf bytes;
};

static bool render_encoded(const struct object *object, struct buf *out, struct error *err)
{
    (void)err;
    buf_add(out, buf_span(&((const struct encoded_message *)object)->bytes));
    return true;
}

static bool respond_with_segment_index(struct erik_estimated_client *self,
                                       struct estimated_response *response, struct error *err)
{
    struct erik_message message = erik_scope_segment_index(&self->host->scope);
    struct encoded_message encoded = {.object = {.render = render_encoded}};
    erik_encode(&encoded.bytes, &message);
    const struct body_part part = {.change = {.after = &encoded.object.file},
                                   .plain_bytes = encoded.bytes.len,
                                   .type = OBJECT_TYPE_COUNT + ERIK_SEGMENT_INDEX};
    response->resource =
        (struct resource){.size = encoded.bytes.len,
                          .id = digest_of(digest_span(&self->host->scope.index->object.file.hash)),
                          .media_type = ERIK_SEGMENT_INDEX_TYPE,
                          .modified_s = self->host->scope.segment_index_modified_s};
    const bool ok = body_estimate_alone(&self->empty_body, &part, &response->sent_bytes, err);
    ARRAY_FREE(&message.entries);
    buf_free(&encoded.bytes);
    return ok;
}

static bool respond(struct estimated_client *client, struct request *request,
                    struct estimated_response *response, struct error *err)
{
    struct erik_estimated_client *self = (struct erik_estimated_client *)client;
    struct erik_estimated_fetch *fetch = (struct erik_estimated_fetch *)request;
    const struct erik_scope *scope = &self->host->scope;
    const struct estimator_setup *setup = &self->estimate->estimator->setup;
    buf_clear(&self->url);
    buf_add_text(&self->url, client->sync.setup.url);
    erik_walk_add_path(&self->url, &self->walk, &fetch->plan);
    *response = (struct estimated_response){
        .status = 200,
        .url = buf_text(&self->url),
        .resource = {.media_type = ERIK_OCTET_STREAM, .is_immutable = request->hash != NULL}};
    if (fetch->plan.kind == FETCH_SEGMENT_INDEX)
        return respond_with_segment_index(self, response, err);
    if (fetch->plan.kind == FETCH_SNAPSHOT) {
        const struct file_set files = journals_files(setup->journals, self->source);
        response->resource.modified_s = scope->modified_s;
        return respond_with_buffer(self, files, &(struct sent_segment){0}, fetch, response, err);
    }
    if (fetch->plan.kind == FETCH_SEGMENT) {
        const struct erik_segment *segment = erik_scope_segment(scope, fetch->plan.segment_start_s);
        struct sent_segment *known =
            self->host->sent_segments[(uint64_t)(segment->start_s / scope->parameters.segment_s) %
                                      scope->parameters.segments];
        response->resource.modified_s = segment->modified_s;
        return respond_with_buffer(self, file_list_view(&segment->objects),
                                   &known[self->empty_body.compressor], fetch, response, err);
    }
    const struct file *file = NULL;
    if (fetch->plan.kind == FETCH_INDEX) {
        file = scope->index != NULL ? &scope->index->object.file : NULL;
        response->resource.media_type = ERIK_INDEX_TYPE;
        response->status = estimate_status(self->estimate, request->conditions != NULL &&
                                                               scope->index == self->held_index);
    } else if (fetch->plan.want->purpose == PURPOSE_METADATA) {
        file = map_get(&self->shown, digest_span(request->hash));
    } else {
        file = corpus_find(setup->corpus, request->hash);
    }
    fetch->status = response->status = file != NULL ? response->status : 404;
    return file == NULL || respond_with_file(self, file, fetch, response, err);
}

static bool advance(struct erik_estimated_client *self, const struct erik_estimated_fetch *fetch,
                    struct error *err)
{
    struct erik_walk *walk = &self->walk;
    const struct erik_scope *scope = &self->host->scope;
    if (fetch->plan.kind == FETCH_INDEX && fetch->status != 200)
        return erik_walk_compare(walk, false, err);
    if (fetch->plan.kind == FETCH_INDEX) {
        walk->index.time_s = scope->index->time_s;
        return erik_walk_take_index(walk, &scope->index->object.file, scope->index->children.count,
                                    self->held_index != NULL || self->from->kept.count > 0, err);
    }
    if (fetch->plan.kind == FETCH_BY_HASH)
        return fetch->status == 200
                   ? erik_walk_received(walk, fetch->plan.want, fetch->size, SPAN(""), err)
                   : erik_walk_not_found(walk, fetch->plan.want, err);
    if (fetch->plan.kind == FETCH_SEGMENT_INDEX) {
        struct erik_message segments = erik_scope_segment_index(scope);
        erik_walk_take_segment_index(walk, &segments);
        ARRAY_FREE(&segments.entries);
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
    if (!erik_walk_next(&self->walk, &next))
        return NULL;
    struct erik_estimated_fetch *fetch = xmalloc(sizeof *fetch);
    /* The answer comes a window of requests later, and the look-up would wait for memory. */
    if (next.want != NULL)
        file_index_prefetch(&self->estimate->estimator->setup.corpus->by_hash, &next.want->hash);
    const bool is_conditional =
        next.kind == FETCH_INDEX && self->held_index != NULL && self->from->kept.count == 0;
    *fetch = (struct erik_estimated_fetch){
        .request = {.url = sync->setup.url,
                    .conditions = is_conditional ? &self->walk.held.conditions : NULL,
                    .hash = next.want != NULL ? &next.want->hash : NULL,
                    .prerequisite = next.prerequisite},
        .plan = next};
    return &fetch->request;
}

static void client_free(struct http_sync *sync)
{
    struct erik_estimated_client *self = (struct erik_estimated_client *)sync;
    erik_walk_free(&self->walk);
    map_free(&self->held_by_folder);
    map_free(&self->replaced);
    map_free(&self->incomplete);
    map_free(&self->shown);
    buf_free(&self->url);
    free(self);
}

static void count_unreachable(struct estimated_host *host, struct journal_stamp now)
{
    uint64_t objects = 0;
    uint64_t bytes = 0;
    for (size_t slot = 0; slot < host->scope.partitions.count; slot++) {
        const struct file_set manifests =
            erik_children_of(host->scope.partitions.items[slot]->current);
        for (size_t i = 0; i < manifests.count; i++) {
            const struct file_set files = files_of(manifests.items[i]);
            objects++;
            bytes += manifests.items[i]->size + file_set_bytes(files);
            for (size_t j = 0; j < files.count; j++)
                objects += !is_absent(files.items[j]);
        }
    }
    host->reach_stamp = now;
    host->unreachable_objects = now.objects - MIN_OF(objects, now.objects);
    host->unreachable_bytes = now.bytes - MIN_OF(bytes, now.bytes);
}

static enum erik_strategy strategy_of(const struct estimator_ops *ops)
{
    if (ops == &erik_adaptive_estimator)
        return ERIK_ADAPTIVE;
    return ops == &erik_prefetching_estimator ? ERIK_PREFETCHING : ERIK_BY_HASH;
}

static struct estimated_client *client_new(const struct estimate *estimate, size_t source,
                                           const struct cache_position *from)
{
    static const struct http_sync_ops ops = {
        .next_request = next_request, .take_end = take_end, .free = client_free};
    static const struct erik_reader reader = {.read_node = read_node,
                                              .read_manifest = read_manifest};
    struct erik_estimator *estimator = (struct erik_estimator *)estimate->estimator;
    struct estimated_host *host = &estimator->hosts[source];
    const struct journal_stamp now = journals_stamp(estimator->estimator.setup.journals, source, 1);
    if (corpus_is_real(estimator->estimator.setup.corpus) &&
        journal_has_drifted(host->reach_stamp, now, REACH_DRIFT))
        count_unreachable(host, now);
    estimate->result->contents.unreachable_objects += host->unreachable_objects;
    estimate->result->contents.unreachable_bytes += host->unreachable_bytes;

    struct erik_estimated_client *self = xmalloc(sizeof *self);
    *self = (struct erik_estimated_client){
        .client = {.sync = {.ops = &ops,
                            .setup = {.url = buf_text(&estimator->base_url),
                                      .rules.compression = estimate->rules->compression}},
                   .respond = respond},
        .walk = erik_walk_of(&self->client.sync, &reader, span_of_text(host->scope.host->name),
                             strategy_of(estimator->estimator.ops)),
        .estimate = estimate,
        .from = from,
        .source = source,
        .host = host,
        .empty_body = estimate_body(estimate, source)};
    recall(self);
    erik_walk_begin(&self->walk);
    return &self->client;
}

/* Objects stand twice: by hash, and in the snapshot buffer. */
static struct server_storage storage(const struct estimator *estimator)
{
    const struct erik_estimator *self = (const struct erik_estimator *)estimator;
    struct server_storage all = {0};
    for (size_t i = 0; i < estimator->setup.corpus->hosts.count; i++) {
        const struct erik_scope *scope = &self->hosts[i].scope;
        all.bytes += 2 * estimator->setup.journals->items[i].inventory.bytes +
                     (scope->index != NULL ? scope->index->tree_bytes : 0);
        all.largest_snapshot_bytes =
            MAX_OF(all.largest_snapshot_bytes, estimator->setup.journals->items[i].inventory.bytes);
        for (size_t j = 0; j < scope->segments.count; j++)
            all.bytes += scope->segments.items[j].bytes;
    }
    return all;
}

static void release(struct estimator *estimator)
{
    struct erik_estimator *self = (struct erik_estimator *)estimator;
    for (size_t i = 0; self->hosts != NULL && i < estimator->setup.corpus->hosts.count; i++) {
        erik_scope_free(&self->hosts[i].scope);
        ARRAY_FREE(&self->hosts[i].indexes);
        free(self->hosts[i].sent_segments);
        ARRAY_FREE(&self->hosts[i].incomplete_manifests);
    }
    free(self->hosts);
    buf_free(&self->base_url);
}

#define ERIK_ESTIMATOR                                                                             \
    {                                                                                              \
        .size = sizeof(struct erik_estimator), .is_slow_when_cold = true, .publish = publish,      \
        .client_new = client_new, .storage = storage, .free = release                              \
    }

const struct estimator_ops erik_estimator = ERIK_ESTIMATOR;
const struct estimator_ops erik_prefetching_estimator = ERIK_ESTIMATOR;
const struct estimator_ops erik_adaptive_estimator = ERIK_ESTIMATOR;
