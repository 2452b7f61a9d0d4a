#include "protocols/http/body_cache.h"

#include <pthread.h>

#include "base/gzip.h"
#include "base/zstd.h"
#include "protocols/http/large_bodies.h"

struct body_key {
    struct digest id;
    struct digest dictionary;
    uint8_t wanted;
};

struct kept_body {
    struct body_key key;
    enum coding coding;
    struct span bytes;
};

struct body_cache {
    pthread_mutex_t lock;
    struct body_cache_limits limits;
    uint64_t used_bytes;
    struct map entries;
    struct arena arena;
    struct large_bodies *large;
};

struct body_cache *body_cache_new(struct body_cache_limits limits)
{
    struct body_cache *cache = xmalloc(sizeof *cache);
    *cache = (struct body_cache){
        .lock = PTHREAD_MUTEX_INITIALIZER, .limits = limits, .large = large_bodies_new()};
    return cache;
}

void body_cache_trim(struct body_cache *cache, uint64_t most_bytes)
{
    large_bodies_trim(cache->large, most_bytes);
}

void body_cache_free(struct body_cache *cache)
{
    if (cache == NULL)
        return;
    large_bodies_free(cache->large);
    map_free(&cache->entries);
    arena_free(&cache->arena);
    free(cache);
}

static const struct kept_body *look_up(struct body_cache *cache, const struct body_key *key,
                                       uint64_t size, bool *has_room)
{
    pthread_mutex_lock(&cache->lock);
    const struct kept_body *entry = map_get(&cache->entries, span_of(key, sizeof *key));
    *has_room = cache->used_bytes + size <= cache->limits.budget_bytes;
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

static void keep(struct body_cache *cache, struct kept_body entry)
{
    pthread_mutex_lock(&cache->lock);
    entry.bytes.data = arena_copy(&cache->arena, entry.bytes.data, entry.bytes.len, 1);
    const struct kept_body *kept = arena_copy(&cache->arena, &entry, 1, sizeof entry);
    map_put(&cache->entries, span_of(&kept->key, sizeof kept->key), kept);
    cache->used_bytes += entry.bytes.len + sizeof entry;
    pthread_mutex_unlock(&cache->lock);
}

/* Reads a stream into a buffer, and closes it. NULL stands for one that has set `err`. */
static bool collect(struct stream *stream, struct buf *out, struct error *err)
{
    const bool ok = stream != NULL && stream_drain(stream, sink_into(out), err);
    stream_close(stream);
    return ok;
}

/* Takes `plain` over. NULL on failure. */
static struct stream *encode(struct stream *plain, uint64_t size, const struct encoding *wanted,
                             struct error *err)
{
    if (wanted->coding == CODING_IDENTITY)
        return plain;
    if (wanted->coding == CODING_GZIP)
        return gzip_stream(plain);
    if (wanted->coding == CODING_ZSTD)
        return zstd_stream(plain, size);
    struct buf dictionary = {0};
    if (!stream_drain(wanted->dictionary.body, sink_into(&dictionary), err)) {
        buf_free(&dictionary);
        stream_close(plain);
        return NULL;
    }
    return dcz_stream(plain, size, &dictionary, &wanted->dictionary.id);
}

static bool encode_whole(struct stream *plain, const struct encoding *wanted, enum coding *coding,
                         struct buf *out, struct error *err)
{
    if (wanted->coding == CODING_IDENTITY)
        return collect(plain, out, err);
    SCOPED(buf_free) struct buf whole = {0};
    if (!collect(plain, &whole, err) ||
        !collect(encode(stream_borrowing(buf_span(&whole)), whole.len, wanted, err), out, err))
        return false;
    if (out->len >= whole.len) {
        buf_clear(out);
        buf_add(out, buf_span(&whole));
        *coding = CODING_IDENTITY;
    }
    return true;
}

/* Takes `plain` over. NULL on failure. */
static struct stream *open_large(struct body_cache *cache, const struct body_key *key,
                                 struct stream *plain, uint64_t size, const struct encoding *wanted,
                                 struct error *err)
{
    struct stream *kept = large_bodies_open(cache->large, span_of(key, sizeof *key));
    if (kept != NULL) {
        stream_close(plain);
        return kept;
    }
    struct stream *encoder = encode(plain, size, wanted, err);
    if (encoder == NULL)
        return NULL;
    return large_bodies_add(cache->large, span_of(key, sizeof *key), encoder, err);
}

static bool find_or_encode(struct body_cache *cache, struct resource *resource,
                           const struct encoding *wanted, struct encoded_body *body,
                           struct error *err)
{
    struct stream *plain = resource->body;
    resource->body = NULL;
    const bool is_small = resource->size <= SMALL_BODY_BYTES;
    const bool must_be_whole = is_small && wanted->coding != CODING_IDENTITY;
    const bool keeps_all = cache->limits.keeping == KEEP_ALL;
    const bool is_keepable = must_be_whole || (is_small && keeps_all);
    const struct body_key key = {resource->id, wanted->dictionary.id, (uint8_t)wanted->coding};
    bool has_room = false;
    const struct kept_body *entry =
        is_keepable ? look_up(cache, &key, resource->size, &has_room) : NULL;

    *body = (struct encoded_body){.coding = wanted->coding,
                                  .has_length = is_small || wanted->coding == CODING_IDENTITY,
                                  .length = resource->size};
    if (entry != NULL) {
        stream_close(plain);
        body->stream = stream_borrowing(entry->bytes);
        body->coding = entry->coding;
        body->length = entry->bytes.len;
    } else if (must_be_whole || has_room) {
        struct buf bytes = {0};
        if (!encode_whole(plain, wanted, &body->coding, &bytes, err)) {
            buf_free(&bytes);
            return false;
        }
        if (has_room)
            keep(cache, (struct kept_body){key, body->coding, buf_span(&bytes)});
        body->length = bytes.len;
        body->stream = stream_owning(&bytes);
    } else if (keeps_all && !is_small) {
        body->stream = open_large(cache, &key, plain, resource->size, wanted, err);
    } else {
        body->stream = encode(plain, resource->size, wanted, err);
    }
    return body->stream != NULL;
}

bool body_cache_encode(struct body_cache *cache, struct resource *resource, struct encoding *wanted,
                       struct encoded_body *body, struct error *err)
{
    const bool ok = find_or_encode(cache, resource, wanted, body, err);
    stream_close(wanted->dictionary.body);
    wanted->dictionary.body = NULL;
    return ok;
}
