/*
 * A stand-in for a generated product's hash, for corpora that only estimates read. It follows from
 * the facts that fix the product's bytes, so those need not be made.
 */
#pragma once

#include "corpus/ca/product.h"

/* The product has its size, and so have any files that it lists their hashes. */
struct digest quick_hash_of(const struct product *product);
/* Likewise for the identifier of an EE key, which nothing is named after. */
struct key_id quick_key_id_of(const struct key *key);
