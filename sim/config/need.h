/* What an option, or a field of a profile, needs of a cell if it is to act there. */
#pragma once

#include "base/error.h"

struct cell;

enum need {
    NEEDS_NOTHING,

    /* A cell that does not meet one of these lacks the axis, so no cells differ in it alone. */
    NEEDS_REAL,
    NEEDS_GENERATED,
    NEEDS_PLAIN_SHAPE,
    NEEDS_CHILD_CAS,
    NEEDS_NAMED_HOSTS,
    NEEDS_SUITE_IN_USE,
    NEEDS_YEAR,
    NEEDS_MIGRATION,
    NEEDS_FIXED_SHARE,
    NEEDS_TIMELINE,
    NEEDS_UNIFORM_TIMELINE,
    NEEDS_ROLLOVER_OR_TIMELINE,
    NEEDS_CHURN,
    NEEDS_KINDS_OF_CHANGE,
    NEEDS_CHANGED_ROAS,
    NEEDS_TARGET,
    NEEDS_REPLAY,
    NEEDS_ONE_CLIENT,
    NEEDS_ONE_PROTOCOL,
    NEEDS_SIMULATION,
    NEEDS_SHAPED_SOCKETS,
    NEEDS_REPEATS,

    /* A cell keeps the axis even so, as rsync's does for --http, to be compared with the others. */
    NEEDS_USER_AGENT,
    NEEDS_FORECAST,
    NEEDS_OWN_HISTORY,
    NEEDS_NEW_MANIFESTS,
    NEEDS_EE_KEYS,
    NEEDS_REVOCATIONS,
    NEEDS_CRLS,
    NEEDS_TIMERS,
    NEEDS_WORKLOAD,
    NEEDS_SUITE_CHANGE,
    NEEDS_EVENT_TARGET,
    NEEDS_FAULT_TARGET,
    NEEDS_LONGER_POLL,
    NEEDS_SEVERAL_POLLS,
    NEEDS_SILENCE,
    NEEDS_RSYNC_SILENCE,
    NEEDS_TIME,
    NEEDS_HTTP,
    NEEDS_RSYNC,
    NEEDS_RRDP,
    NEEDS_DELTAS,
    NEEDS_ERIK,
    NEEDS_PREFETCH,
    NEEDS_RELAY,
    NEEDS_ORIGINS,
    NEEDS_RETRIES,
    NEEDS_ANCHORS,
    NEEDS_CDN_CODING,
    NEEDS_CDN,

    NEED_COUNT
};

/* A list of needs has this many, of which the last may be NEEDS_NOTHING. */
enum { MOST_NEEDS = 3 };

/* The cell must have passed cell_check, and have one protocol. */
bool need_is_met(enum need need, const struct cell *cell);
/* Says why something has no effect where a need is not met. */
void need_explain(enum need need, struct error *why);
/* The cells that an axis with this need is kept to, as in "--mode sim"; NULL if it is not. */
const char *need_scope(enum need need);

/* Whether a cell has an axis with these needs. It asks only about the axes before that one. */
bool needs_admit(const enum need needs[MOST_NEEDS], const struct cell *cell);
/* Whether giving an option with these needs makes the default scenario a timeline. */
bool needs_imply_timeline(const enum need needs[MOST_NEEDS]);
