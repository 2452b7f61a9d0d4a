/* The files of a results folder that are made from its records: the page, charts and tables. */
#pragma once

#include "sim/results/results.h"

#define RESULTS_CHARTS "charts"
#define RESULTS_TABLES "tables"
/* Lists the files that were made, so that a user's own beside them are never removed. */
#define RESULTS_REPORT_LIST "report-files.txt"

bool results_report_write(const struct results *results, const char *folder, struct error *err);
/* Removes what this or an earlier release wrote, but for report.html. */
bool results_report_remove(const char *folder, struct error *err);
