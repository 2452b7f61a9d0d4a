/* The work that a set of cells comes to, once all that they have in common is done only once. */
#pragma once

#include "sim/actors/caches.h"
#include "sim/experiment/relay_cost.h"
#include "sim/workload/repository.h"

struct plan_history {
    const struct cell *cell; /* any of those that share it */
    const struct step *last_step;
    struct shown_history shown;
    const struct step *interruption; /* published in the middle of the last sync; usually NULL */
    const char *unsupported; /* why it has no last step, if the repository does not allow one */
};

/* One client, following one history. */
struct job {
    const struct cell *cell; /* any of those that share it */
    struct plan_corpus *corpus;
    /* NULL for a cold start that only brings a client up to the baseline for other jobs. */
    const struct plan_history *history;
    /* The job whose client this one starts from; NULL if it starts empty, or only estimates. */
    struct job *start;
    atomic_size_t followers; /* that start from its caches, and have not finished */
    struct caches caches;
    struct relay_cost *relay_cost; /* NULL unless its protocol has a relay */
    ARRAY(size_t) cell_indexes;
};

bool job_starts_empty(const struct job *job);

struct plan_corpus {
    const struct cell *cell; /* any of those that share it */
    struct repository repository;
    ARRAY(struct plan_history *) histories;
    ARRAY(struct job *) jobs;
};

/* It borrows the matrix. */
struct plan {
    ARRAY(struct plan_corpus *) corpora;
    struct map by_key;
    struct map relay_costs;
    struct arena arena;
};

/* Adds a cell of the matrix. The plan starts as `{0}`. */
void plan_add(struct plan *plan, const struct matrix *matrix, size_t cell_index);
/* Once every cell is added: gives each job that needs one a client to start from. */
void plan_link_starts(struct plan *plan);

/* Frees a corpus and its clients, when its jobs are done. */
void plan_release(struct plan_corpus *corpus);
void plan_free(struct plan *plan);
