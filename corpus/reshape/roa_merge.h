/* One ROA that says what several of one origin AS say. */
#pragma once

#include "corpus/ca/issue.h"

/* `has_origin` is false if the ROA's content is malformed, or lists no prefix. */
bool roa_read_origin(const struct product *roa, uint32_t *origin_as, bool *has_origin,
                     struct error *err);

/*
 * Drafts it, to expire with the earliest. Each must have an origin, and
 * all the same. NULL on failure.
 */
const struct product *roa_merge(struct issuance *issuance, const struct ca *ca,
                                struct file_set roas, const char *uri, struct issue_time when,
                                struct error *err);
