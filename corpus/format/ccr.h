/*
 * A Canonical Cache Representation (draft-ietf-sidrops-rpki-ccr-11): what a validator held at one
 * moment. It lists manifests and payloads, but no other object.
 */
#pragma once

#include "base/der.h"
#include "corpus/catalogue/corpus.h"

/* The draft's state aspects, in the order of their tags. */
enum ccr_aspect {
    CCR_MANIFESTS,
    CCR_ROA_PAYLOADS,
    CCR_ASPA_PAYLOADS,
    CCR_TRUST_ANCHORS,
    CCR_ROUTER_KEYS,
    CCR_ASPECT_COUNT
};

struct ccr_state {
    bool is_present;
    uint64_t count; /* of manifests, prefixes, customers, trust anchors or keys */
    struct digest hash;
};

struct ccr_manifest {
    struct digest hash;
    uint64_t size;
    struct manifest_facts facts; /* a CCR has no nextUpdate, so that is 0 */
    struct span location;        /* its first rsync URI; empty if it has none */
    /* The content octets of these two lists. The second may be empty. */
    struct span access_descriptions;
    struct span subordinates;
};

/* A validated ROA payload. Its members stand in the draft's order. */
struct ccr_prefix {
    uint32_t origin_as;
    bool is_ipv6;
    uint8_t address[16];
    uint8_t length;
    uint8_t max_length;
};

struct ccr_prefixes {
    ARRAY_MEMBERS(struct ccr_prefix);
};

struct ccr_provider {
    uint32_t customer_as;
    uint32_t provider_as;
};

struct ccr_router_key {
    uint32_t as_number;
    struct key_id id;
    struct span public_key_info;
};

struct ccr {
    int64_t produced_at_s;
    int64_t most_recent_update_s;
    struct ccr_state states[CCR_ASPECT_COUNT];
    /* In the file's order, until they are sorted */
    ARRAY(struct ccr_manifest) manifests;
    struct ccr_prefixes prefixes;
    ARRAY(struct ccr_provider) providers;
    ARRAY(struct key_id) trust_anchors;
    ARRAY(struct ccr_router_key) router_keys;
    struct span der; /* the whole file, decompressed */
    struct buf storage;
    struct arena arena;
};

/* Such as "ROA payloads". */
const char *ccr_aspect_name(enum ccr_aspect aspect);

/* Whether the start of a file, once decompressed, is that of a CCR. */
bool ccr_has_magic(struct span start);

/*
 * Parses a CCR, gzipped or not, and checks the hash of every state. It does not check the order of
 * the lists, which early writers got wrong. `ccr` must start as `{0}`, borrows from `bytes`, and is
 * freed whatever the outcome.
 */
bool ccr_parse(struct span bytes, struct ccr *ccr, struct error *err);
/* The same for a file. Every error names the path. */
bool ccr_read(const char *path, struct ccr *ccr, struct error *err);
void ccr_free(struct ccr *ccr);

/*
 * These two add the members of one set: an AS number and its list, as both a CCR and a signed
 * object have them. They mark what is malformed in `set`.
 */
void ccr_take_roa_set(struct der *set, struct ccr *ccr);
void ccr_take_aspa_set(struct der *set, struct ccr *ccr);

/* Puts every list into the draft's order, and drops what comes twice. */
void ccr_sort(struct ccr *ccr);
/* Appends a set for each origin AS. One alone is the content of a ROA. The list must be sorted. */
void ccr_put_roa_sets(struct buf *out, const struct ccr *ccr);
/* Appends the states that are present, with their hashes. The lists must be sorted. */
void ccr_encode(struct buf *out, const struct ccr *ccr);

/* How two sorted lists differ. An ASPA counts once for each provider. */
struct ccr_difference {
    uint64_t in_both;
    uint64_t only_in[2];
    size_t first_only_in[2]; /* an index into that side's list, if it has any */
};

struct ccr_difference ccr_differ(const struct ccr *a, const struct ccr *b, enum ccr_aspect aspect);
