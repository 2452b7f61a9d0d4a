/*
 * Projection: a real repository under other suites, or another design. Each object keeps its names,
 * payload and place in the tree, and manifests are hashed anew. What neither touches, and what
 * cannot be parsed, keeps its bytes. An object that is the same in two states is so in the
 * projection too.
 */
#pragma once

#include "corpus/ca/placement.h"

/*
 * Gives an empty corpus a step for each of those of `corpus->imported`, up to `last`. Returns the
 * last of them, or NULL on failure.
 */
const struct step *project_history(struct corpus *corpus, const struct step *last,
                                   const struct placement *placement, struct error *err);
