/* Where one protocol's curve crosses another's. */
#pragma once

#include "sim/report/analysis/view.h"

struct crossing {
    enum field measure;
    enum field axis;
    struct fields context; /* the other axes, which the row has the values of */
    const struct value *row;
    const char *better_below;
    const char *better_above;
    /* Interpolated between the two points that were run. */
    double at;
    double below;
    double above;
    /* Where chance could explain the lead, seed by seed. Both are `at` if the figures are exact. */
    double earliest;
    double latest;
};

struct crossings {
    ARRAY_MEMBERS(struct crossing);
};

/*
 * Appends the crossings along every continuous axis. The lead must pass from over 1% on one side to
 * over 1% on the other, and on each side be beyond noise, so curves that only touch
 * do not cross. A sync that does not compete, or delivered less, is no point of a curve.
 */
void crossings_find(const struct view *view, struct crossings *crossings);
