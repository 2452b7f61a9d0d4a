/*
 * Reshaping: the history of a generated or projected repository, as it would have been had its CAs
 * merged their ROAs, or been split. Every state keeps its payloads, so the workload stays the same.
 * Objects that this does not touch are shared with the source.
 */
#pragma once

#include "corpus/catalogue/corpus.h"

/* A publication point cannot do with less than a manifest, a CRL and one more object. */
enum { LEAST_CA_OBJECTS = 3 };

struct reshaping {
    bool merges_roas;      /* of one CA and one origin AS */
    uint32_t most_objects; /* in a publication point, as far as moving payloads gets it; or 0 */
};

struct reshaper;

/*
 * Gives `reshaped`, which must be empty, the baseline of its `source`. New objects are issued in
 * the source. The reshaper borrows both. NULL on failure.
 */
struct reshaper *reshaper_new(struct corpus *reshaped, struct reshaping reshaping,
                              struct error *err);
/* NULL is allowed. */
void reshaper_free(struct reshaper *self);

/*
 * Adds the steps that stand for the source's up to `last`, and gives the last. NULL on failure.
 * `timers_s` may give, by host, how often each part of a split CA reissues its manifest. Without
 * it, all parts do so whenever the source's CA only reissues. `warm_up_s` is as its editor's.
 */
const struct step *reshaper_follow(struct reshaper *self, const struct step *last,
                                   const int64_t *timers_s, int64_t warm_up_s, struct error *err);
/* The source's step for the baseline, or for the step that reshaper_follow last gave. */
const struct step *reshaper_source_step(const struct reshaper *self, const struct step *step);
