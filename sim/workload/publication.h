/*
 * Hours or days of what CAs publish under a workload: reissues on timers, changes to ROAs and
 * certificates, and a migration.
 */
#pragma once

#include "sim/config/event.h"
#include "sim/config/workload.h"
#include "sim/workload/crl_bound.h"

/* All that this points to is borrowed. */
struct publication {
    int64_t duration_s; /* after the workload's warm-up */
    const struct workload *workload;
    const enum churn_kind *kind;      /* what takes the place of a renewal; may be NULL */
    const struct event_at *migration; /* may be NULL */
    struct ca_suites new_suites;
    struct crl_bounds crl_bounds;
};

/*
 * Adds a step after the baseline for each tick of the workload, and gives the last. NULL on
 * failure. What CAs do within one tick happens at its end, since no client could see it any sooner.
 */
const struct step *publication_add(struct corpus *corpus, const struct publication *publication,
                                   struct error *err);
