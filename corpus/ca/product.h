/*
 * CAs, and the objects that they issue. A product is kept as the few facts from which its bytes can
 * be made again: alone if it is generated, or together with a real original. The corpus owns them.
 */
#pragma once

#include "corpus/ca/layout.h"
#include "corpus/catalogue/paged_set.h"
#include "corpus/design/design.h"

#define NO_CA UINT32_MAX

/* What a generated CA's CRL lists when the clock starts; see backlog.h. `{0}` is nothing. */
struct backlog {
    int64_t until_s;       /* its first CRL's thisUpdate */
    double expiry_per_day; /* as a share of the lasting entries */
    /* The lasting entries, in DER: all but those of earlier manifests */
    const uint8_t *entries;
    uint32_t lasting;
    uint32_t entry_bytes;
};

struct crl_time {
    int64_t time_s;
    int64_t clock_s;   /* since the clock started; not positive in the baseline and the warm-up */
    bool has_new_past; /* the lasting entries, or a real original's, have given way to others */
};

/* One CA under one key. After a rollover, another stands for it under the same index. */
struct ca {
    struct authority authority;
    const struct spool *spool; /* of its corpus */
    uint64_t seed;             /* likewise */
    const char *name;
    uint32_t index;
    uint32_t parent; /* NO_CA for a trust anchor, or if a real cache lacks it */
    /* In Parallel Publication, the CA that issues the same under the new suite; or NO_CA. */
    uint32_t twin;
    /* For a twin, the index of the CA that it repeats; otherwise its own. */
    uint32_t content_index;
    const struct suite *ee_suite;
    const struct design *design; /* for design_of */
    struct resources resources;
    int64_t certified_s;
    int64_t manifest_life_s;
    struct backlog backlog;
    const struct manifest_name *manifest_names; /* that a real one's certificates have given */
    const struct layout *layout;                /* for layout_of */
    enum naming certificate_naming : 8;         /* its parent's habit */
    uint16_t repository;                        /* among those of its host */
    uint8_t serial_bytes;
    bool shuffles_manifests;
    bool is_real;
};

static inline bool ca_is_twin(const struct ca *ca)
{
    return ca->content_index != ca->index;
}

enum product_kind {
    PRODUCT_CERTIFICATE,
    PRODUCT_CRL,
    PRODUCT_MANIFEST,
    PRODUCT_SIGNED,   /* a ROA, or another signed object */
    PRODUCT_UNPARSED, /* a real file that is carried as it is */
    PRODUCT_ABSENT,   /* only an entry on a real manifest */
};

struct product {
    struct object object;
    const struct ca *ca; /* its issuer; NULL for the last two kinds */
    const struct object *original;
    struct key key; /* of its EE certificate */
    int64_t expires_s;
    union {
        const struct ca *subject; /* of a certificate; NULL for a router's */
        uint32_t version;         /* of a generated ROA */
    };
    /* Of a generated ROA in its CA, which fixes its name and prefix; or of a key's certificates */
    uint32_t number;
    enum product_kind kind : 8;
    bool is_renewed : 1; /* it has a serial number and times of its own, not its original's */
    bool keeps_key_id : 1;
    bool is_aspa : 1; /* a generated one */
    bool is_listed_roa : 1;
};

/* A ROA that is kept as what it lists, as no seed and no single original gives that. */
struct listed_roa {
    struct product product;
    struct span content;
    struct span address_blocks; /* of its certificate */
};

struct issued_crl {
    struct product product;
    /* With an original, what has been added to its number and its entries */
    uint64_t number;
    const struct revocation *newest;
    int64_t clock_s; /* these two as in struct crl_time */
    bool has_new_past;
};

static inline struct crl_time crl_time_of(const struct issued_crl *crl)
{
    return (struct crl_time){crl->product.object.file.mtime_s, crl->clock_s, crl->has_new_past};
}

/* What the entries of an estimated manifest come to. `{0}` is not known yet. */
struct entry_sums {
    uint64_t bytes;
    uint64_t hashes; /* of their first eight bytes */
};

/* A CA's current manifest holds all of its state, so a history can branch at any step. */
struct issued_manifest {
    struct product product;
    struct manifest_facts facts;
    struct paged_set files;       /* with its CRL, even if that is unpublished */
    const struct issued_crl *crl; /* NULL if a real one is not published as it is listed */
    struct entry_sums sums;
    const struct issued_manifest *previous; /* if the sums are to follow from its */
    uint32_t next_roa_number;
    bool is_shuffled; /* its bytes list `files` in an order of their own, and not by name */
};

/* Every file of a generated or projected corpus is a product. */
static inline const struct product *product_of(const struct file *file)
{
    return (const struct product *)file;
}

static inline bool product_is_roa_of(const struct product *product, const struct ca *ca)
{
    return product->kind == PRODUCT_SIGNED && product->ca == ca &&
           object_type_of(product->object.file.uri) == OBJECT_ROA;
}

/* NULL unless it is a manifest or another signed object. */
const struct envelope *product_envelope(const struct product *product);

/* Whether it names a CRL, and both stand where their CA would put the next ones. */
bool manifest_can_be_reissued(const struct issued_manifest *manifest);
/* The certificate that a manifest lists for a CA; NULL if there is none. */
const struct product *manifest_certificate(const struct issued_manifest *manifest,
                                           const struct ca *subject);

/* Sets its sums, which measuring it takes. Its files must be sealed. */
void manifest_sum_entries(struct issued_manifest *manifest);

/* For `object.render`: encodes it, or copies its original. */
bool product_render(const struct object *object, struct buf *out, struct error *err);
bool product_render_original(const struct object *object, struct buf *out, struct error *err);

/* Appends it in a form that parse_object reads, whatever its envelope is. */
bool product_read_parsable(const struct product *product, struct buf *out, struct error *err);
/* Appends the content of a ROA or an ASPA. */
bool product_read_content(const struct product *product, struct buf *out, struct error *err);
/*
 * Puts a certificate, or a signed object's, at the head of a list that lies in the arena. It does
 * not if the CA lets its manifests lapse instead, or if its first CRL stands for this time too.
 */
bool product_revoke(const struct product *product, struct crl_time when, struct arena *arena,
                    const struct revocation **newest, struct error *err);
/* Sets the object's count of signatures, and what verifying them takes. */
void product_count_signatures(struct product *product);
