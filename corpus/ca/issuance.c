#include "corpus/ca/issuance.h"

#include "base/parallel.h"
#include "corpus/ca/quick_hash.h"
#include "corpus/crypto/signer.h"

/* Enough filler objects to be worth a thread's while. A real signature always is. */
enum { FILLER_DRAFTS_PER_TASK = 64 };

struct sealing {
    struct issuance *issuance;
    size_t drafts_per_task;
    bool takes_manifests;
};

/* Only a product that is really signed needs to know where the spool has it. */
struct spooled {
    uint64_t offset;
    struct product product;
};

struct key issuance_key(struct issuance *issuance, const struct suite *suite, uint64_t seed)
{
    return (struct key){.suite = suite,
                        .seed = seed,
                        .rsa_index = suite->key_form == KEY_RSA ? issuance->rsa_keys++ : 0};
}

static bool prepare_signer(const struct issuance *issuance, struct error *err)
{
    struct corpus *corpus = issuance->corpus;
    if (corpus->signer == NULL)
        return true;
    return spool_open(&corpus->spool, err) &&
           signer_prepare_rsa(corpus->signer, issuance->rsa_keys, corpus->threads, err);
}

bool issuance_ca_key(struct issuance *issuance, const struct suite *suite, uint64_t seed,
                     struct key *key, struct error *err)
{
    *key = issuance_key(issuance, suite, seed);
    return prepare_signer(issuance, err) && key_identify(key, issuance->corpus->signer, err);
}

void *issuance_draft(struct issuance *issuance, const struct product *draft, size_t size)
{
    struct corpus *corpus = issuance->corpus;
    const size_t lead = corpus->signer != NULL ? offsetof(struct spooled, product) : 0;
    uint8_t *memory = arena_alloc(&corpus->arena, 1, lead + size);
    struct product *kept = memcpy(memory + lead, draft, size);
    kept->object.is_unpublished |=
        kept->kind == PRODUCT_CRL && !design_of(kept->ca->design)->has_crl;
    if (!kept->object.is_unpublished)
        ARRAY_PUSH(&issuance->drafts, kept);
    kept->object.render = product_render;
    /* A real object stays where it was found, even if its CA has no manifest to tell. */
    const bool is_placed = kept->original != NULL && kept->object.repository != SOLE_REPOSITORY;
    if (kept->ca != NULL && !is_placed)
        kept->object.repository = kept->ca->repository;
    product_count_signatures(kept);
    return kept;
}

static bool render_spooled(const struct object *object, struct buf *out, struct error *err)
{
    const struct spooled *spooled =
        (const void *)((const uint8_t *)object - offsetof(struct spooled, product));
    return spool_get(spooled->product.ca->spool, spooled->offset, object->file.size, out, err);
}

/* A signature tells any two products apart. Without one, unlike facts may give the same bytes. */
static bool takes_quick_hash(const struct product *product)
{
    return product->ca != NULL && product->ca->authority.is_estimated &&
           product->object.signatures > 0;
}

static bool seal(struct corpus *corpus, struct product *product, struct buf *bytes,
                 struct error *err)
{
    struct file *file = &product->object.file;
    const struct envelope *envelope = product_envelope(product);
    const bool lacks_key_id = !product->keeps_key_id && envelope != NULL && envelope->has_ee_key;
    buf_clear(bytes);
    bytes->is_blank = takes_quick_hash(product);
    if (bytes->is_blank && product->kind == PRODUCT_MANIFEST)
        manifest_sum_entries((struct issued_manifest *)product);
    if (lacks_key_id && bytes->is_blank)
        product->key.id = quick_key_id_of(&product->key);
    else if (lacks_key_id && !key_identify(&product->key, corpus->signer, err))
        return false;
    if (!object_read(file, bytes, err))
        return false;
    if (bytes->len > OBJECT_MAX_BYTES)
        return fail(err, "%s would be larger than the limit of %d MiB for one object", file->uri,
                    OBJECT_MAX_BYTES >> 20);
    file->size = (uint32_t)bytes->len;
    file->hash = bytes->is_blank ? quick_hash_of(product) : digest_of(buf_span(bytes));
    if (corpus->signer == NULL)
        return true;
    /* Signing again would give the same bytes, but slowly. */
    product->object.render = render_spooled;
    struct spooled *spooled = (void *)((uint8_t *)product - offsetof(struct spooled, product));
    return spool_put(&corpus->spool, buf_span(bytes), &spooled->offset, err);
}

static bool seal_some(void *context, size_t task, struct error *err)
{
    const struct sealing *sealing = context;
    const struct issuance *issuance = sealing->issuance;
    const size_t first = task * sealing->drafts_per_task;
    const size_t end = MIN_OF(first + sealing->drafts_per_task, issuance->drafts.count);
    SCOPED(buf_free) struct buf bytes = {0};
    for (size_t i = first; i < end; i++) {
        struct product *product = issuance->drafts.items[i];
        const bool is_wanted = (product->kind == PRODUCT_MANIFEST) == sealing->takes_manifests;
        if (is_wanted && !seal(issuance->corpus, product, &bytes, err))
            return false;
    }
    return true;
}

bool issuance_seal(struct issuance *issuance, struct error *err)
{
    const struct corpus *corpus = issuance->corpus;
    const size_t per_task = corpus->signer != NULL ? 1 : FILLER_DRAFTS_PER_TASK;
    const size_t tasks = (issuance->drafts.count + per_task - 1) / per_task;
    const bool ok = prepare_signer(issuance, err) &&
                    parallel_for(tasks, corpus->threads, seal_some,
                                 &(struct sealing){issuance, per_task, false}, err) &&
                    parallel_for(tasks, corpus->threads, seal_some,
                                 &(struct sealing){issuance, per_task, true}, err);
    ARRAY_FREE(&issuance->drafts);
    return ok;
}

struct step *issuance_commit(struct issuance *issuance, const struct step *parent, int64_t time_s,
                             struct file_changes *changes, struct error *err)
{
    if (!issuance_seal(issuance, err))
        return NULL;
    struct step *step = corpus_add_step(issuance->corpus, parent, time_s, changes, err);
    if (step != NULL)
        step->rsa_keys = issuance->rsa_keys;
    return step;
}

void issuance_free(struct issuance *issuance)
{
    ARRAY_FREE(&issuance->drafts);
    buf_free(&issuance->uri);
}
