/*
 * Drafts of what a CA issues. `time_s` becomes the object's signing time and mtime, and `version`
 * must differ at each step of a history.
 */
#pragma once

#include "corpus/ca/issuance.h"

/* 2049-12-31T23:59:59Z, the last time that is encoded as briefly as today's. */
#define LAST_UTC_TIME_S INT64_C(2524607999)

struct issue_time {
    int64_t time_s;
    uint32_t version;
};

/* `like` is the subject's earlier certificate, or NULL. A trust anchor is its own issuer. */
const struct product *issue_certificate(struct issuance *issuance, const struct ca *issuer,
                                        const struct ca *subject, const struct product *like,
                                        int64_t time_s);
/* Generated ones. Versions of a ROA share their name and prefixes, and differ in origin AS. */
const struct product *issue_roa(struct issuance *issuance, const struct ca *ca, uint32_t number,
                                struct issue_time when);
/* A generated ROA's next version, under the same name. */
const struct product *issue_next_roa(struct issuance *issuance, const struct ca *ca,
                                     const struct product *old, struct issue_time when);
const struct product *issue_aspa(struct issuance *issuance, const struct ca *ca, int64_t time_s);
/* The content of a signed object or a router's certificate once more, under `uri`. */
const struct product *issue_again(struct issuance *issuance, const struct ca *ca,
                                  const struct product *like, const char *uri,
                                  struct issue_time when);
/* The same under the URI of `like`, but with this content and these resources, which it copies. */
const struct product *issue_listed_roa(struct issuance *issuance, const struct ca *ca,
                                       const struct product *like, struct issue_time when,
                                       struct span content, struct span address_blocks);
/* With a real `original`, its number rises by `number`, and `newest` adds to its entries. */
const struct issued_crl *issue_crl(struct issuance *issuance, const struct ca *ca,
                                   const struct object *original, uint64_t number,
                                   const struct revocation *newest, struct crl_time when,
                                   int64_t life_s);
/* Follows `old`, which may be NULL. `files` lie in the corpus, and their `crl` gives the times. */
const struct issued_manifest *issue_manifest(struct issuance *issuance,
                                             const struct issued_manifest *old,
                                             const struct issued_crl *crl, struct paged_set files,
                                             uint32_t next_roa_number);

/* Where a CA keeps the ROA of this number. */
const char *issue_roa_uri(struct issuance *issuance, const struct ca *ca, uint32_t number);
/* Names a CA's manifest and CRL after its key, and its certificate too if given its folder. */
void issue_name_files(struct issuance *issuance, struct ca *ca, struct span certificate_folder);
/* Where the twin of a file or folder stands: under next/, in the same module. */
const char *issue_twin_uri(struct corpus *corpus, const char *uri);
