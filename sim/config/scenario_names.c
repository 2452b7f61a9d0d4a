#include "sim/config/scenario_names.h"

#include <string.h>

const char *scenario_name(size_t scenario)
{
    static const char *const names[SCENARIO_COUNT] = {"initial", "unchanged", "one-roa", "churn",
                                                      "replay",  "rollover",  "timeline"};
    return scenario < SCENARIO_COUNT ? names[scenario] : NULL;
}

const char *churn_kind_name(size_t kind)
{
    static const char *const names[CHURN_KIND_COUNT] = {"replace", "add", "withdraw", "mixed"};
    return kind < CHURN_KIND_COUNT ? names[kind] : NULL;
}

const char *churn_spread_name(size_t spread)
{
    static const char *const names[CHURN_SPREAD_COUNT] = {"spread", "concentrated"};
    return spread < CHURN_SPREAD_COUNT ? names[spread] : NULL;
}

bool target_is_named(const char *target)
{
    return target != NULL && strcmp(target, TARGET_MEDIAN) != 0 &&
           strcmp(target, TARGET_LARGEST) != 0;
}
