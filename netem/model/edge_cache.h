/*
 * The edges of a CDN, as shared HTTP caches (RFC 9111). An edge keeps a response for the lifetime
 * that its headers give, then revalidates it, and asks the origin once however many clients want
 * it. Edges have room for everything, and forget only what nobody has asked for in a day.
 */
#pragma once

#include "base/map.h"
#include "protocols/common/trace.h"
#include "protocols/http/site.h"

enum { CDN_MOST_EDGES = 1024 };

/* `{0}` is empty. */
struct edge_set {
    uint64_t bits[CDN_MOST_EDGES / 64];
};

/* False if it was there already. */
bool edge_set_add(struct edge_set *set, uint32_t edge);

/* Some clients that ask at the same moment. */
struct edge_visit {
    struct edge_set edges; /* at which they ask */
    uint32_t own_edge;     /* one of those, whose answer stands for all */
    double clients;
    int64_t now_ns;
    uint32_t depth; /* of the step that the origin shows */
};

/* What one request of those clients came to. */
struct edge_answer {
    double origin_requests;
    double origin_bytes;
    /* When the own edge last heard from the origin, and which step that showed. */
    int64_t fetched_ns;
    uint32_t depth;
    bool asked_origin; /* the own edge did, just now */
};

/* Start it as `{.edges, .max_object_bytes}`, with 0 for no limit. The rest is private. */
struct edge_cache {
    uint32_t edges;
    uint64_t max_object_bytes;
    struct map by_key;
    ARRAY(struct cached_resource *) resources;
    int64_t swept_ns;
};

/* Reads a response's lifetime, ETag, date and Vary. It leaves the sizes to the caller. */
struct cache_note cache_note_of(const char *url, const struct site_request *request,
                                const struct response *response);

bool edge_cache_is_too_large(const struct edge_cache *cache, const struct cache_note *note);
/* `note` is what the origin would answer these clients now. Time must not go back. */
struct edge_answer edge_cache_request(struct edge_cache *cache, const struct edge_visit *visit,
                                      const struct cache_note *note);
void edge_cache_free(struct edge_cache *cache);
