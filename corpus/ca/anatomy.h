/*
 * What an estimator may know of the inside of a product, be it generated, projected or real. It
 * asks the product's design.
 */
#pragma once

#include "base/stretches.h"
#include "corpus/catalogue/corpus.h"
#include "corpus/crypto/key.h"

struct anatomy {
    /* Keys and signatures, which never shrink, and which no other version has. */
    uint64_t random_bytes;
    /* The same for objects that may repeat each other's content, such as one CA's manifests. */
    uint64_t kin;
    bool is_shuffled; /* each version lists its entries in a new order */
};

/* It reads nothing. */
struct anatomy anatomy_of(const struct file *file);

/* The public key that it carries; NULL if there is none. */
const struct key *anatomy_key(const struct file *file);
/* The signatures of `change.after`, and its key unless `change.before` has that too. */
uint64_t anatomy_new_bytes(struct file_change change);

/* Nearly where a manifest lists revocations. It is empty in any other file, and in most designs. */
struct stretch anatomy_listed_revocations(const struct file *file);

/*
 * Adds the stretches of `change.before` that recur in `change.after`. Where the products' facts
 * tell that, their places are only nearly right. Otherwise it reads both.
 */
bool anatomy_find_shared(struct file_change change, struct stretches *shared, struct error *err);
