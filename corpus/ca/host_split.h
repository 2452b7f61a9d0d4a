/* Spreads the CAs of one host over several RRDP repositories, as evenly as whole CAs allow. */
#pragma once

#include "corpus/catalogue/corpus.h"

struct ca_load {
    uint64_t weight;      /* in any unit that all share */
    bool is_reachable;    /* each repository needs one such, or no client would poll it */
    uint16_t *repository; /* borrowed: where it publishes, which the split may change */
};

struct ca_loads {
    ARRAY_MEMBERS(struct ca_load);
};

/*
 * Makes `wanted` repositories, or one for each reachable CA if those are fewer. A host that has as
 * many already stays as it is, and so does what is published by rsync alone.
 */
void host_split(const struct ca_loads *loads, uint32_t wanted);
