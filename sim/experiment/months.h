/*
 * The months in which a plan's snapshot passes a validator's cap, or falls back under it. Each
 * year's cell covers the months since the year before, so cells need not wait for each other.
 */
#pragma once

#include "sim/config/cell.h"
#include "sim/record/tables.h"

/*
 * Adds rows of TABLE_MONTHS: for each validator, each month that was measured, which includes
 * the cell's first and last, and both sides of each crossing. It adds none unless the cell is a
 * forecast that ran with RRDP.
 */
bool months_measure(const struct cell *cell, const struct record *record, struct child_rows *rows,
                    struct error *err);
