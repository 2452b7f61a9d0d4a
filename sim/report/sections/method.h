/* How an experiment's figures were made, for a reader of the report or of a paper. */
#pragma once

#include "sim/report/analysis/analysis.h"

struct provenance {
    const char *release; /* of rpkisim, or of each that made some of the records */
    const char *libraries;
    const char *config;
    uint64_t shard;
    uint64_t shards;
};

/* Appends one paragraph in the first person plural, without a line end. */
void method_add(struct buf *out, const struct analysis *analysis,
                const struct provenance *provenance);
/* Appends a sentence if another release made any of the figures, and otherwise nothing. */
void method_add_release_warning(struct buf *out, const char *release);
