#include "corpus/crypto/rsa_pool.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>

#include "base/parallel.h"
#include "base/rng.h"
#include "corpus/crypto/algorithm.h"

enum { PRIME_BYTES = 128, EXPONENT = 65537 };

/* Keys are numbered through the pairs (1,0), (2,0), (2,1), (3,0) and so on. */
static void find_pair(uint32_t index, size_t *later, size_t *earlier)
{
    for (*later = 1; index >= *later; ++*later)
        index -= (uint32_t)*later;
    *earlier = index;
}

static bool find_prime(void *context, size_t index, struct error *err)
{
    const struct rsa_pool *pool = context;
    if (pool->primes.items[index] != NULL)
        return true;
    uint8_t start[PRIME_BYTES];
    struct rng rng = rng_for(pool->seed, "prime", index, 0);
    rng_fill(&rng, start, sizeof start);
    start[0] |= 0xc0; /* so that any product has 2,048 bits */
    start[PRIME_BYTES - 1] |= 1;

    BN_CTX *scratch = allocated(BN_CTX_new());
    BIGNUM *candidate = allocated(BN_bin2bn(start, sizeof start, NULL));
    int is_prime = 0;
    while (is_prime == 0) {
        if (!BN_add_word(candidate, 2))
            is_prime = -1;
        else if (BN_mod_word(candidate, EXPONENT) != 1)
            is_prime = BN_check_prime(candidate, scratch, NULL);
    }
    BN_CTX_free(scratch);
    if (is_prime == 1)
        pool->primes.items[index] = candidate;
    else
        BN_free(candidate);
    return is_prime == 1 || fail(err, "OpenSSL could not find a prime");
}

bool rsa_pool_grow(struct rsa_pool *pool, uint32_t key_count, size_t threads, struct error *err)
{
    size_t last = 0;
    size_t earlier = 0;
    if (key_count > 0)
        find_pair(key_count - 1, &last, &earlier);
    if (key_count == 0 || last < pool->primes.count)
        return true;
    while (pool->primes.count <= last)
        ARRAY_PUSH(&pool->primes, NULL);
    return parallel_for(pool->primes.count, threads, find_prime, pool, err);
}

static bool push_numbers(OSSL_PARAM_BLD *builder, const BIGNUM *p, const BIGNUM *q, BN_CTX *scratch)
{
    enum { N, E, D, DP, DQ, INVERSE, P_LESS, Q_LESS, PHI, NUMBER_COUNT };
    static const char *const names[] = {
        OSSL_PKEY_PARAM_RSA_N,         OSSL_PKEY_PARAM_RSA_E,
        OSSL_PKEY_PARAM_RSA_D,         OSSL_PKEY_PARAM_RSA_EXPONENT1,
        OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1};
    BIGNUM *of[NUMBER_COUNT];
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        of[i] = allocated(BN_CTX_get(scratch));
    bool ok = BN_mul(of[N], p, q, scratch) && BN_set_word(of[E], EXPONENT) &&
              BN_sub(of[P_LESS], p, BN_value_one()) && BN_sub(of[Q_LESS], q, BN_value_one()) &&
              BN_mul(of[PHI], of[P_LESS], of[Q_LESS], scratch) &&
              BN_mod_inverse(of[D], of[E], of[PHI], scratch) &&
              BN_mod(of[DP], of[D], of[P_LESS], scratch) &&
              BN_mod(of[DQ], of[D], of[Q_LESS], scratch) &&
              BN_mod_inverse(of[INVERSE], q, p, scratch) &&
              OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_FACTOR1, p) &&
              OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_FACTOR2, q);
    for (size_t i = 0; ok && i < COUNT_OF(names); i++)
        ok = OSSL_PARAM_BLD_push_BN(builder, names[i], of[i]);
    return ok;
}

EVP_PKEY *rsa_pool_key(const struct rsa_pool *pool, uint32_t index)
{
    size_t later = 0;
    size_t earlier = 0;
    find_pair(index, &later, &earlier);
    if (later >= pool->primes.count)
        return NULL;
    BN_CTX *scratch = allocated(BN_CTX_new());
    BN_CTX_start(scratch);
    OSSL_PARAM_BLD *builder = allocated(OSSL_PARAM_BLD_new());
    EVP_PKEY *key = NULL;
    if (push_numbers(builder, pool->primes.items[later], pool->primes.items[earlier], scratch))
        key = algorithm_import_key("RSA", builder);
    OSSL_PARAM_BLD_free(builder);
    BN_CTX_end(scratch);
    BN_CTX_free(scratch);
    return key;
}

void rsa_pool_free(struct rsa_pool *pool)
{
    for (size_t i = 0; i < pool->primes.count; i++)
        BN_free(pool->primes.items[i]);
    ARRAY_FREE(&pool->primes);
}
