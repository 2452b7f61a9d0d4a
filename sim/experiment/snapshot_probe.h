/* The cheap part of a cell: its repository and history, without any client or any byte. */
#pragma once

#include "sim/config/cell.h"

/* The largest snapshot that a run of the cell, which is of RRDP alone, would publish. */
bool snapshot_probe(const struct cell *cell, uint64_t *bytes, struct error *err);
