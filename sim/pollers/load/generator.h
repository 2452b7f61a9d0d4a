/*
 * Runs a timeline's engine by the real clock. Its relying parties decide all that they do in a
 * simulation, but each sync goes to the user's server, and takes as long as that does.
 */
#pragma once

#include "sim/actors/relying_party.h"
#include "sim/pollers/load/errand.h"

/* How the syncs fared, and how much of that was the generator's doing. */
struct generator_report {
    uint64_t refusals;
    uint64_t errors; /* syncs that failed in any other way */
    struct error first_refusal;
    struct error first_error;
    double own_share; /* of served syncs' time: late starts, its work, waits for a processor */
    double processor_share;   /* how busy the machine was, by whatever program */
    int64_t publishing_lag_s; /* the most, on the timeline's clock */
};

/* How the generator was the limit; NULL if it was not. */
const char *generator_limit(const struct generator_report *report, struct arena *text);

/* All that this points to is borrowed. */
struct generator_setup {
    const struct load_target *target;
    struct load_folder *folder;
    const struct publishers *model; /* of a finished run of the same timeline */
    int64_t start_date_s;           /* at the engine's time 0 */
    double speed;
};

struct generator;

/* Publishes the state of time 0. NULL on failure. */
struct generator *generator_new(const struct generator_setup *setup, struct error *err);
/* For the polls of the engine's relying parties. */
struct live_server *generator_server(struct generator *generator);
/* Until no timer is left. The process must ignore SIGPIPE. */
bool generator_run(struct generator *generator, struct engine *engine,
                   struct generator_report *report, struct error *err);
/* NULL is allowed. */
void generator_free(struct generator *generator);
