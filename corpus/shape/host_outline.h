/* Outlines the CAs of one repository, from its totals. */
#pragma once

#include "corpus/shape/generate.h"

/*
 * A repository at scale 1: a trust anchor or none, hubs below that, and members below the hubs.
 * Folders are patterns, as layout_add_folder takes them.
 */
struct host_model {
    const char *name; /* of the first hub, and the start of the other CAs' names */
    const char *host;
    const char *stands_for;    /* the real host that it models; NULL for none */
    const char *anchor_folder; /* NULL if a CA on another host certifies its hubs */
    const char *hub_folder;
    const char *member_folder;
    enum layout_id layout;
    uint32_t branches; /* CAs between each hub and its members; often none */
    uint32_t members;  /* with none, the hub holds the ROAs */
    uint32_t roas;
    uint32_t aspas;
    uint32_t stranded;         /* members whose certificate is no longer published */
    uint8_t steepness;         /* of the ROAs' spread over the members; see struct zipf */
    uint32_t largest_roas;     /* of one member, if that is known; or 0 */
    double revoked_per_object; /* lasting CRL entries, for each object beyond a CA's first few */
};

/*
 * Appends the outlines, and gives the index of the first hub, which `parent` certifies unless the
 * host has a trust anchor. Below scale 1 every count shrinks. Above it hubs multiply, each with
 * members of its own, so that no CA outgrows those of scale 1.
 */
uint32_t host_outline(const struct host_model *model, double scale, uint32_t parent,
                      struct ca_outlines *outlines);
