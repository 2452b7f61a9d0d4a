/*
 * Writes a repository to a folder: cache/HOST/MODULE/..., www/..., a trust anchor locator, and the
 * CCR that a validator should arrive at.
 */
#pragma once

#include "corpus/catalogue/corpus.h"
#include "corpus/format/web.h"
#include "protocols/common/parameters.h"

#define EXPORT_CCR "expected.ccr"

/* Checks that `folder` can take an export, and makes it. Only `force` lets it hold anything. */
bool export_prepare(const char *folder, bool force, struct error *err);

/*
 * Writes the repository as it stands after `last`, with the deltas and segments of the steps
 * before. What an earlier export left is replaced only once the new one is whole; all else is left
 * alone.
 */
bool export_write(const char *folder, struct corpus *corpus, const struct step *last,
                  const struct parameters *parameters, struct error *err);
