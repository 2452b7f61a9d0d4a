/* What a generated CA had revoked before the clock started. All of its CRLs share that. */
#pragma once

#include "base/stretches.h"
#include "corpus/ca/product.h"

/* Draws the `lasting` entries of the CA's backlog into the arena. The CA must have its key. */
void backlog_draw(struct ca *ca, uint32_t lasting, struct arena *arena);
/* Appends the CRL entries that have not expired by then, oldest first. */
void backlog_put(struct buf *out, const struct ca *ca, struct crl_time when);
/*
 * For a CRL of the time `from`, whose entries begin at the byte `start`: adds the stretches between
 * those that expire by `to`. It leaves out the last stretch, which goes on, and gives its start.
 */
uint64_t backlog_find_kept(const struct ca *ca, struct crl_time from, struct crl_time to,
                           uint64_t start, struct stretches *kept);
