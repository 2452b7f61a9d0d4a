/* What a validator should arrive at, if it accepts every signature and resource of a repository. */
#pragma once

#include "corpus/format/ccr.h"

/*
 * Gathers the manifests that corpus/history/descent.h accepts, and what they list that is in force.
 * The twin tree of Parallel Publication is left out, as the
 * trust anchor locator does not lead there. The listing must be of a generated or projected corpus.
 * `ccr` must start as `{0}`, comes back sorted, and is freed whatever the outcome.
 */
bool expected_ccr(const struct listing *listing, struct ccr *ccr, struct error *err);
