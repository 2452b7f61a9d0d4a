/* Runs the cells of an experiment, side by side. */
#pragma once

#include "sim/experiment/job.h"

struct experiment {
    const struct settings *settings;
    const struct matrix *matrix;
    struct warner warner;
    struct plan plan;
};

/*
 * Plans the cells at these indexes of the matrix, and reads any real repository: what fails here is
 * the user's input. The plan must start as `{0}`, and is freed whatever the outcome.
 */
bool experiment_prepare(struct experiment *experiment, const size_t *cell_indexes, size_t count,
                        struct error *err);

/* Records reach the sink one at a time, but from any thread and in any order. */
bool experiment_run(struct experiment *experiment, struct record_sink sink, struct error *err);

/* Appends a hash of the real repository that experiment_prepare read; nothing if it read none. */
void experiment_add_input_hash(struct buf *out, const struct experiment *experiment);
/* Appends the versions of the libraries that results depend on. */
void experiment_add_libraries(struct buf *out);
