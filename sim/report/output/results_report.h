/* Makes a results folder's page, charts and tables from its records. */
#pragma once

#include "sim/results/results.h"

/* With details, it draws charts of more cases. */
bool results_report_write(const struct results *results, const char *folder, bool has_details,
                          struct error *err);
