/* SHA-256, and the other hashes that RPKI objects carry. */
#pragma once

#include <openssl/sha.h>

#include "base/span.h"

enum { DIGEST_BYTES = 32, SHA1_BYTES = 20, SHA512_BYTES = 64 };

struct digest {
    uint8_t bytes[DIGEST_BYTES];
};

struct digester {
    SHA256_CTX context;
};

struct digest digest_of(struct span bytes);
void digester_start(struct digester *digester);
void digester_add(struct digester *digester, struct span bytes);
struct digest digester_finish(struct digester *digester);

void sha1_of(struct span bytes, uint8_t out[SHA1_BYTES]);
void sha512_of(struct span bytes, uint8_t out[SHA512_BYTES]);
/* `name` is SHAKE128 or SHAKE256. */
void shake_of(const char *name, struct span bytes, uint8_t *out, size_t len);

static inline struct span digest_span(const struct digest *digest)
{
    return span_of(digest->bytes, DIGEST_BYTES);
}

static inline int digest_compare(const struct digest *a, const struct digest *b)
{
    return memcmp(a->bytes, b->bytes, DIGEST_BYTES);
}

static inline bool digest_equal(const struct digest *a, const struct digest *b)
{
    return digest_compare(a, b) == 0;
}
