/*
 * Hours or days of what CAs publish: reissues on timers, changes to ROAs, and a migration.
 */
#pragma once

#include "sim/config/event.h"
#include "sim/config/profile.h"
#include "sim/workload/scenario.h"

struct publication {
    int64_t duration_s;
    const struct publisher_profile *publisher;
    double roa_rate; /* the share of ROAs that change in a day */
    enum churn_kind kind;
    const struct event_at *migration; /* may be NULL */
    struct ca_suites new_suites;
};

/*
 * Adds the steps after the baseline, and gives the last. NULL on failure. What CAs do within one
 * tick of the publisher is one step, at its end, since no client could see it any sooner.
 */
const struct step *publication_add(struct corpus *corpus, const struct publication *publication,
                                   struct error *err);
