/* A publisher that spoils what another one serves, to try a client's checks. */
#pragma once

#include "tests/support/support.h"

struct tampering {
    const char *path_part; /* only paths that hold this are touched */
    struct span from;      /* its first occurrence is replaced; if empty, the path gives 404 */
    struct span to;
};

/* Wraps the origin's publisher, from now on. A `path_part` of NULL ends the tampering. */
void tamper_with(struct origin *origin, struct tampering tampering);
