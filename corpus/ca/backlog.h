/* What a generated CA had revoked before the baseline. It is drawn again for each CRL. */
#pragma once

#include "corpus/ca/product.h"

struct revocations {
    ARRAY_MEMBERS(struct revocation);
};

/* Appends those that have not expired by `time_s`, oldest first. */
void backlog_list(const struct ca *ca, int64_t time_s, struct revocations *out);
