/* One cell of `measure`: its trials, and its record. */
#pragma once

#include "sim/actors/poll_result.h"
#include "sim/pollers/trial.h"
#include "sim/record/tables.h"

/* The text that a record borrows. `{0}` is none. */
struct measure_text {
    struct trial trial;
    struct buf command;
    struct buf output;
    struct buf log;
    struct child_rows requests;
};

/*
 * Fills in a record that has its axes. `setup` need not have a seed, a timeout or a spool. `ideal`
 * is the simulated poll of the ideal client, in the same cell.
 */
bool measure_cell(struct trial_setup setup, const struct poll_result *ideal, struct record *record,
                  struct measure_text *text, struct error *err);
void measure_text_free(struct measure_text *text);
