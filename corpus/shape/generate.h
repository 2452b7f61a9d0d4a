/* Builds the baseline of a generated repository. The same arguments give the same bytes. */
#pragma once

#include "corpus/ca/placement.h"

/* 2026-07-01T00:00:00Z, when every generated baseline stands. */
enum { GENERATED_BASELINE_S = 1782864000 };

/* One CA of a shape. A parent comes before its children, and the first is a trust anchor. */
struct ca_outline {
    char name[24];
    const char *host;
    uint32_t parent; /* NO_CA for a trust anchor */
    uint32_t roas;
    const char *folder;          /* a pattern for layout_add_folder; NULL is a folder of its name */
    uint32_t revoked;            /* lasting entries on its CRL when the clock starts */
    double expiry_per_day;       /* as a share of those */
    const struct layout *layout; /* NULL is the plain one; it must outlive the corpus */
    uint16_t repository;         /* if RSYNC_ONLY, all CAs in its module must be so */
    bool has_aspa;
    bool is_stranded; /* it still publishes, but its parent no longer publishes its certificate */
    bool is_silent;   /* it publishes nothing */
};

struct ca_outlines {
    ARRAY_MEMBERS(struct ca_outline);
    bool is_excerpt; /* see struct corpus */
};

/*
 * Gives an empty corpus its baseline and the trust anchors above the CAs that publish. A CA's
 * index is that of its outline.
 */
bool generate_baseline(struct corpus *corpus, const struct ca_outlines *outlines,
                       const struct placement *placement, struct error *err);
