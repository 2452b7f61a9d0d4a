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
/* "saves 31% (29 to 33%)", "adds 2%", "within noise", or why the two cannot be compared. */
void knob_add_effect(struct buf *out, const struct value *row, const struct value *baseline,
                     enum field measure);
/* Whether both have a median delay, and those differ by over 1% and beyond noise. */
bool knob_changes_delay(const struct value *row, const struct value *baseline);
/* "+25 min ±40 s", "the same", or "within noise". */
void knob_add_delay(struct buf *out, const struct value *row, const struct value *baseline);
/* A line on how far chance is accounted for. */
void knobs_add_seed_note(struct buf *out, const struct rows *rows);
