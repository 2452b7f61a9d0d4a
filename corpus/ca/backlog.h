/* What a generated CA had revoked before the baseline. It is drawn again for each CRL. */
#pragma once

#include "corpus/ca/product.h"

/* Appends the CRL entries that have not expired by `time_s`, oldest first. */
void backlog_put(struct buf *out, const struct ca *ca, int64_t time_s);
