/*
 * Layouts: how a CA's software names its folders and files, and the habits that set their sizes.
 * configs/layouts/ holds them.
 */
#pragma once

#include "base/rng.h"
#include "corpus/format/encode.h"

enum naming {
    NAMING_BASE64,    /* an identifier in 27 characters */
    NAMING_UUID,      /* in 36 */
    NAMING_SHORT_HEX, /* in 32 */
    NAMING_HEX,       /* in 40 */
    NAMING_PAYLOAD,   /* what a ROA or ASPA says, spelt out */
};

enum manifest_order { ORDER_SORTED, ORDER_SHUFFLED };

struct layout {
    enum naming key_naming; /* of manifests, CRLs, and the certificates that it issues */
    enum naming payload_naming;
    enum manifest_order manifest_order;
    uint32_t serial_bytes;
    bool revokes_manifests; /* or else it lets their certificates lapse */
    int64_t reissue_s; /* how often manifests and CRLs were reissued before the baseline; or 0 */
    /* Of ROAs, and of CA certificates, a share of TAIL / N lists N or more further prefixes. */
    double roa_tail;
    double certificate_tail;
    const char *practice_url; /* which its certificates point to; or NULL */
};

/* The plain one for NULL. A real CA is plain too, for the files that an editor adds to it. */
const struct layout *layout_of(const struct layout *layout);

/* These append to `out`. An identifier that is to be named by payload is named in hex. */
void layout_add_name(struct buf *out, enum naming naming, const struct key_id *id);
void layout_add_roa_name(struct buf *out, const struct roa *roa);

/* What a folder's pattern is filled in with. */
struct folder_parts {
    const char *host;
    const char *parent_uri; /* NULL if that is on another host; ^ is then the module repo */
    const char *name;
    const struct key_id *key_id;
};

/*
 * Appends a folder's URI. Its pattern starts with the module, or with ^ for the parent's folder,
 * and ends with a slash. In it, * is the name, @ is the key's identifier as a UUID, and # and % are
 * random hex digits in lower and upper case.
 */
void layout_add_folder(struct buf *out, const char *pattern, const struct folder_parts *parts,
                       struct rng rng);
