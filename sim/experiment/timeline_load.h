/* A timeline, run twice: in the model, and then against the user's own server. */
#pragma once

#include "sim/experiment/timeline.h"
#include "sim/pollers/load/generator.h"

/* What the polls of one of those runs came to. Its times are real ones, whatever the speed. */
struct load_figures {
    uint64_t polls;
    uint64_t failed_polls;
    uint64_t refusals;
    uint64_t requests;
    uint64_t snapshot_fallbacks;
    struct traffic down;
    double length_s;        /* until the last poll ended, if that is after the timeline did */
    ARRAY(double) times_ms; /* of the polls that did not fail */
};

/* Start it as `{0}`. */
struct load_result {
    struct load_figures real;
    struct load_figures model;
    struct generator_report generator;
};

struct load_setup {
    const struct load_target *target; /* that has been proved to serve the folder */
    struct load_folder *folder;
    /* Called when the first poll is about to be sent, with how long the load will take. */
    void (*on_start)(double length_s);
};

/* The result is freed whatever the outcome. */
bool timeline_run_load(const struct timeline *timeline, const struct load_setup *setup,
                       struct load_result *result, struct error *err);
void load_result_free(struct load_result *result);

/* For the run itself. */
void load_figures_add(struct load_figures *figures, const struct ended_poll *poll, double speed);
