#include "sim/config/draft_sizes.h"

#include <string.h>

#include "base/array.h"

/* From the draft's evidence repository, marokiki/pqc-rpki-lab, for 1,000 ROAs. */
static const struct draft_sizes draft_sizes[] = {
    {"rsa-2048", 1064, 415, 1743, 1621, 139134},
    {"ml-dsa-65", 5793, 3464, 9556, 9434, 139134},
    {"ml-dsa-65+p256", 2926, 3542, 9790, 9666, 85704},
};

const struct draft_sizes *draft_sizes_of(const char *suite)
{
    for (size_t i = 0; i < COUNT_OF(draft_sizes); i++) {
        if (strcmp(draft_sizes[i].suite, suite) == 0)
            return &draft_sizes[i];
    }
    return NULL;
}
