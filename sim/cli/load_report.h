/* What load prints. */
#pragma once

#include "sim/experiment/timeline_load.h"

/* A table of the server beside the model, or one record. It sorts the result's times. */
bool print_load(const struct cell *cell, const char *url, struct load_result *result,
                struct error *err);
/* Fails if most polls did, unless mainly by refusals, which are what a test of limits is for. */
bool check_load_outcome(const struct load_result *result, struct error *err);
