/*
 * Products on their way into a corpus. They are drafted one by one, and then sealed side by side:
 * only that gives them their size and hash. What is unpublished needs neither.
 */
#pragma once

#include "corpus/ca/product.h"

/* Start it as `{corpus, rsa_keys}`, with the count of the step that it follows. */
struct issuance {
    struct corpus *corpus;
    uint32_t rsa_keys;
    ARRAY(struct product *) drafts;
    struct buf uri; /* where the next one is put together */
};

/* A key without an id, which an EE key gets when its product is sealed. */
struct key issuance_key(struct issuance *issuance, const struct suite *suite, uint64_t seed);
/* A key with its id, as a CA needs one to name its files. */
bool issuance_ca_key(struct issuance *issuance, const struct suite *suite, uint64_t seed,
                     struct key *key, struct error *err);

/* Copies the struct of `size` bytes that `draft` heads into the corpus. */
void *issuance_draft(struct issuance *issuance, const struct product *draft, size_t size);
/* Seals the drafts so far, manifests last. */
bool issuance_seal(struct issuance *issuance, struct error *err);
/* Seals, and hands the changes over to the corpus as a step. NULL on failure. */
struct step *issuance_commit(struct issuance *issuance, const struct step *parent, int64_t time_s,
                             struct file_changes *changes, struct error *err);
void issuance_free(struct issuance *issuance);
