/* Hours or days of what CAs publish: reissues on timers, changes to ROAs, and a wave of migration.
 */
#pragma once

#include "sim/config/event.h"
#include "sim/config/profile.h"
#include "sim/workload/scenario.h"

/* What happens within one tick is one step, at its end. */
enum { TICK_S = 60 };

struct publication {
    int64_t duration_s;
    const struct profile *publisher;
    double roa_rate; /* the share of ROAs that change in a day */
    enum churn_kind kind;
    const struct event_at *migration; /* may be NULL */
    struct ca_suites new_suites;
};

/* Adds the steps after the baseline, and gives the last. NULL on failure. */
const struct step *publication_add(struct corpus *corpus, const struct publication *publication,
                                   struct error *err);
