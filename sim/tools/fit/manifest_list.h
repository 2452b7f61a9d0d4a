/* The files that manifests list, kept in a temporary file as short hashes, and compared. */
#pragma once

#include "sim/tools/fit/evidence.h"

static inline uint64_t short_hash(const struct digest *digest)
{
    uint64_t hash = 0;
    memcpy(&hash, digest->bytes, sizeof hash);
    return hash;
}

/* Writes a manifest's list, and sets what `issue` says of it. */
bool manifest_list_keep(struct spool *lists, const struct parsed_manifest *manifest,
                        struct issue *issue, struct error *err);
/* Adds to `changes` what leads from one list to another. NULL stands for an empty one. */
bool manifest_list_diff(const struct spool *lists, const struct issue *before,
                        const struct issue *after, struct change_counts *changes,
                        struct error *err);
bool manifest_list_has(const struct spool *lists, const struct issue *issue, const char *name,
                       bool *is_listed, struct error *err);
/* Adds the ROAs that an rpkispool logged, and that `after` lists but `before`, if any, does not. */
bool manifest_list_count_spooled(const struct evidence *evidence, const struct issue *before,
                                 const struct issue *after, uint64_t *count, struct error *err);
