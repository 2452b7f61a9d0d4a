/* The providers that a cell calls for, and one poll against them, simulated or emulated. */
#pragma once

#include "sim/actors/episode.h"
#include "sim/actors/upstream.h"
#include "sim/experiment/poll_record.h"

struct venue {
    const struct cell *cell;
    struct clients clients;
    struct profile publisher;
    struct provider provider;
    struct provider fallback;
    struct upstream upstream; /* open only for a relay, in a timeline or of a measured shape */
    struct body_cache *own_bodies;
    struct fault fault;
};

/*
 * At the baseline. `bodies` serves unless the cell is emulated. With `is_ideal`, the client is the
 * ideal one without compression, in process and with real bytes. The venue must start as `{0}`, and
 * is freed whatever the outcome.
 */
bool venue_open(struct venue *venue, const struct cell *cell, struct corpus *corpus,
                struct body_cache *bodies, bool is_ideal, struct error *err);
void venue_free(struct venue *venue);

/* Why a poll that has just been simulated cannot be emulated; NULL if it can. */
const char *venue_cannot_emulate(const struct venue *venue, const struct cycle *cycle);
/*
 * Runs over real sockets a poll that has just been simulated from `before`, and puts its costs,
 * time and outcome in place of the cycle's.
 */
bool venue_emulate(const struct cell *cell, const struct cycle_setup *setup,
                   const struct caches *before, struct cycle *cycle, struct emulated *result,
                   struct error *err);
