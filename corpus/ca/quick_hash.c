#include "corpus/ca/quick_hash.h"

#include "base/rng.h"

/* Histories that branch may issue lists that differ in nothing else. */
static uint64_t sum_of_entries(const struct product *product)
{
    uint64_t sum = 0;
    if (product->is_listed_roa)
        return rng_entity(((const struct listed_roa *)product)->content);
    if (product->kind == PRODUCT_CRL) {
        const struct revocation *entry = ((const struct issued_crl *)product)->newest;
        for (; entry != NULL; entry = entry->older)
            sum += rng_entity(span_of(entry->serial.bytes, SERIAL_BYTES));
    }
    if (product->kind == PRODUCT_MANIFEST)
        return ((const struct issued_manifest *)product)->sums.hashes;
    return sum;
}

static uint64_t own_key_seed(const struct product *product)
{
    if (product->kind == PRODUCT_CERTIFICATE && product->subject != NULL)
        return product->subject->authority.key.seed;
    return product->key.seed;
}

struct digest quick_hash_of(const struct product *product)
{
    const struct file *file = &product->object.file;
    const bool is_crl = product->kind == PRODUCT_CRL;
    const uint64_t facts[] = {rng_entity(span_of_text(file->uri)),
                              file->size,
                              (uint64_t)file->mtime_s,
                              (uint64_t)product->expires_s,
                              product->ca->authority.key.seed,
                              own_key_seed(product),
                              is_crl ? ((const struct issued_crl *)product)->number
                                     : product->number,
                              sum_of_entries(product)};
    struct rng rng = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        rng.state = rng_next(&rng) ^ facts[i];
    struct digest hash;
    rng_fill(&rng, hash.bytes, DIGEST_BYTES);
    return hash;
}

struct key_id quick_key_id_of(const struct key *key)
{
    struct key_id id;
    struct rng rng = rng_for(key->seed, "key identifier", 0, 0);
    rng_fill(&rng, id.bytes, KEY_ID_BYTES);
    return id;
}
