/* Sums over polls, and a timeline's series: those sums for each minute in which polls began. */
#pragma once

#include "sim/actors/population.h"

/* Each poll counts as often as there are clients that it stands for. */
struct poll_sums {
    double polls;
    double wire_bytes;
    double requests;
    double obsolete_bytes;
    double snapshot_fallbacks;
    double fallback_polls;
    double failed_polls;
    double cycle_ms;
};

void poll_sums_add(struct poll_sums *sums, const struct ended_poll *poll);

/* By minute. `{0}` is an empty one; free it with ARRAY_FREE. */
struct series_log {
    ARRAY_MEMBERS(struct poll_sums);
};

void series_log_add(struct series_log *log, const struct ended_poll *poll);
/* Appends it as CSV, with the means of one poll, and then each transport's load. */
void series_log_write(const struct series_log *log, const struct load_log *load, struct buf *out);
