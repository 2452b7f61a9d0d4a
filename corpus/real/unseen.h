/*
 * Completes a real history whose deltas did not start from a known state. Its baseline becomes what
 * they imply: a file that they add is not there yet, and one that they replace, withdraw or list on
 * a manifest is. A stand-in takes the place of each that the history never shows.
 *
 * Later steps keep their sizes and bytes, but for the hashes with which manifests list stand-ins.
 */
#pragma once

#include "corpus/catalogue/corpus.h"
#include "corpus/real/hearsay.h"

/*
 * Gives an empty corpus a step for each of those of `corpus->imported` up to `end_depth`, and
 * shares its objects. It learns from all up to `last`. Returns the last of them, or NULL on
 * failure. The result is for project_history.
 */
const struct step *unseen_complete(struct corpus *corpus, const struct step *last,
                                   uint32_t end_depth, const struct hearsay *hearsay,
                                   struct error *err);
