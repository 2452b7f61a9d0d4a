#include "netem/model/edge_cache.h"

#include "base/clock.h"
#include "base/rng.h"
#include "base/text.h"
#include "base/utc.h"

#define FORGET_AFTER_NS (DAY_S * (int64_t)NS_PER_S)

/* The edges that fetched or revalidated a resource at one moment. Most resources have only a few.
 */
struct copy {
    int64_t fetched_ns;
    uint64_t version;
    uint32_t depth;
    uint64_t edges[]; /* as many words as the cache's edges need */
};

struct cached_resource {
    uint64_t key;
    int64_t asked_ns;
    /* The last version that was seen whole, for an edge that lacks it when a client does not. */
    uint64_t whole_version;
    uint64_t whole_bytes;
    bool is_too_large;
    uint32_t copy_count;
    uint8_t *copies;
};

bool edge_set_add(struct edge_set *set, uint32_t edge)
{
    const uint64_t bit = UINT64_C(1) << edge % 64;
    const bool is_new = (set->bits[edge / 64] & bit) == 0;
    set->bits[edge / 64] |= bit;
    return is_new;
}

static uint64_t hash_after(uint64_t hash, const char *text)
{
    return rng_next(&(struct rng){hash}) ^ rng_entity(span_of_text(text));
}

struct cache_note cache_note_of(const char *url, const struct site_request *request,
                                const struct response *response)
{
    const char *vary = response_header(response, "vary");
    const char *max_age = strstr(response_header(response, "cache-control"), "max-age=");
    uint64_t variant = 0;
    if (strstr(vary, "accept-encoding") != NULL)
        variant = hash_after(variant, request->accept_encoding);
    if (strstr(vary, "available-dictionary") != NULL)
        variant = hash_after(variant, request->available_dictionary.text);
    return (struct cache_note){
        .url_hash = rng_entity(span_of_text(url)),
        .variant = variant,
        .version = hash_after(rng_entity(span_of_text(response_header(response, "etag"))),
                              response_header(response, "last-modified")),
        .max_age_s = max_age != NULL ? (uint32_t)strtoul(strchr(max_age, '=') + 1, NULL, 10) : 0,
        .is_unmodified = response->status == 304};
}

static size_t word_count(const struct edge_cache *cache)
{
    return (cache->edges + 63) / 64;
}

static size_t copy_bytes(const struct edge_cache *cache)
{
    return sizeof(struct copy) + word_count(cache) * sizeof(uint64_t);
}

static struct copy *copy_at(const struct edge_cache *cache, const struct cached_resource *resource,
                            size_t index)
{
    return (void *)(resource->copies + index * copy_bytes(cache));
}

static void add_copy(const struct edge_cache *cache, struct cached_resource *resource,
                     const struct copy *facts, const uint64_t *edges)
{
    resource->copies = xreallocarray(resource->copies, resource->copy_count + 1, copy_bytes(cache));
    struct copy *copy = copy_at(cache, resource, resource->copy_count++);
    *copy = *facts;
    memcpy(copy->edges, edges, word_count(cache) * sizeof *edges);
}

static void resource_free(struct cached_resource *resource)
{
    free(resource->copies);
    free(resource);
}

static void index_resource(struct edge_cache *cache, const struct cached_resource *resource)
{
    map_put(&cache->by_key, span_of(&resource->key, sizeof resource->key), resource);
}

static void forget_unasked(struct edge_cache *cache, int64_t now_ns)
{
    size_t kept = 0;
    map_free(&cache->by_key);
    for (size_t i = 0; i < cache->resources.count; i++) {
        struct cached_resource *resource = cache->resources.items[i];
        if (now_ns - resource->asked_ns > FORGET_AFTER_NS) {
            resource_free(resource);
            continue;
        }
        cache->resources.items[kept++] = resource;
        index_resource(cache, resource);
    }
    cache->resources.count = kept;
    cache->swept_ns = now_ns;
}

static struct cached_resource *find_resource(struct edge_cache *cache, uint64_t key)
{
    struct cached_resource *resource = map_get(&cache->by_key, span_of(&key, sizeof key));
    if (resource != NULL)
        return resource;
    resource = xcalloc(1, sizeof *resource);
    resource->key = key;
    ARRAY_PUSH(&cache->resources, resource);
    index_resource(cache, resource);
    return resource;
}

bool edge_cache_is_too_large(const struct edge_cache *cache, const struct cache_note *note)
{
    return cache->max_object_bytes > 0 && note->body_bytes > cache->max_object_bytes;
}

