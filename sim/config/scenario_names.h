/* The scenarios and kinds of churn that users choose among. sim/workload/ carries them out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "sim/record/names.h"

#define TARGET_MEDIAN "median"
#define TARGET_LARGEST "largest"

enum scenario {
    SCENARIO_INITIAL,
    SCENARIO_UNCHANGED,
    SCENARIO_ONE_ROA,
    SCENARIO_CHURN,
    SCENARIO_REPLAY,
    SCENARIO_ROLLOVER,
    SCENARIO_TIMELINE,
    SCENARIO_COUNT
};

enum churn_kind { CHURN_REPLACE, CHURN_ADD, CHURN_WITHDRAW, CHURN_MIXED };
enum churn_spread { CHURN_SPREAD, CHURN_CONCENTRATED };

/* From one poll to the next, and from one generated step to the next. */
enum { POLL_INTERVAL_S = 600 };

/* NULL past the last. */
const char *scenario_name(size_t scenario);

/* Whether it is a CA's name, rather than NULL or one of the two words above. */
bool target_is_named(const char *target);
