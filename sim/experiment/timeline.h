/* A timeline: publishers and populations of relying parties on one engine, and its record. */
#pragma once

#include "sim/experiment/measure.h"
#include "sim/experiment/relay_cost.h"
#include "sim/experiment/totals.h"
#include "sim/record/tables.h"
#include "sim/workload/batching.h"

/* All of it is borrowed. */
struct timeline {
    const struct cell *cell;
    struct corpus *corpus;
    struct shown_history history;
    const struct caches *start; /* from a cold start; if NULL, it makes any that it needs */
    struct body_cache *bodies;
    struct relay_cost *relay_cost; /* that it shares with other cells; may be NULL */
};

/* Start it as `{0}`. The record borrows from the rest, so it must not move. */
struct timeline_result {
    struct record record;
    struct reasons reasons;
    struct error cdn_finding;
    struct buf series;
    struct child_rows children;
    struct measured_cell measured;
};

/* The result is freed whatever the outcome of these three. */
bool timeline_run(const struct timeline *timeline, struct timeline_result *result,
                  struct error *err);
/* Runs it under the next seeds too, as far as the cell's repeat goes, and adds their figures. */
bool timeline_run_repeats(const struct timeline *timeline, struct timeline_result *result,
                          struct error *err);
/* Runs it for one modelled client, and then has the cell's command make the same polls. */
bool timeline_run_outside(const struct timeline *timeline, struct timeline_result *result,
                          struct error *err);
void timeline_result_free(struct timeline_result *result);
