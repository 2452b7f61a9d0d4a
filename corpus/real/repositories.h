/* Which RRDP repository of its host each folder of an archived history is published in. */
#pragma once

#include "corpus/real/lineage.h"

/*
 * Numbers the repositories in the lineage's products and CAs. A folder goes by the first delta that
 * touches it, else by its CA's certificate, else with its host's first repository. Without archived
 * deltas up to `last`, every host keeps one repository.
 */
bool repositories_assign(struct lineage *lineage, const struct step *last, struct error *err);
