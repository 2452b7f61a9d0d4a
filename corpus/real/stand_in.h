/*
 * Objects that stand in for those that a real history names but never shows. One that is replaced
 * is its successor, signed earlier. Any other is generated, under its CA's names and suites.
 */
#pragma once

#include "corpus/ca/issuance.h"
#include "corpus/real/lineage.h"

/* Start it as `{{corpus}, {corpus}, start_s, end_s}`. The corpus owns what is made. */
struct stand_ins {
    struct lineage lineage;
    struct issuance issuance; /* the caller seals the drafts */
    int64_t start_s;          /* of the history; each stand-in is older */
    int64_t end_s;
    struct map by_certificate; /* the CAs that have been met, by the URI of theirs */
};

/* The CA of a manifest, whose bytes `parsed` is of; NULL if that does not name its keys. */
const struct ca *stand_ins_meet(struct stand_ins *self, const struct file *manifest,
                                const struct parsed_object *parsed, struct span bytes);

struct stand_in_request {
    const char *uri;              /* in the corpus */
    const struct file *successor; /* or NULL */
    const struct ca *ca;          /* likewise */
    struct file_set listed;       /* for a manifest; sorted */
};

/* A draft, or NULL on failure. Meet every CA first, so that a certificate can name its subject. */
const struct product *stand_ins_draft(struct stand_ins *self,
                                      const struct stand_in_request *request, struct error *err);
/* A CA of which nothing was seen, with its manifest beside `uri` and named like it. */
const struct ca *stand_ins_invent_ca(struct stand_ins *self, const char *uri);

void stand_ins_free(struct stand_ins *self);
