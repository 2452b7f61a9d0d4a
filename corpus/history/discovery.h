/* The order in which a relying party learns of repositories, from the trust anchors downwards. */
#pragma once

#include "corpus/catalogue/corpus.h"

#define NO_LOCATION UINT32_MAX

/* The index of the host or module that holds a URI; NO_LOCATION if none does. */
uint32_t location_of(const struct locations *locations, const char *uri);

/* Of the location that has a file; likewise. */
uint32_t location_of_file(const struct locations *locations, const struct file *file);

/*
 * For each location, the one whose certificate first leads to it in the baseline; NO_LOCATION
 * for one that a client starts from. They form no loop. The caller frees it.
 */
uint32_t *discovery_parents(const struct corpus *corpus, const struct locations *locations);
