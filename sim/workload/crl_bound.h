/*
 * What CAs do in a timeline to keep their CRLs short: they give certificates a shorter life, or
 * roll their key when the CRL reaches a bound. They do both only when they publish anyway.
 */
#pragma once

#include "sim/workload/activity.h"

/* Each is 0 if it is not set. */
struct crl_bounds {
    int64_t certificate_life_s;
    uint32_t most_entries;
    double most_per_manifest; /* in bytes of the CRL for each of the manifest */
};

static inline bool crl_bounds_are_set(const struct crl_bounds *bounds)
{
    return bounds->certificate_life_s > 0 || bounds->most_entries > 0 ||
           bounds->most_per_manifest > 0;
}

struct crl_keeper;

/*
 * Gives the editor, which stands at the baseline, the rules for its CRLs, and borrows it.
 * `revocations_per_day` is what each CA is expected to revoke. NULL on failure.
 */
struct crl_keeper *crl_keeper_new(struct editor *editor, struct crl_bounds bounds,
                                  const double *revocations_per_day, struct error *err);
/* NULL is allowed. */
void crl_keeper_free(struct crl_keeper *self);

/* Has a CA renew as if it had not published since then, where its timer starts part-way. */
void crl_keeper_backdate(struct crl_keeper *self, uint32_t ca, int64_t time_s);
/*
 * Adds the rolls and renewals that go with a tick's other edits. A prelude brings no roll nearer,
 * so that it has no bearing on what follows.
 */
void crl_keeper_add_edits(struct crl_keeper *self, struct tick *tick, bool is_prelude);
