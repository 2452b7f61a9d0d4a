/* Writes a timeline's RRDP files and a log of them, in the layout of the RPKIViews archive. */
#pragma once

#include "sim/config/workload.h"

/*
 * Covers the steps from the baseline to `last`, and logs each serial at the time of its
 * publication. No snapshot is made, so notifications give zeros as its hash.
 */
bool export_archive(const char *root, const struct corpus *corpus, const struct step *last,
                    const struct workload *workload, struct error *err);
