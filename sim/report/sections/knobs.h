/* The knobs of --vary each or greedy, ranked by what each saves against the baseline. */
#pragma once

#include "sim/report/analysis/analysis.h"

/* It borrows the rows of an analysis. */
struct ranking {
    enum field measure; /* that knobs save */
    /* One for each search, or each step of a replay. Each has its baseline, then the best knob. */
    struct groups cases;
};

/* The caller frees its `cases`. */
struct ranking knobs_rank(const struct analysis *analysis);
/*
 * The first of a ranked case's knobs that works, and saves PATH_LEAST_SAVING beyond noise; NULL if
 * none does. `qualifies` is NULL for any knob.
 */
const struct value *knobs_best(const struct rows *ranked, enum field measure, row_test *qualifies);
/* "saves 31% (29 to 33%)", "adds 2%", "within noise", or why the two cannot be compared. */
void knob_add_effect(struct buf *out, const struct value *row, const struct value *baseline,
                     enum field measure);
/* Whether both have a median delay, and those differ by over 1% and beyond noise. */
bool knob_changes_delay(const struct value *row, const struct value *baseline);
/* "+25 min ±40 s", "the same", or "within noise"; for the baseline, its own delay. */
void knob_add_delay(struct buf *out, const struct value *row, const struct value *baseline);
/* A line on how far chance is accounted for. */
void knobs_add_seed_note(struct buf *out, const struct rows *rows);
