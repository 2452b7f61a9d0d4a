/* What a generated CA had revoked before the clock started. All of its CRLs share that. */
#pragma once

#include "corpus/ca/product.h"

/* Draws the `lasting` entries of the CA's backlog into the arena. The CA must have its key. */
void backlog_draw(struct ca *ca, uint32_t lasting, struct arena *arena);
/* Appends the CRL entries that have not expired by then, oldest first. */
void backlog_put(struct buf *out, const struct ca *ca, struct crl_time when);
