/* One ROA that says what several of one origin AS say. */
#pragma once

#include "corpus/ca/issue.h"

#define NO_ORIGIN UINT64_MAX

/* Gives NO_ORIGIN if the ROA's content is malformed, or lists no prefix. */
bool roa_read_origin(const struct product *roa, uint64_t *origin_as, struct error *err);

/* Drafts it, to expire with the earliest. All must have one origin. NULL on failure. */
const struct product *roa_merge(struct issuance *issuance, const struct ca *ca,
                                struct file_set roas, const char *uri, struct issue_time when,
                                struct error *err);
