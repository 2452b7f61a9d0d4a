/*
 * Reads a Canonical Cache Representation (draft-ietf-sidrops-rpki-ccr-11): what a validator held at
 * one moment. It lists manifests and payloads, but no other object.
 */
#pragma once

#include "corpus/corpus.h"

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
};

struct ccr {
    int64_t produced_at_s;
    int64_t most_recent_update_s;
    struct ccr_state states[CCR_ASPECT_COUNT];
    ARRAY(struct ccr_manifest) manifests; /* in the file's order */
    struct span der;                      /* the whole file, decompressed */
    struct buf storage;
};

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
