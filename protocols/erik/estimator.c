/* An Erik relay on sizes alone: it keeps the real relay's trees, and starts clients on them. */
#include "corpus/format/web.h"
#include "protocols/erik/erik.h"
#include "protocols/erik/estimated_client.h"

/* What is beyond the manifests' reach is counted anew once this share of a host has changed. */
#define REACH_DRIFT 0.01
/* A recording takes some 600 bytes for each. */
enum { MOST_RECORDED_CHANGES = 100000 };

struct erik_estimator {
    struct estimator estimator;
    struct erik_estimated_host *hosts;
    struct buf base_url;
};

static bool lacks_a_file(const struct file *file)
{
    const struct paged_set listed = erik_files_of(object_of(file)->manifest != NULL ? file : NULL);
    for (size_t i = 0; i < listed.count; i++) {
        if (erik_is_absent(paged_at(listed, i)) && !object_of(paged_at(listed, i))->is_unpublished)
            return true;
    }
    return false;
}

static bool publish_host(struct erik_estimated_host *host, const struct estimator_setup *setup,
                         int64_t now_s, struct error *err)
{
    const struct erik_node *before = host->tree.index;
    if (!erik_tree_update(&host->tree, setup->journals->step, now_s, err))
        return false;
    const struct erik_past_index latest = {.depth = host->tree.step->depth,
                                           .index = host->tree.index};
    if (latest.index != before)
        ARRAY_PUSH(&host->indexes, latest);
    if (latest.index != before || host->tree.modified_s == now_s)
        host->last_sync.is_valid = false;
    for (size_t i = 0; corpus_is_real(setup->corpus) && i < host->tree.arrivals.count; i++) {
        if (lacks_a_file(host->tree.arrivals.items[i]))
            ARRAY_PUSH(&host->incomplete_manifests, host->tree.arrivals.items[i]);
    }
    ARRAY_FREE(&host->tree.arrivals);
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
            struct erik_estimated_host *host = &self->hosts[i];
            host->tree = erik_tree_of(&corpus->hosts.items[i], &estimator->setup.parameters, true);
            host->sent_segments =
                xcalloc(host->tree.parameters.segments, sizeof *host->sent_segments);
        }
    }
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        if (!publish_host(&self->hosts[i], &estimator->setup, now_s, err))
            return false;
    }
    return true;
}

static void count_unreachable(struct erik_estimated_host *host, struct journal_stamp now)
{
    uint64_t objects = 0;
    uint64_t bytes = 0;
    for (size_t slot = 0; slot < host->tree.partitions.count; slot++) {
        const struct file_set manifests =
            erik_children_of(host->tree.partitions.items[slot]->current);
        for (size_t i = 0; i < manifests.count; i++) {
            const struct paged_set files = erik_files_of(manifests.items[i]);
            objects++;
            bytes += manifests.items[i]->size;
            for (size_t j = 0; j < files.count; j++) {
                if (erik_is_absent(paged_at(files, j)) ||
                    object_of(paged_at(files, j))->is_unpublished)
                    continue;
                objects++;
                bytes += paged_at(files, j)->size;
            }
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

static struct estimated_client *walking_client(const struct estimate *estimate, size_t source,
                                               const struct cache_position *from)
{
    struct erik_estimator *estimator = (struct erik_estimator *)estimate->estimator;
    return erik_estimated_client_new(estimate, source, from, &estimator->hosts[source],
                                     buf_text(&estimator->base_url),
                                     strategy_of(estimator->estimator.ops));
}

/* A client that always prefetches asks only which segment was open at its last sync. */
static int64_t rounded_sync_time_s(const struct erik_tree *tree, enum erik_strategy strategy,
                                   int64_t synced_s)
{
    if (strategy == ERIK_ADAPTIVE)
        return synced_s;
    for (size_t i = tree->segments.count; strategy == ERIK_PREFETCHING && i > 0; i--) {
        if (tree->segments.items[i - 1].start_s <= synced_s)
            return tree->segments.items[i - 1].start_s;
    }
    return 0;
}

/* Makes the host's last sync the one from this cache. False if that is not worth keeping. */
static bool recall_sync(const struct estimate *estimate, size_t source,
                        const struct cache_position *from, struct erik_estimated_host *host)
{
    const struct journal *journal = &estimate->estimator->setup.journals->items[source];
    struct erik_last_sync *last = &host->last_sync;
    const struct erik_node *held_index = erik_held_index(host, from);
    if (held_index == NULL || from->kept.count > 0)
        return false;
    const int64_t synced_s =
        rounded_sync_time_s(&host->tree, strategy_of(estimate->estimator->ops), from->synced_s);
    if (last->is_valid && last->held_index == held_index && last->synced_s == synced_s &&
        transfer_options_equal(&last->options, &estimate->trace->options))
        return true;
    if (journal->entries.count - journal_since(journal, from->depth) > MOST_RECORDED_CHANGES)
        return false;
    *last = (struct erik_last_sync){.held_index = held_index,
                                    .synced_s = synced_s,
                                    .options = estimate->trace->options,
                                    .recording = last->recording};
    struct estimate apart = *estimate;
    apart.result = &last->result;
    last->is_valid = recording_make(&last->recording, walking_client(&apart, source, from));
    return last->is_valid;
}

static struct estimated_client *client_new(const struct estimate *estimate, size_t source,
                                           const struct cache_position *from)
{
    struct erik_estimator *estimator = (struct erik_estimator *)estimate->estimator;
    struct erik_estimated_host *host = &estimator->hosts[source];
    const struct journal_stamp now = journals_stamp(estimator->estimator.setup.journals, source, 1);
    if (corpus_is_real(estimator->estimator.setup.corpus) &&
        journal_has_drifted(host->reach_stamp, now, REACH_DRIFT))
        count_unreachable(host, now);
    estimate->result->contents.unreachable_objects += host->unreachable_objects;
    estimate->result->contents.unreachable_bytes += host->unreachable_bytes;
    if (!recall_sync(estimate, source, from, host))
        return walking_client(estimate, source, from);
    const struct sync_result *known = &host->last_sync.result;
    inventory_merge(&estimate->result->contents.needed, &known->contents.needed);
    estimate->result->detours.obsolete_bytes += known->detours.obsolete_bytes;
    if (known->detours.ignored_manifest != NULL)
        estimate->result->detours.ignored_manifest = known->detours.ignored_manifest;
    return recording_play(&host->last_sync.recording);
}

/* Objects stand twice: by hash, and in the snapshot buffer. */
static struct server_storage storage(const struct estimator *estimator, size_t source,
                                     int64_t now_s)
{
    (void)now_s;
    const struct erik_tree *tree = &((const struct erik_estimator *)estimator)->hosts[source].tree;
    const uint64_t object_bytes = estimator->setup.journals->items[source].inventory.bytes;
    uint64_t bytes = 2 * object_bytes + (tree->index != NULL ? tree->index->tree_bytes : 0);
    for (size_t i = 0; i < tree->segments.count; i++)
        bytes += tree->segments.items[i].bytes;
    return (struct server_storage){.bytes = bytes, .largest_snapshot_bytes = object_bytes};
}

static void release(struct estimator *estimator)
{
    struct erik_estimator *self = (struct erik_estimator *)estimator;
    for (size_t i = 0; self->hosts != NULL && i < estimator->setup.corpus->hosts.count; i++) {
        erik_tree_free(&self->hosts[i].tree);
        ARRAY_FREE(&self->hosts[i].indexes);
        free(self->hosts[i].sent_segments);
        recording_free(&self->hosts[i].last_sync.recording);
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
