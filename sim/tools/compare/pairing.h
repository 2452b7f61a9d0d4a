/* Which case of one run is set against which of another. A case is a cell under all its seeds. */
#pragma once

#include "sim/report/analysis/pivot.h"

enum side { OLD, NEW, SIDE_COUNT };

/* Each side is a case's rows, one for each seed. */
struct case_pair {
    const struct rows *of[SIDE_COUNT];
};

/* It borrows the rows, and owns the lists. */
struct pairing {
    struct groups cases[SIDE_COUNT];
    struct fields telling[SIDE_COUNT]; /* the axes that tell a side's cases apart */
    ARRAY(struct case_pair) pairs;
    struct rows unmatched[SIDE_COUNT]; /* a row of each case that has no partner */
};

/*
 * Cases that agree in every axis which tells cases apart are partners. The rest are paired across
 * the axes in which the runs have no value in common, as two designs, or which one leaves at its
 * default. One case may then be the partner of several.
 */
void pairing_open(struct pairing *pairing, const struct rows runs[SIDE_COUNT]);
void pairing_free(struct pairing *pairing);

/* Whether a field says what was run. The seed, the repeats and a knob's name do not. */
bool field_defines_case(enum field field);
/* Whether the two sides have a value other than null in common. */
bool runs_share_value(const struct rows runs[SIDE_COUNT], enum field field);
