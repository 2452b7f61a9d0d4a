/* Whether a CA that a cache lacks was there all the same, going by its parents' manifests. */
#pragma once

#include "sim/tools/fit/evidence.h"

enum cache_end { CACHE_FIRST, CACHE_LAST };

/* Every host's first or last cache is asked, as far up the tree as it takes. */
bool ca_is_certified(const struct evidence *evidence, const struct seen_ca *ca, enum cache_end end,
                     bool *is_certified, struct error *err);
