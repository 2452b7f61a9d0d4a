/* A plan over years, as series along the year and along the month. */
#pragma once

#include "sim/report/analysis/analysis.h"

struct forecasts {
    struct fields axes;   /* that tell one plan from another, the protocol aside */
    struct groups years;  /* each plan's means over the seeds, if it has several years */
    struct groups months; /* each plan's and seed's rows of months, in order and from month 0 on */
    struct sheet store;
};

/* It borrows the analysis. */
struct forecasts forecasts_find(const struct analysis *analysis);
void forecasts_free(struct forecasts *forecasts);
