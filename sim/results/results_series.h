/*
 * What a results folder holds for single cells: series/CELL.csv for each timeline, and
 * requests/CELL.csv for each run of an external client. In memory, both are its series.
 */
#pragma once

#include "sim/results/results.h"

#define RESULTS_SERIES "series"
#define RESULTS_REQUESTS "requests"

/* Reads and checks those of the records that `results` has. Any of them may be absent. */
bool results_series_load(struct results *results, const char *folder, struct error *err);
/* Writes one cell's, if it has one. */
bool results_series_save(const struct results *results, const char *folder, uint64_t cell,
                         struct error *err);
/* Leaves the folder with the series of `results`, and no others. Files of other names stay. */
bool results_series_replace(const struct results *results, const char *folder, struct error *err);
