/*
 * The closed-form accounting behind Table 9 of draft-yoshikawa-sidrops-pqc-rpki-02. It depends only
 * on the names and sizes of files; `run` shares none of it.
 */
#pragma once

#include "sim/config/matrix.h"

/* Adds a record for each cell that the draft accounts for. */
bool draft_model_run(const struct matrix *matrix, struct sheet *records, struct error *err);