static bool has_edge(const uint64_t *edges, uint32_t edge)
{
    return edges[edge / 64] >> edge % 64 & 1;
}

/* Takes the edges that have a fresh copy out of `lacking`. */
static void serve_fresh(const struct edge_cache *cache, const struct cached_resource *resource,
                        const struct edge_visit *visit, uint32_t max_age_s, uint64_t *lacking,
                        struct edge_answer *answer)
{
    for (size_t i = 0; i < resource->copy_count; i++) {
        const struct copy *copy = copy_at(cache, resource, i);
        if (copy->fetched_ns <= visit->now_ns - (int64_t)max_age_s * NS_PER_S)
            continue;
        for (size_t word = 0; word < word_count(cache); word++)
            lacking[word] &= ~copy->edges[word];
        if (has_edge(copy->edges, visit->own_edge))
            *answer = (struct edge_answer){.fetched_ns = copy->fetched_ns, .depth = copy->depth};
    }
}

/* Takes the stale copies from these edges, and counts those that a 304 would renew. */
static uint64_t drop_stale(const struct edge_cache *cache, struct cached_resource *resource,
                           const uint64_t *edges, uint64_t version)
{
    uint64_t renewed = 0;
    for (size_t i = resource->copy_count; i > 0; i--) {
        struct copy *copy = copy_at(cache, resource, i - 1);
        uint64_t left = 0;
        for (size_t word = 0; word < word_count(cache); word++) {
            if (copy->version == version)
                renewed += (uint64_t)__builtin_popcountll(copy->edges[word] & edges[word]);
            left |= copy->edges[word] &= ~edges[word];
        }
        if (left == 0)
            memmove(copy, copy_at(cache, resource, --resource->copy_count), copy_bytes(cache));
    }
    return renewed;
}

/*
 * A client that holds a version which no edge has fetched had it before the clock started. The
 * edges are taken to have it from then too.
 */
static void assume_held(const struct edge_cache *cache, struct cached_resource *resource,
                        const struct cache_note *note)
{
    struct edge_set all;
    memset(&all, 0xff, sizeof all);
    resource->copy_count = 0;
    resource->whole_version = note->version;
    add_copy(cache, resource, &(struct copy){.fetched_ns = INT64_MIN, .version = note->version},
             all.bits);
}

struct edge_answer edge_cache_request(struct edge_cache *cache, const struct edge_visit *visit,
                                      const struct cache_note *note)
{
    if (visit->now_ns - cache->swept_ns > FORGET_AFTER_NS)
        forget_unasked(cache, visit->now_ns);
    struct edge_answer answer = {
        .fetched_ns = visit->now_ns, .depth = visit->depth, .asked_origin = true};
    struct cached_resource *resource = find_resource(cache, note->url_hash ^ note->variant);
    resource->asked_ns = visit->now_ns;
    if (!note->is_unmodified) {
        resource->whole_version = note->version;
        resource->whole_bytes = note->head_bytes + note->body_bytes;
        resource->is_too_large = edge_cache_is_too_large(cache, note);
    } else if (resource->whole_version != note->version) {
        assume_held(cache, resource, note);
    }
    if (note->max_age_s == 0 || resource->is_too_large) {
        answer.origin_requests = visit->clients;
        answer.origin_bytes = visit->clients * (double)(note->head_bytes + note->body_bytes);
        return answer;
    }
    uint64_t lacking[COUNT_OF(visit->edges.bits)];
    uint64_t asking = 0;
    memcpy(lacking, visit->edges.bits, sizeof lacking);
    serve_fresh(cache, resource, visit, note->max_age_s, lacking, &answer);
    for (size_t word = 0; word < word_count(cache); word++)
        asking += (uint64_t)__builtin_popcountll(lacking[word]);
    if (asking == 0)
        return answer;
    const uint64_t renewed = drop_stale(cache, resource, lacking, note->version);
    answer.origin_requests = (double)asking;
    answer.origin_bytes = (double)renewed * note->head_bytes +
                          (double)(asking - renewed) * (double)resource->whole_bytes;
    const struct copy fresh = {
        .fetched_ns = visit->now_ns, .version = note->version, .depth = visit->depth};
    add_copy(cache, resource, &fresh, lacking);
    return answer;
}

void edge_cache_free(struct edge_cache *cache)
{
    for (size_t i = 0; i < cache->resources.count; i++)
        resource_free(cache->resources.items[i]);
    ARRAY_FREE(&cache->resources);
    map_free(&cache->by_key);
}
