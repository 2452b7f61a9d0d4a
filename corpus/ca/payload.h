/*
 * What a generated CA holds and attests. Nothing here is stored with a product: it is drawn again,
 * from the CA's seed, whenever the product is encoded. A twin draws the same.
 */
#pragma once

#include "corpus/ca/product.h"

/* A CA with children holds everything; any other holds blocks that leave room for its ROAs. */
struct resources payload_resources(struct rng *rng, const struct layout *layout, bool has_children,
                                   uint32_t roas);

/* Versions of one number differ only in their origin AS. */
struct roa payload_roa(const struct ca *ca, uint32_t number, uint32_t version);
struct aspa payload_aspa(const struct ca *ca);

/* These append a file's name. That of a ROA is the same in every version, and no other ROA's. */
void payload_add_roa_name(struct buf *out, const struct ca *ca, uint32_t number);
void payload_add_aspa_name(struct buf *out, const struct ca *ca);
