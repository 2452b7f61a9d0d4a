/*
 * Keys and signatures. With a signer they are real. With NULL in its place they are seeded filler
 * of a suite's exact size, and verify nothing.
 */
#pragma once

#include "base/der.h"
#include "corpus/catalogue/corpus.h"
#include "corpus/crypto/suite.h"

struct key {
    const struct suite *suite;
    uint64_t seed;
    struct key_id id;
    uint32_t rsa_index; /* a signer's RSA keys are numbered, not seeded */
};

/* Sets its id to the SHA-1 of the public key, as RFC 6487 asks. */
bool key_identify(struct key *key, struct signer *signer, struct error *err);
/* The id that it has as filler. */
struct key_id key_filler_id(const struct key *key);

/* These append to `out`. Only a signer can fail. */
bool key_add_public(struct buf *out, const struct key *key, struct signer *signer,
                    struct error *err);
/* `message` may lie in `out`. Filler derives from `message_id`, which must differ for each one. */
bool key_add_signature(struct buf *out, const struct key *key, struct signer *signer,
                       struct span message, uint64_t message_id, struct error *err);

/* These append an AlgorithmIdentifier: for a public key, a certificate or CRL, and a SignerInfo. */
void key_put_key_algorithm(struct buf *out, const struct key *key);
void key_put_signature_algorithm(struct buf *out, const struct key *key);
void key_put_signer_algorithm(struct buf *out, const struct key *key);
