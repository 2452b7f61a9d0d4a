/* One signature algorithm of OpenSSL's, with keys from seeds and signatures without randomness. */
#pragma once

#include <openssl/evp.h>

#include "base/buf.h"
#include "base/rng.h"

enum algorithm_family { ALGORITHM_RSA, ALGORITHM_ECDSA, ALGORITHM_EDDSA, ALGORITHM_POST_QUANTUM };

struct algorithm {
    enum algorithm_family family;
    const char *name; /* OpenSSL's, of the key type; for ECDSA, of the curve */
    const char *digest;
    size_t seed_bytes;
};

bool algorithm_is_offered(const struct algorithm *algorithm);
/* Not for RSA. The caller frees the key. NULL on failure. */
EVP_PKEY *algorithm_make_key(const struct algorithm *algorithm, struct rng rng);
/* The same from its numbers. `type` is "RSA" or "EC". */
EVP_PKEY *algorithm_import_key(const char *type, OSSL_PARAM_BLD *numbers);

/* These two append to `out`. `context` may be empty, and only post-quantum algorithms use it. */
bool algorithm_add_public_key(const struct algorithm *algorithm, const EVP_PKEY *key,
                              struct buf *out);
bool algorithm_sign(const struct algorithm *algorithm, EVP_PKEY *key, struct span context,
                    struct span message, struct buf *out);
bool algorithm_verify(const struct algorithm *algorithm, EVP_PKEY *key, struct span context,
                      struct span message, struct span signature);
