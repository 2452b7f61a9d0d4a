#include "sim/config/scenario_names.h"

#include <string.h>

const char *scenario_name(size_t scenario)
{
    static const char *const names[SCENARIO_COUNT] = {"initial", "unchanged", "one-roa", "churn",
                                                      "replay",  "rollover",  "timeline"};
    return scenario < SCENARIO_COUNT ? names[scenario] : NULL;
}

bool target_is_named(const char *target)
{
    return target != NULL && strcmp(target, TARGET_MEDIAN) != 0 &&
           strcmp(target, TARGET_LARGEST) != 0;
}
