/*
 * Many RSA-2048 keys from few seeded primes: each key is another pair of them. Keys that share a
 * prime are trivial to factor, so these are for tests alone.
 */
#pragma once

#include <openssl/evp.h>

#include "base/array.h"
#include "base/error.h"

/* Start it as `{.seed = ...}`. */
struct rsa_pool {
    uint64_t seed;
    ARRAY(BIGNUM *) primes;
};

/* Finds the primes of all keys below `key_count`. No other thread may use the pool meanwhile. */
bool rsa_pool_grow(struct rsa_pool *pool, uint32_t key_count, size_t threads, struct error *err);
/* The caller frees it. NULL on failure. */
EVP_PKEY *rsa_pool_key(const struct rsa_pool *pool, uint32_t index);
void rsa_pool_free(struct rsa_pool *pool);
