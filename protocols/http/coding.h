/* HTTP's content codings, and what a request's Accept-Encoding says of them. */
#pragma once

#include "base/span.h"

enum coding { CODING_IDENTITY, CODING_GZIP, CODING_ZSTD, CODING_DCZ, CODING_COUNT };

const char *coding_name(enum coding coding);
/* CODING_COUNT if there is none of that name. */
enum coding coding_named(struct span name);

struct accepted_codings {
    bool has[CODING_COUNT];
    /* Of those that need no dictionary: the heaviest, and among equals the first that is named. */
    enum coding preferred;
};

struct accepted_codings codings_accepted(const char *accept_encoding);
