/* Makes a results folder's page, charts and tables from its records. */
#pragma once

#include "sim/results/results.h"

bool results_report_write(const struct results *results, const char *folder, struct error *err);
