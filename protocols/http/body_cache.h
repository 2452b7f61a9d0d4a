/*
 * Encodes response bodies, and keeps them for other clients while its budget lasts. What a client
 * receives never depends on what was kept. Any thread may use it.
 */
#pragma once

#include "protocols/http/coding.h"
#include "protocols/http/publisher.h"

enum { SMALL_BODY_BYTES = 1 << 20 };

enum keeping {
    KEEP_SMALL_COMPRESSED,
    KEEP_ALL, /* so that serving a body again takes no work; large ones go to a temporary file */
};

struct body_cache_limits {
    uint64_t budget_bytes; /* of memory, for small bodies */
    enum keeping keeping;
};

struct body_cache;

struct body_cache *body_cache_new(struct body_cache_limits limits);
/* Under KEEP_ALL, the publishers whose bodies it has must still exist. NULL is allowed. */
void body_cache_free(struct body_cache *cache);
/* Forgets large bodies that nobody reads, until the rest have at most this size. */
void body_cache_trim(struct body_cache *cache, uint64_t most_bytes);

struct encoded_body {
    struct stream *stream; /* the caller closes it, before the cache is freed */
    enum coding coding;
    bool has_length;
    uint64_t length;
};

struct encoding {
    enum coding coding;
    struct resource dictionary; /* for CODING_DCZ; its id is its SHA-256 */
};

/*
 * Takes over the bodies of the resource and of any dictionary. A body of up to 1 MiB is sent as it
 * is if `wanted` would not shrink it. A larger one is always compressed, as a stream whose length
 * is not announced.
 */
bool body_cache_encode(struct body_cache *cache, struct resource *resource, struct encoding *wanted,
                       struct encoded_body *body, struct error *err);
