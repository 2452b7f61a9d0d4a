/* Outlines the CAs of one host, from its totals. */
#pragma once

#include "corpus/shape/generate.h"

#define NO_HOST SIZE_MAX
/* In place of a number of CRL entries: as many as the CA's objects call for. */
#define REVOKED_AS_USUAL UINT32_MAX
/* In place of a number of CRL entries that expire in a day */
#define EXPIRING_AS_USUAL (-1.0)

/* A member whose size is known. */
struct large_ca {
    uint32_t roas;
    uint32_t repository; /* from 1; 0 if it takes the next in turn */
    uint32_t revoked;
    double expiring;
};

struct large_cas {
    const struct large_ca *items;
    size_t count;
};

/*
 * A host at scale 1: a trust anchor or none, a hub below that, and members below the hub. A host
 * whose CAs are all certified elsewhere has no hub. docs/options.md explains each figure, and
 * folders are patterns, as layout_add_folder takes them.
 */
struct host_model {
    const char *host;
    const char *name;       /* of the hub, and the start of the other CAs' names */
    const char *stands_for; /* the real host that it models; NULL for none */
    size_t parent;          /* an earlier host of its shape; NO_HOST if it has a trust anchor */
    struct layout layout;
    const char *anchor_folder;
    const char *hub_folder;
    const char *member_folder;
    uint32_t cas;         /* all that certificates reach */
    uint32_t top_cas;     /* of them, those that its parent or its trust anchor certifies */
    uint32_t branches;    /* CAs between the hub and members; often none */
    uint32_t hub_members; /* those that the hub certifies although it has branches */
    uint32_t hub_revoked;
    double hub_expiring;
    uint32_t roas;
    uint32_t aspas;
    struct large_cas large_cas;
    uint32_t most_roas; /* of any other member; 0 for no limit */
    uint32_t steepness; /* of the ROAs' spread over those; see struct zipf */
    double revoked_per_object;
    double expiring;              /* on the CRLs that have no such figure of their own */
    uint32_t unused_certificates; /* whose CAs publish nothing */
    uint32_t unreachable_cas;
    uint32_t unreachable_roas;
    uint32_t repositories; /* of RRDP */
    uint32_t rsync_only_cas;
};

enum { HOST_NAME_MOST_BYTES = 12 }; /* of `name` */

/* Fails if no tree of CAs has these figures. `key` is then that of the one to blame. */
bool host_model_check(const struct host_model *model, const char **key, struct error *err);

/*
 * Below scale 1 every count shrinks. Above it a host has several groups, each with a hub and
 * members of its own, so that no CA outgrows those of scale 1.
 */
uint32_t host_group_count(double scale);

/*
 * Appends the outlines, which borrow from the model. `tops` receives the first CA of each group.
 * `parent_tops` is the same for its parent; NULL if it has a trust anchor.
 */
void host_outline(const struct host_model *model, double scale, const uint32_t *parent_tops,
                  uint32_t *tops, struct ca_outlines *outlines);
