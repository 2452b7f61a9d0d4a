#include <inttypes.h>
#include <math.h>

#include "corpus/discovery.h"
#include "corpus/product.h"
#include "corpus/survey.h"
#include "corpus/web.h"
#include "protocols/erik/erik.h"
#include "protocols/erik/erik_tree.h"
#include "protocols/erik/memory.h"
#include "protocols/estimate/estimator.h"
#include "protocols/estimate/request_list.h"

struct scope {
    struct erik_tree tree;
    /* Of a real baseline. Later steps are taken to leave these as they are. */
    struct inventory unreachable;
    uint64_t missing;
    struct map unreachable_files;
    uint32_t last_request; /* of the sync in hand; 0 until the scope is done */
};

struct erik {
    struct estimator estimator;
    struct scope *scopes;
    uint32_t *manifest_requests; /* by CA, of the sync in hand */
    const char *base_url;
    const char *hash_url;
    struct arena arena;
};

static bool survey_reach(struct scope *scope, struct file_set files, int64_t time_s,
                         struct error *err)
{
    struct reach reach = {0};
    bool ok = reach_find(files, time_s, &reach, err);
    scope->missing = reach.missing.count;
    for (size_t i = 0, next = 0; ok && i < files.count; i++) {
        const struct file *file = files.items[i];
        if (next < reach.reached.count && reach.reached.items[next] == file) {
            next++;
            continue;
        }
        inventory_add(&scope->unreachable, file);
        ok = map_put(&scope->unreachable_files, span_of_text(file->uri), file) || fail_memory(err);
    }
    reach_free(&reach);
    return ok;
}

static bool open_scopes(struct erik *self, struct error *err)
{
    const struct corpus *corpus = self->estimator.setup.corpus;
    struct buf url = {0};
    web_add_base_url(&url, corpus, ERIK_RELAY_HOST);
    self->base_url = url.failed ? NULL : arena_text(&self->arena, buf_span(&url));
    self->hash_url = arena_printf(&self->arena, "%s" ERIK_HASH_PATH, buf_text(&url));
    buf_free(&url);
    self->scopes = arena_alloc(&self->arena, corpus->hosts.count, sizeof *self->scopes);
    self->manifest_requests =
        arena_alloc(&self->arena, corpus->ca_count, sizeof *self->manifest_requests);
    bool ok = (self->base_url && self->hash_url && self->scopes && self->manifest_requests) ||
              fail_memory(err);
    for (size_t i = 0; ok && i < corpus->hosts.count; i++) {
        struct scope *scope = &self->scopes[i];
        struct file_set files;
        scope->tree.host = &corpus->hosts.items[i];
        ok =
            journals_files(self->estimator.setup.journals, i, &files, err) &&
            erik_tree_open(&scope->tree, files, corpus->baseline, err) &&
            (corpus->imported == NULL || survey_reach(scope, files, corpus->baseline->time_s, err));
    }
    return ok;
}

static bool publish(struct estimator *estimator, struct error *err)
{
    struct erik *self = (struct erik *)estimator;
    const struct journals *journals = estimator->setup.journals;
    bool ok = self->scopes != NULL || open_scopes(self, err);
    for (size_t i = 0; ok && i < estimator->setup.corpus->hosts.count; i++)
        ok = erik_tree_update(&self->scopes[i].tree, &journals->items[i], journals->step->depth,
                              estimator->published_s, err);
    return ok;
}

/* A client's work on one scope. */
struct client {
    struct erik *self;
    const struct estimate *estimate;
    struct request_list *requests;
    const struct cache_position *from;
    size_t index;
    struct scope *scope;
    uint32_t group;
    uint32_t cause;          /* of the walk: the index, or the last buffer */
    uint32_t buffered_depth; /* buffers have brought what is this new, or newer */
    uint32_t partition_requests[ERIK_MAX_PARTITIONS];
};

/* Gives 0 on failure. */
static uint32_t ask(struct client *client, struct estimated_request get,
                    const uint64_t *object_bytes, struct error *err)
{
    const uint32_t request = request_list_add(client->requests, get, object_bytes, err);
    const struct estimated_request *gets = client->requests->items;
    uint32_t *last = &client->scope->last_request;
    if (request > 0 && (*last == 0 || gets[request - 1].depth >= gets[*last - 1].depth))
        *last = request;
    return request;
}

