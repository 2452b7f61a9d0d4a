/* Changes to a generated or projected repository, made as its CAs would make them. */
#pragma once

#include "corpus/ca/placement.h"

enum edit_kind {
    EDIT_REPLACE_ROA,  /* a new version under the same name; the old certificate is revoked */
    EDIT_WITHDRAW_ROA, /* its certificate is revoked */
    EDIT_ADD_ROA,
    EDIT_RENEW_ROA, /* as a replacement, but with the same content */
    EDIT_REISSUE,   /* only the manifest and CRL */
    /* All of RFC 6489: a new key, certificate, CRL and manifest, and all else reissued */
    EDIT_ROLL_KEY,
    EDIT_RECERTIFY, /* a new certificate for a child; when one rolls, the editor adds this itself */
};

struct edit {
    enum edit_kind kind;
    uint32_t ca; /* an index whose manifest the editor has; no twin's */
    /* The current ROA or certificate to change. A real CA adds a ROA after this one's pattern. */
    const struct product *target;
    struct ca_suites suites; /* to roll over to; NULL keeps the one that it has */
    bool lets_lapse;         /* the target is replaced, but not revoked */
};

/* How a CA keeps its CRL short. `{0}` does nothing. */
struct crl_rule {
    int64_t entry_life_s; /* no new entry but a manifest's stays longer; 0 for no limit */
    bool is_full;         /* it takes no new entry */
    /* From its next CRL on, `past` stands in the place of what the baseline's lists. */
    bool replaces_past;
    const struct revocation *past;
};

struct edits {
    ARRAY_MEMBERS(struct edit);
};

/* Moves along one history, and adds to it. It borrows the corpus. */
struct editor {
    struct corpus *corpus;
    const struct step *step;
    /* By a CA's index. NULL for a real CA that lacks a current manifest. */
    const struct issued_manifest **manifests;
    /* Likewise, what stands in the place of a CRL that is not published as listed; or NULL. */
    const struct file **unlisted_crls;
    /* Its user may set this, by a CA's index: how long new manifests last; 0 for its habit. */
    const int64_t *manifest_lives_s;
    int64_t warm_up_s;                /* and this: how long after the baseline the clock starts */
    const struct crl_rule *crl_rules; /* and this, by a CA's index */
};

void editor_open(struct editor *editor, struct corpus *corpus, const struct step *step);
void editor_free(struct editor *editor);

/* The certificate that a CA's parent lists for it; NULL if there is none. */
const struct product *editor_certificate(const struct editor *editor, uint32_t index);
/* What a CA's next CRL starts from, besides any backlog or original. Some may have expired. */
const struct revocation *editor_revocations(const struct editor *editor, uint32_t index);
/* Whether a CA can roll its key: a generated trust anchor cannot, and nor can a stranded child. */
bool editor_can_roll(const struct editor *editor, uint32_t ca);

/*
 * Adds a step, and moves to it. Each CA that is edited also reissues its CRL and manifest, once,
 * and revokes the old manifest's certificate if that is its habit. Its twin does the same, under
 * its own suites. No two edits may name one ROA, and `time_s` must be later than the editor's step.
 * It changes `edits`.
 */
bool editor_commit(struct editor *editor, struct edits *edits, int64_t time_s, struct error *err);
