/*
 * A design says what a CA publishes, and how its signed objects are made up. It sees no CA: each
 * keeps the same state and makes the same edits under every design, its revocations included.
 * Designs and envelopes are constants. Their functions keep none of their arguments.
 */
#pragma once

#include "corpus/format/encode.h"

struct stretches;

struct signed_content {
    const struct certificate *ee;          /* its issuer, serial, times and key, in any envelope */
    const struct manifest_facts *manifest; /* NULL for other objects */
    struct span type;
    struct span content; /* a manifest's is its design's own; any other is as today, in DER */
};

/* What is known of a signed object without reading it. */
struct signed_outline {
    const struct file *file;
    const struct authority *issuer;
    const struct suite *ee_suite;
    bool is_manifest;
    bool points_to_crl;
};

/* What surrounds an object's content. */
struct envelope {
    bool has_ca_signature;
    bool has_ee_key; /* in a certificate; without that, parse_object cannot read it */
    bool has_ee_signature;
    /* Appends the whole object. */
    bool (*encode)(struct buf *out, const struct signed_content *object, struct error *err);
    /* Adds the stretches that its CA's next version repeats, but for a manifest's lists; or NULL */
    void (*find_stable)(const struct signed_outline *object, struct stretches *stable);
};

struct manifest_content {
    const struct manifest_facts *facts;
    struct span entries; /* as put_entry writes them */
    struct span revoked; /* a CRL's entries in DER, if the format lists revocations */
};

struct manifest_format {
    uint32_t entry_bytes; /* besides the name; an entry ends in its hash */
    /* Where the first entry stands in a whole manifest of this size. */
    uint64_t (*list_start)(uint64_t size);
    /* The mean size of a revocation, which follows the files; NULL if the format lists none. */
    double (*revocation_bytes)(size_t serial_bytes);
    uint32_t after_revocations_bytes; /* besides signatures */
    void (*put_entry)(struct buf *out, struct span name, const struct digest *hash);
    void (*encode)(struct buf *out, const struct manifest_content *content);
    /* As parse_manifest. */
    bool (*parse)(struct span bytes, struct parsed_manifest *manifest, struct error *err);
};

struct design {
    const char *name;
    bool has_crl;
    bool points_to_crl; /* certificates have a CRL distribution point */
    const struct envelope *roa;
    const struct envelope *manifest;
    const struct envelope *other; /* such as an ASPA */
    const struct manifest_format *manifest_format;
    /* For its objects that are not ASN.1, if it has any. `sniff` calls all else OBJECT_OTHER. */
    enum object_type (*sniff)(struct span bytes);
    enum der_extent (*measure)(struct span bytes, size_t *len);
};

/* Today's objects, and the parts of them that other designs keep. */
extern const struct design standard_design;
extern const struct envelope standard_envelope;
extern const struct manifest_format standard_manifest_format;
void standard_find_stable(const struct signed_outline *object, struct stretches *stable);

extern const struct design no_crl_design;
extern const struct design irpki_design;
/* An EE suite chooses it, so it goes with any design that has EE certificates. */
extern const struct envelope null_scheme_envelope;

/* NULL past the last. */
const struct design *design_at(size_t index);
/* NULL if there is none of that name. */
const struct design *design_find(const char *name);

/* Wherever a design is kept, NULL stands for today's. */
static inline const struct design *design_of(const struct design *design)
{
    return design != NULL ? design : &standard_design;
}

static inline bool design_is_standard(const struct design *design)
{
    return design_of(design) == &standard_design;
}

/* What one of a design's envelopes becomes with an EE key of this suite. */
static inline const struct envelope *envelope_under(const struct envelope *envelope,
                                                    const struct suite *ee_suite)
{
    if (envelope == &standard_envelope && ee_suite->key_form == KEY_DIGEST)
        return &null_scheme_envelope;
    return envelope;
}

/* The design whose own encoding an object starts in; today's for any other bytes. */
const struct design *design_behind(struct span bytes);
/* As sniff_object_type, der_measure and parse_manifest, for an object of any design. */
enum object_type design_sniff(struct span bytes);
enum der_extent design_measure(struct span bytes, size_t *len);
bool design_parse_manifest(struct span bytes, struct parsed_manifest *manifest, struct error *err);
