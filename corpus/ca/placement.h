/*
 * What the user imposes on the CAs of a tree. Above all that is the suite of each: by its tier, and
 * by how far a migration has come.
 */
#pragma once

#include "corpus/ca/product.h"

enum migration {
    MIGRATION_NONE,
    MIGRATION_PARALLEL, /* subtrees, and the CAs above them, publish a second set of products */
    MIGRATION_MIXED,    /* subtrees have switched, below CAs that have not */
};

/* Throughout, a NULL suite is the old one: a real CA's own, or RSA for a generated one. */
struct placement {
    const struct suite *trust_anchor;
    const struct suite *ca;
    const struct suite *ee;
    enum migration migration;
    bool switches_trust_anchor;                /* in a mixed tree */
    double migrated;                           /* the share of subtrees */
    const enum manifest_order *manifest_order; /* NULL leaves each CA its own */
    uint32_t repositories_per_host;            /* of a real tree, as host_split takes it */
    const struct design *design;               /* for design_of */
    bool is_estimated;                         /* as in struct authority; only for generated CAs */
};

static inline bool placement_shuffles(const struct placement *placement, bool is_habit)
{
    if (placement->manifest_order == NULL)
        return is_habit;
    return *placement->manifest_order == ORDER_SHUFFLED;
}

struct ca_suites {
    const struct suite *ca;
    const struct suite *ee;
};

struct placed_ca {
    /* Given */
    uint32_t parent; /* an index, or NO_CA */
    bool has_roas;
    /* Ranks it for migration. Subtrees that share it, as one CA's two keys do, move as one. */
    uint64_t identity;
    /* Found */
    bool has_children;
    bool has_twin;
    struct ca_suites suites;
    struct ca_suites twin_suites;
};

/* Whether it is in the tier of trust anchors. A real cache may lack the parent of any CA. */
static inline bool placed_ca_is_top(const struct placed_ca *ca)
{
    return ca->parent == NO_CA && ca->has_children;
}

/* A subtree starts at each topmost CA that has no children, or has both a parent and ROAs. */
void placement_apply(const struct placement *placement, uint64_t seed, struct placed_ca *cas,
                     size_t count);
