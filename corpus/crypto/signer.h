/*
 * Real keys and signatures for a suite, which depend on seeds alone. Anyone can derive the private
 * keys, so they protect nothing.
 */
#pragma once

#include "corpus/crypto/key.h"

/* Whether the linked OpenSSL can sign and verify under a suite. */
bool signer_offers(const struct suite *suite);
/* Checks that it can, and without randomness. If not, the message says what is needed. */
bool signer_check(const struct suite *suite, struct error *err);

struct signer *signer_new(uint64_t seed);
void signer_free(struct signer *signer);
/* Makes RSA keys below this index usable. No other thread may use the signer meanwhile. */
bool signer_prepare_rsa(struct signer *signer, uint32_t key_count, size_t threads,
                        struct error *err);

/* Any thread may call these. The first two append to `out`, in which `message` may lie. */
bool signer_add_public_key(struct signer *signer, const struct key *key, struct buf *out,
                           struct error *err);
bool signer_sign(struct signer *signer, const struct key *key, struct span message, struct buf *out,
                 struct error *err);
bool signer_verify(struct signer *signer, const struct key *key, struct span message,
                   struct span signature);
