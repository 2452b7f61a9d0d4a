/* What reshaping makes of one CA at one step. reshape.c joins those into a history. */
#pragma once

#include "corpus/ca/issue.h"
#include "corpus/history/descent.h"
#include "corpus/reshape/reshape.h"

/* A ROA or an ASPA as it is published, and the source's objects that it stands for. */
struct shaped_object {
    struct file key; /* only a URI: its origin AS if it may be merged, or else its source's */
    struct file_set sources;
    const struct product *product;
    uint32_t part;
};

/* It never changes, so histories can branch from it. */
struct shaped_ca {
    const struct issued_manifest *source;
    /* The manifest of the CA itself, and then those of the CAs that were split off. */
    const struct issued_manifest *const *parts;
    size_t part_count;        /* 0 as long as the source's own objects serve */
    struct paged_set objects; /* the keys of its shaped objects */
    size_t staying_count;     /* of the other files that it lists, but for the CRL */
    int64_t until_s;          /* when the first of its objects' sources expires */
    bool certifies_own_parts; /* as it has no parent that could */
};

/* What all CAs' reshaping has in common. */
struct shaping {
    struct reshaping rules;
    struct issuance issuance;
    struct arena arena;           /* of the shaped CAs */
    struct map origins;           /* of the ROAs that have been read */
    const struct shaped_ca **cas; /* by index, as of the step in hand; NULL without a manifest */
    const struct step *step;      /* of the source */
    struct descent *descent; /* at that step; NULL for a generated source, where all is in force */
    int64_t warm_up_s;       /* of its history */
};

struct ca_to_shape {
    const struct issued_manifest *source;
    const struct shaped_ca *before; /* NULL if the CA is new */
    bool has_parent;                /* whose manifest lists its certificate */
    bool is_incomplete;             /* it lacks a file, so nothing of it is in force */
    int64_t timer_s;                /* after which a part reissues; 0 if parts have none */
};

/* Its children must have been shaped for this step. NULL on failure. */
const struct shaped_ca *shape_ca(struct shaping *shaping, const struct ca_to_shape *request,
                                 struct error *err);
/* Whether a part of a split CA must reissue its manifest now, though the source's CA does not. */
bool shaped_ca_is_due(const struct shaped_ca *ca, int64_t timer_s, int64_t now_s);
