/* The sizes of objects that the post-quantum draft accounts with, and so the suites of `model`. */
#pragma once

#include <stdint.h>

struct draft_sizes {
    const char *suite;
    uint64_t certificate;
    uint64_t crl;
    uint64_t manifest;
    uint64_t roa;
    uint64_t added_to_child_manifest;
};

/* NULL if the draft does not cover that suite. */
const struct draft_sizes *draft_sizes_of(const char *suite);