static uint32_t ask_for_part(struct client *client, struct estimated_request get,
                             const struct body_part *part, struct error *err)
{
    uint64_t object_bytes[OBJECT_TYPE_COUNT] = {0};
    if (part->type < OBJECT_TYPE_COUNT)
        object_bytes[part->type] = part->plain_bytes;
    get.plain_bytes = part->plain_bytes;
    return sampler_alone(&client->self->estimator.sampler, estimate_compressor(client->estimate),
                         client->group, part, &get.sent_bytes, err)
               ? ask(client, get, object_bytes, err)
               : 0;
}

static struct estimated_request by_hash(const struct client *client, uint32_t cause,
                                        int64_t modified_s)
{
    return (struct estimated_request){.cause = cause,
                                      .url = client->self->hash_url,
                                      .is_by_hash = true,
                                      .is_immutable = true,
                                      .status = 200,
                                      .media_type = ERIK_OCTET_STREAM,
                                      .modified_s = modified_s};
}

static struct estimated_request by_name(const struct client *client, const char *path,
                                        const char *media_type)
{
    const struct erik_tree *tree = &client->scope->tree;
    return (struct estimated_request){.cause = client->cause,
                                      .url = arena_printf(&client->requests->urls, "%s%s%s",
                                                          client->self->base_url, path,
                                                          tree->host->name),
                                      .status = 200,
                                      .media_type = media_type,
                                      .modified_s = tree->index_modified_s};
}

/* A manifest must be asked for before its files. */
static bool ask_for_file(struct client *client, const struct file *file, struct error *err)
{
    const struct manifest_facts *manifest = object_of(file)->manifest;
    const struct ca *ca = product_of(file)->ca;
    uint32_t *of_manifest =
        ca != NULL ? &client->self->manifest_requests[ca->index] : &client->cause;
    const uint32_t cause =
        manifest != NULL ? client->partition_requests[manifest->issuer.bytes[0]] : *of_manifest;
    const struct body_part part = body_part_of((struct file_change){.after = file}, file->size);
    if (map_get(&client->scope->unreachable_files, span_of_text(file->uri)) == file)
        return true;
    const uint32_t request = ask_for_part(
        client, by_hash(client, MAX_OF(cause, client->cause), file->mtime_s), &part, err);
    if (manifest != NULL)
        *of_manifest = request;
    return request > 0;
}

static bool ask_for_partitions(struct client *client, struct error *err)
{
    const struct cache_position *from = client->from;
    for (size_t i = 0; i < ERIK_MAX_PARTITIONS; i++) {
        const struct tree_partition *partition = &client->scope->tree.partitions[i];
        const bool is_wanted = from->is_empty || (partition->depth > from->depth &&
                                                  partition->depth < client->buffered_depth);
        if (is_wanted && partition->part.change.after != NULL &&
            (client->partition_requests[i] =
                 ask_for_part(client, by_hash(client, client->cause, partition->modified_s),
                              &partition->part, err)) == 0)
            return false;
    }
    return true;
}

static bool ask_for_files(struct client *client, struct error *err)
{
    const struct cache_position *from = client->from;
    struct journals *journals = client->self->estimator.setup.journals;
    const struct journal *journal = &journals->items[client->index];
    struct file_set all = {0};
    bool ok = !from->is_empty || client->buffered_depth == 0 ||
              journals_files(journals, client->index, &all, err);
    const size_t first = from->is_empty ? 0 : journal_since(journal, from->depth);
    const size_t end = from->is_empty ? all.count : journal->entries.count;
    for (int wants_manifests = 1; wants_manifests >= 0; wants_manifests--) {
        for (size_t i = first; ok && i < end; i++) {
            struct file_change net = {.after = from->is_empty ? all.items[i] : NULL};
            const bool is_wanted =
                from->is_empty ||
                (journal->entries.items[i]->depth < client->buffered_depth &&
                 journal_net_change(journal->entries.items[i], from->depth, &net));
            if (is_wanted && net.after != NULL &&
                (object_of(net.after)->manifest != NULL) == wants_manifests)
                ok = ask_for_file(client, net.after, err);
        }
    }
    return ok;
}

