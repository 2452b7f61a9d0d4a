#include "base/expansion.h"

bool expansion_check_ratio(struct expansion expansion, unsigned most_ratio, struct error *err)
{
    if (expansion.plain > (uint64_t)EXPANSION_FREE_MIB << 20 &&
        expansion.plain / most_ratio > expansion.compressed)
        return fail(err, "its decompressed size is past the limit of %u times its compressed size",
                    most_ratio);
    return true;
}

bool expansion_check(struct expansion expansion, struct error *err)
{
    if (expansion.plain > (uint64_t)EXPANSION_MAX_GIB << 30)
        return fail(err, "its decompressed size is past the limit of %d GiB", EXPANSION_MAX_GIB);
    return expansion_check_ratio(expansion, EXPANSION_MAX_RATIO, err);
}
