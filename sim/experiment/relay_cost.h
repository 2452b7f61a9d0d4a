/* What a relay fetches from the hosts in a timeline. That does not depend on who polls it. */
#pragma once

#include <pthread.h>

#include "protocols/common/ledger.h"
#include "sim/config/cell.h"

/* Start it as `{PTHREAD_MUTEX_INITIALIZER}`. The first cell to take the lock works it out. */
struct relay_cost {
    pthread_mutex_t lock;
    bool is_known;
    struct ledger ledger;
};

/* For a cell that has a relay: one that is the same for all cells whose relays cost the same. */
struct cell relay_cost_cell(const struct cell *cell);

struct timeline_run;

/* For a run that is open: works the cost out, unless another cell has done so or is doing it. */
bool relay_cost_start(const struct timeline_run *run, struct relay_cost *cost, struct error *err);
/* The same, but it waits for the other cell. The cost stays unknown if the run has no relay. */
bool relay_cost_finish(const struct timeline_run *run, struct relay_cost *cost, struct error *err);
