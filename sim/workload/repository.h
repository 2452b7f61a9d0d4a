/* The corpus that a cell calls for, and the history that its scenario adds. */
#pragma once

#include "corpus/reshape/reshape.h"
#include "sim/workload/batching.h"
#include "sim/workload/scenario.h"

struct repository {
    struct corpus *corpus;
    struct signer *signer;     /* NULL for filler */
    struct reshaper *reshaper; /* NULL unless it is reshaped */
    /* Of a real one: its last state, as projected (before any reshaping) and as found */
    const struct step *last_state;
    const struct step *last_import;
    bool is_unsupported; /* why the scenario failed, if it is the repository's fault */
};

/* Checks, without building anything, that the cell can be signed and that its target exists. */
bool repository_check(const struct cell *cell, struct error *err);

/* Generates or reads it. It is freed whatever the outcome. */
bool repository_open(struct repository *repository, const struct settings *settings,
                     const struct cell *cell, struct warner warner, struct error *err);

/* Leaves it as `{0}`. */
void repository_free(struct repository *repository);

/* The last step of the cell's scenario, which it adds to the corpus if need be. NULL on failure. */
const struct step *repository_history(struct repository *repository, const struct cell *cell,
                                      struct error *err);

/* Gives the history that ends at `last` as a timeline's publishers show it. */
bool repository_show(struct repository *repository, const struct cell *cell,
                     const struct step *last, struct shown_history *shown, struct error *err);

/* The step that follows `step` if the scenario goes on, or `step` at its end. NULL on failure. */
const struct step *repository_step_after(struct repository *repository, const struct cell *cell,
                                         const struct step *step, struct error *err);

/*
 * For the fault mid-publish outside a timeline, adds a step that replaces one ROA, if there is one.
 */
bool repository_interruption(struct repository *repository, const struct cell *cell,
                             const struct step *last, const struct step **step, struct error *err);
