/*
 * A real repository at another size. CAs without children are left out or repeated whole, evenly
 * over their sizes. Parents, and CAs with over a tenth of all objects, stay single, and their
 * signed objects are left out or repeated. A copy has its own keys and names, and changes as its
 * original.
 */
#pragma once

#include "corpus/catalogue/corpus.h"

/*
 * Gives an empty corpus a step for each of those of `corpus->imported`, up to `last`. Returns the
 * last of them, or NULL on failure. The result is for project_history to read.
 */
const struct step *scale_history(struct corpus *corpus, const struct step *last, double scale,
                                 struct error *err);
