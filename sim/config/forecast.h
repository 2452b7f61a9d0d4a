/* What the passing of --year does to a cell's repository. */
#pragma once

#include "sim/config/cell.h"

enum { MONTHS_PER_YEAR = 12 };

/* Whether it has a year, and something that changes with that. */
bool cell_is_forecast(const struct cell *cell);
/* Its size, as a multiple of that in year 0. */
double cell_growth_factor(const struct cell *cell);
/* Whether its migration is over, so that the old algorithms are gone. */
bool cell_has_retired(const struct cell *cell);
/*
 * The cell with the --scale, --roas, --cas, --migration and --migrated that a direct run would
 * need to have the same repository. It must have passed forecast_check.
 */
struct cell cell_in_its_year(const struct cell *cell);
/* Checks that the years are in order, and that growth leads past no limit. */
bool forecast_check(const struct cell *cell, struct error *err);
