/* A trust anchor that today's validators accept, over a repository that they cannot verify. */
#pragma once

#include "corpus/catalogue/corpus.h"

/*
 * Replaces a generated corpus's trust anchors, each with one that is really signed with RSA, and
 * names the same repository. Its key signed nothing else, so a validator fetches and then rejects
 * the rest.
 */
bool valid_anchor_add(struct corpus *corpus, struct error *err);
