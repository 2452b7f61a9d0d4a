/* A history without what cannot be had: a dead host's changes, and for a relay an absent host's. */
#pragma once

#include "sim/config/conditions.h"
#include "sim/workload/batching.h"

/*
 * Adds to the corpus the histories that lack those, if any host calls for them, and sets `relayed`.
 * The relay gets all that it missed of a host in one step, at the moment when that host is back.
 * `start_date_s` is the timeline's time 0.
 */
bool withholding_add(struct corpus *corpus, const struct conditions *conditions,
                     int64_t start_date_s, struct shown_history *shown, struct error *err);
