/*
 * Encoders for RPKI objects: certificates and CRLs (RFC 6487), signed objects (RFC 6488), and the
 * content of manifests (RFC 9286), ROAs (RFC 9582) and ASPAs (draft-ietf-sidrops-aspa-profile).
 * Each appends DER to `out`, and keeps none of its arguments.
 */
#pragma once

#include "base/der.h"
#include "base/rng.h"
#include "corpus/crypto/key.h"
#include "corpus/format/parse.h"

/* Serial numbers are random, and shorter ones than the least would meet. */
enum { SERIAL_BYTES = 20, LEAST_SERIAL_BYTES = 4 };

struct serial {
    uint8_t bytes[SERIAL_BYTES];
};

/* A positive one, of at most `len` bytes. */
struct serial serial_draw(struct rng *rng, size_t len);

enum family { FAMILY_IPV4, FAMILY_IPV6, FAMILY_COUNT };

/* No generated prefix is longer than /64, so the leading 64 bits are enough. */
struct prefix {
    uint64_t leading_bits;
    uint8_t length;
    uint16_t followers; /* further prefixes of this length, which makes it the start of a run */
};

/* The next in a run starts at most so many of its own size later, and is never adjacent. */
enum { PREFIX_MOST_STRIDE = 5 };

/* Moves to the next prefix of a run. False at its end. */
bool prefix_advance(struct prefix *prefix);

enum holding { HOLDS_NONE, HOLDS_INHERITED, HOLDS_LISTED };

/* RFC 3779 resources: one run of prefixes of each family, and one range of AS numbers. */
struct resources {
    enum holding addresses[FAMILY_COUNT];
    struct prefix prefixes[FAMILY_COUNT];
    enum holding as_numbers;
    uint32_t first_as;
    uint32_t last_as;
};

/* A certification authority, as certificates refer to it. */
struct authority {
    struct key key;
    struct signer *signer; /* NULL for filler */
    /* A real one has, if its URIs are no longer those in its objects. Any may be unknown. */
    bool has_moved;
    /* Only estimates read its objects, so their hashes are quick ones that no client accepts. */
    bool is_estimated;
    const char *certificate_uri;
    const char *folder_uri;
    const char *manifest_uri;
    const char *crl_uri;
    const char *notification_url;
};

struct certificate {
    const struct authority *issuer;
    /* For a CA certificate; it is self-signed if this is the issuer too. */
    const struct authority *subject;
    /* For an EE certificate, whose `subject` is NULL. */
    const struct key *ee_key;
    const char *signed_object_uri;
    struct serial serial;
    int64_t not_before_s;
    int64_t not_after_s;
    struct resources resources;
    struct span address_blocks; /* in DER; if set, they outrank any other addresses */
    const char *practice_url;   /* for the policy qualifier of RFC 7318; or NULL */
    /*
     * If set, this is rewritten with the keys above, and keeps its resources. It also keeps its
     * serial and validity unless renewed, its key if none is given, and its location if none is.
     */
    const struct parsed_object *original;
    bool is_renewed;
    bool lacks_crl_pointer; /* it has no CRL distribution point */
    struct span key_digest; /* if set, it stands in the place of the public key */
};

/* A list that runs from the newest, so that successive CRLs share their older entries. */
struct revocation {
    const struct revocation *older;
    struct serial serial;
    int64_t time_s;
    int64_t expires_s; /* after which CRLs leave it out */
};

struct crl {
    const struct authority *issuer;
    uint64_t number;
    int64_t this_update_s;
    int64_t next_update_s;
    struct span entries; /* as encode_revocation appends them */
    /* If set, this is rewritten: `number` and `entries` are added to its own. */
    const struct parsed_object *original;
};

struct roa {
    uint32_t origin_as;
    enum family family;
    struct prefix prefix;
    uint8_t max_length;
};

/* The providers' numbers derive from the customer's. */
struct aspa {
    uint32_t customer_as;
    uint16_t providers;
};

/* What their certificates must hold. */
struct resources roa_resources(const struct roa *roa);
struct resources aspa_resources(const struct aspa *aspa);

/* These three fail only if a signer does, and then leave a part in `out`. */
bool encode_certificate(struct buf *out, const struct certificate *certificate, struct error *err);
bool encode_crl(struct buf *out, const struct crl *crl, struct error *err);
/* It is signed when its certificate starts. */
bool encode_signed_object(struct buf *out, const struct certificate *ee, struct span content_type,
                          struct span content, struct error *err);
/* Its two halves: the SET that the EE key signs, and the object that holds that. */
void encode_signed_attributes(struct buf *out, const struct certificate *ee,
                              struct span content_type, struct span content);
bool encode_signed_data(struct buf *out, const struct certificate *ee, struct span content_type,
                        struct span content, struct span attributes, struct error *err);

void encode_revocation(struct buf *out, const struct revocation *revocation);
void encode_manifest_entry(struct buf *out, struct span name, const struct digest *hash);
void encode_manifest_content(struct buf *out, const struct manifest_facts *facts,
                             struct span entries);
void encode_roa_content(struct buf *out, const struct roa *roa);
void encode_aspa_content(struct buf *out, const struct aspa *aspa);

/* Parts that several of the encoders, and Erik's messages, have in common. */
void encode_family(struct buf *out, enum family family);
/* Only the first of a run. */
void encode_prefix(struct buf *out, struct prefix prefix);
void encode_access_description(struct buf *out, struct span method, struct span uri);