static bool ask_for_snapshot(struct client *client, struct error *err)
{
    struct estimator *estimator = &client->self->estimator;
    struct body body = {.sampler = &estimator->sampler,
                        .compressor = estimate_compressor(client->estimate),
                        .group = client->group};
    struct estimated_request get = by_name(client, ERIK_SNAPSHOT_PATH, ERIK_OCTET_STREAM);
    uint64_t object_bytes[OBJECT_TYPE_COUNT] = {0};
    struct file_set files = {0};
    bool ok = journals_files(estimator->setup.journals, client->index, &files, err);
    for (size_t i = 0; ok && i < files.count; i++) {
        const struct body_part part =
            body_part_of((struct file_change){.after = files.items[i]}, files.items[i]->size);
        if (object_of(files.items[i])->is_unframed)
            continue;
        get.plain_bytes += part.plain_bytes;
        object_bytes[part.type] += part.plain_bytes;
        ok = body_add(&body, &part, err);
    }
    get.sent_bytes = (uint64_t)llround(body.sent_bytes);
    client->buffered_depth = 0;
    return ok && (client->cause = ask(client, get, object_bytes, err)) > 0;
}

static uint32_t ask_for_segment(struct client *client, struct tree_segment *segment,
                                struct error *err)
{
    const enum compressor compressor = estimate_compressor(client->estimate);
    const bool is_known = segment->sent_count[compressor] == segment->arrivals.count;
    struct body body = {.sampler = &client->self->estimator.sampler,
                        .compressor = compressor,
                        .group = client->group};
    struct estimated_request get = by_name(client, ERIK_SEGMENT_PATH, ERIK_OCTET_STREAM);
    uint64_t object_bytes[OBJECT_TYPE_COUNT] = {0};
    for (size_t i = 0; i < segment->arrivals.count; i++) {
        const struct tree_arrival *arrival = &segment->arrivals.items[i];
        get.plain_bytes += arrival->part.plain_bytes;
        if (arrival->entry != NULL) {
            object_bytes[arrival->part.type] += arrival->part.plain_bytes;
            client->estimate->result->detours.obsolete_bytes +=
                arrival->entry->is_superseded ? arrival->part.plain_bytes : 0;
        }
        if (!is_known && !body_add(&body, &arrival->part, err))
            return 0;
    }
    if (!is_known)
        segment->sent_bytes[compressor] = body.sent_bytes;
    segment->sent_count[compressor] = segment->arrivals.count;
    get.sent_bytes = MIN_OF((uint64_t)llround(segment->sent_bytes[compressor]), get.plain_bytes);
    get.modified_s = segment->modified_s;
    if (get.url != NULL)
        get.url = arena_printf(&client->requests->urls, "%s/%" PRId64, get.url, segment->start_s);
    return ask(client, get, object_bytes, err);
}

struct encoded {
    struct object object;
    struct buf bytes;
};

static bool render_encoded(const struct object *object, struct buf *out, struct error *err)
{
    buf_add(out, buf_span(&((const struct encoded *)object)->bytes));
    return buf_check(out, err);
}

/* The depth of the last index that the client saw, as far as a segment ended with it. */
static uint32_t held_index_depth(const struct client *client)
{
    const struct journal *journal = &client->self->estimator.setup.journals->items[client->index];
    const size_t seen = journal_since(journal, client->from->depth);
    return seen > 0 ? journal->entries.items[seen - 1]->depth : 0;
}

static bool ask_for_segments(struct client *client, struct error *err)
{
    struct erik_tree *tree = &client->scope->tree;
    const struct erik_memory memory = {.index = erik_tree_index_id(held_index_depth(client)),
                                       .synced_s = client->from->synced_s};
    struct erik_message message;
    struct encoded encoded = {.object = {.render = render_encoded}};
    bool ok = erik_tree_segment_index(tree, &message) || fail_memory(err);
    erik_encode(&encoded.bytes, &message);
    const struct body_part part = {.change = {.after = &encoded.object.file},
                                   .plain_bytes = encoded.bytes.len,
                                   .type = OBJECT_TYPE_COUNT + ERIK_SEGMENT_INDEX};
    ok = ok && buf_check(&encoded.bytes, err) &&
         (client->cause = ask_for_part(
              client, by_name(client, ERIK_SEGMENT_INDEX_PATH, ERIK_SEGMENT_INDEX_TYPE), &part,
              err)) > 0;
    for (size_t i = erik_first_segment(&message, &memory); ok && i < tree->segments.count; i++) {
        client->buffered_depth =
            MIN_OF(client->buffered_depth, tree->segments.items[i].first_depth);
        ok = ask_for_segment(client, &tree->segments.items[i], err) > 0;
    }
    client->cause = client->scope->last_request;
    ARRAY_FREE(&message.entries);
    buf_free(&encoded.bytes);
    return ok;
}

