/* A limit that may be 0, or absent. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `{0}` sets no limit. */
struct cap {
    bool is_set;
    uint64_t most;
};

static inline bool cap_is_passed(struct cap cap, uint64_t amount)
{
    return cap.is_set && amount > cap.most;
}
