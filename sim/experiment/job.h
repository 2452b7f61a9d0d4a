/* Runs one job of a plan, and makes the record of each of its cells. */
#pragma once

#include "sim/experiment/plan.h"

/* Where records go. The record is good only during the call. */
struct record_sink {
    bool (*take)(void *context, size_t cell_index, const struct record *record, struct error *err);
    void *context;
};

struct job_context {
    const struct matrix *matrix;
    struct body_cache *bodies;
    struct record_sink sink;
};

/* Its corpus must be built, and the job that it starts from must have run. */
bool job_run(struct job *job, const struct job_context *context, struct error *err);
/* Such a job must run while the process has no other thread. */
bool job_uses_sockets(const struct job *job);