static bool sync_scope(struct client *client, struct error *err)
{
    const struct estimate *estimate = client->estimate;
    const struct erik_tree *tree = &client->scope->tree;
    const bool is_unchanged = !client->from->is_empty && tree->index_depth <= client->from->depth;
    struct estimated_request index = by_name(client, ERIK_INDEX_PATH, ERIK_INDEX_TYPE);
    index.is_conditional = !client->from->is_empty;
    if (tree->index.change.after == NULL)
        index.status = 404;
    else if (is_unchanged && estimate->trace->options.conditional != CONDITIONAL_NONE)
        index.status = 304;
    client->cause = index.status == 200 ? ask_for_part(client, index, &tree->index, err)
                                        : ask(client, index, NULL, err);
    bool ok = client->cause > 0;
    if (ok && index.status == 200 && !is_unchanged)
        ok = (client->self->estimator.ops != &erik_prefetching_estimator ||
              (client->from->is_empty ? ask_for_snapshot : ask_for_segments)(client, err)) &&
             ask_for_partitions(client, err) && ask_for_files(client, err);
    struct estimated_request absent = by_hash(client, client->scope->last_request, 0);
    absent.status = 404;
    for (uint64_t i = 0; ok && i < client->scope->missing; i++)
        ok = ask(client, absent, NULL, err) > 0;
    return ok;
}

static void count_scope(const struct erik *self, size_t index, const struct estimate *estimate)
{
    const struct inventory *unreachable = &self->scopes[index].unreachable;
    estimator_count(&self->estimator, index, estimate);
    estimate->result->contents.unreachable_objects += unreachable->objects;
    estimate->result->contents.unreachable_bytes += unreachable->bytes;
    if (estimate->from[index].is_empty)
        inventory_subtract(&estimate->result->contents.needed, unreachable);
}

static bool sync(struct estimator *estimator, const struct estimate *estimate, struct error *err)
{
    struct erik *self = (struct erik *)estimator;
    const size_t known = estimate->source_count;
    memset(self->manifest_requests, 0,
           estimator->setup.corpus->ca_count * sizeof *self->manifest_requests);
    for (size_t i = 0; i < known; i++)
        self->scopes[i].last_request = 0;
    bool ok = true;
    for (size_t done = 0, i = 0; ok && done < known; i = (i + 1) % known) {
        const uint32_t parent = estimator->setup.parents[i];
        const uint32_t cause = parent != NO_LOCATION ? self->scopes[parent].last_request : 0;
        if (self->scopes[i].last_request > 0 || (parent != NO_LOCATION && cause == 0))
            continue;
        count_scope(self, i, estimate);
        ok = sync_scope(&(struct client){.self = self,
                                         .estimate = estimate,
                                         .requests = estimate->requests,
                                         .from = &estimate->from[i],
                                         .index = i,
                                         .scope = &self->scopes[i],
                                         .group = estimator_group(estimator, i),
                                         .cause = cause,
                                         .buffered_depth = UINT32_MAX},
                        err);
        done++;
    }
    return ok;
}

/* Objects stand twice: by hash, and in the snapshot buffer. */
static struct server_storage storage(const struct estimator *estimator)
{
    const struct erik *self = (const struct erik *)estimator;
    struct server_storage all = {0};
    for (size_t i = 0; i < estimator->setup.corpus->hosts.count; i++)
        all.bytes += 2 * estimator->setup.journals->items[i].inventory.bytes +
                     erik_tree_bytes(&self->scopes[i].tree);
    return all;
}

static void release(struct estimator *estimator)
{
    struct erik *self = (struct erik *)estimator;
    for (size_t i = 0; self->scopes != NULL && i < estimator->setup.corpus->hosts.count; i++) {
        erik_tree_free(&self->scopes[i].tree);
        map_free(&self->scopes[i].unreachable_files);
    }
    arena_free(&self->arena);
}

const struct estimator_ops erik_estimator = {.size = sizeof(struct erik),
                                             .publish = publish,
                                             .sync = sync,
                                             .storage = storage,
                                             .restart = NULL,
                                             .free = release};

const struct estimator_ops erik_prefetching_estimator = {.size = sizeof(struct erik),
                                                         .publish = publish,
                                                         .sync = sync,
                                                         .storage = storage,
                                                         .restart = NULL,
                                                         .free = release};
