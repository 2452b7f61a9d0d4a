/*
 * A scenario as a short timeline: one client, alone with the servers, polls once after each step of
 * the history. Cells that differ only in their link share its syncs.
 */
#pragma once

#include "sim/experiment/job.h"

/* Records each of the job's cells. If other jobs start from this one, it keeps its caches. */
bool scenario_run(struct job *job, const struct job_context *context, struct error *err);
