/* Which RRDP repository of its host each folder of a real history is published in. */
#pragma once

#include "corpus/real/lineage.h"

/*
 * Numbers the repositories in the lineage's products and CAs. A folder goes by the first delta that
 * touches it, else by its CA's certificate, else with its host's first repository. Without archived
 * deltas up to `last`, every host keeps one repository.
 */
bool repositories_assign(struct lineage *lineage, const struct step *last, struct error *err);
/* Spreads each host's folders as host_split does, by the first bytes of each of their files. */
void repositories_split(struct lineage *lineage, uint32_t per_host);
