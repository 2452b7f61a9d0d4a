/*
 * The way from the trust anchors down to each publication point: through the certificates that a
 * parent's manifest lists, to the manifest that each of them names. It checks dates, CRLs and
 * manifests' lists, but no signature or resource.
 *
 * Real data often lacks its upper tiers. A CA whose parent's folder has never shown a manifest is
 * taken to be certified.
 */
#pragma once

#include "corpus/ca/product.h"

struct descent;

/* It follows a generated, projected or reshaped corpus, and starts before the baseline. */
struct descent *descent_new(void);
/* NULL is allowed. */
void descent_free(struct descent *self);
/* Moves to any step, in the time of the changes on the way. */
void descent_seek(struct descent *self, const struct step *step);

/*
 * The questions below read objects. One that cannot be read gives a wrong answer, and makes this
 * fail from then on.
 */
bool descent_check(const struct descent *self, struct error *err);

/* What a manifest is worth by itself, whatever stands above it (RFC 9286, section 6). */
enum point_state {
    POINT_SOUND,
    POINT_INCOMPLETE, /* a file is not published as it is listed */
    POINT_EXPIRED,    /* it or its CRL is past its nextUpdate */
    POINT_VOID,       /* it is early, revoked, without its CRL, or not the one that is named */
};

/* `published` are the files of the step. */
enum point_state descent_point_state(struct descent *self, const struct issued_manifest *manifest,
                                     struct file_set published);
/* Whether a CRL, which may be NULL, lists a certificate, or a signed object's. */
bool descent_is_revoked(struct descent *self, const struct issued_crl *crl,
                        const struct product *product);
/* Whether what a manifest lists is its own CA's, within its dates, and not revoked. */
bool descent_is_in_force(struct descent *self, const struct issued_manifest *manifest,
                         const struct product *listed);

/* Whether a validator with an empty cache accepts it: it and all points above it are sound. */
bool descent_accepts(struct descent *self, const struct issued_manifest *manifest,
                     struct file_set published);

/*
 * Whether a validator fetches a location: a certificate leads to a manifest that is or was there,
 * or it never had one. Faults of the points above do not count, as a cache outlasts those. The
 * location must outlive the descent.
 */
bool descent_leads_to(struct descent *self, const struct location *location);
