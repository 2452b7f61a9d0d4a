/*
 * A history as clients are shown it. Each host batches what its CAs do at an interval of its own,
 * for RRDP's deltas and for rsync's trees, so the two see different histories.
 */
#pragma once

#include "sim/config/workload.h"

/* By transport, the last step. A step has the same depth and time in both. */
struct shown_history {
    const struct step *over[TRANSPORT_COUNT];
    const struct step *relayed; /* what a relay has got of HTTP's; it may have further steps */
};

/* Whether a host shows its changes later than the workload's common interval would. */
bool batching_holds_back(const struct workload *workload, size_t host, enum transport transport);
/* Adds to the corpus the histories in which such hosts do so. Without any, both are the given one.
 */
bool batching_add(struct corpus *corpus, const struct step *last_step,
                  const struct workload *workload, struct shown_history *shown, struct error *err);
