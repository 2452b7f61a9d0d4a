/*
 * Writes a repository to a folder: cache/HOST/MODULE/..., www/..., a trust anchor locator, and the
 * CCR that a validator should arrive at. A timeline is its first cache and an archive of deltas.
 */
#pragma once

#include "corpus/catalogue/corpus.h"
#include "corpus/format/web.h"
#include "protocols/common/parameters.h"
#include "sim/config/workload.h"

#define EXPORT_CCR "expected.ccr"
#define EXPORT_ARCHIVE "rpkiviews"

/* Checks that `folder` can take an export, and makes it. Only `force` lets it hold anything. */
bool export_prepare(const char *folder, bool force, struct error *err);

/*
 * Writes the repository as it stands after `last`, with the deltas and segments of the steps
 * before. What an earlier export left is replaced only once the new one is whole; all else is left
 * alone.
 */
bool export_write(const char *folder, struct corpus *corpus, const struct step *last,
                  const struct parameters *parameters, struct error *err);
/* The same for a timeline, whose steps up to `last` are as RRDP's clients are shown them. */
bool export_write_timeline(const char *folder, const struct corpus *corpus, const struct step *last,
                           const struct workload *workload, struct error *err);
