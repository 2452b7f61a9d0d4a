/* Scenarios, each of which is a short history that starts at a repository's baseline. */
#pragma once

#include "corpus/ca/edit.h"
#include "corpus/shape/generate.h"
#include "sim/config/scenario_names.h"

/* What the change of this number is. */
enum edit_kind churn_edit_kind(enum churn_kind kind, uint64_t number);

struct change_request {
    enum scenario scenario; /* one-roa, churn or rollover */
    double churn;
    enum churn_kind kind;
    enum churn_spread spread;
    const char *target_ca;       /* of one-roa and rollover; NULL is the median */
    double reissue_share;        /* of all CAs, as far as the unchanged ones go */
    struct ca_suites new_suites; /* of rollover */
};

/*
 * Adds the scenario's transaction after `step`. NULL on failure; `is_unsupported` is then set if
 * the repository has nothing that the scenario could change.
 */
const struct step *scenario_add_step(struct corpus *corpus, const struct step *step,
                                     const struct change_request *request, bool *is_unsupported,
                                     struct error *err);
