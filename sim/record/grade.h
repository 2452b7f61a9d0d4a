/* A timeline's verdict in a word: how well a protocol served its clients, from first to last. */
#pragma once

#include "sim/record/record.h"

/* Each is worse than the one before. */
enum grade {
    GRADE_NONE, /* it is no timeline, or none that ran */
    GRADE_KEEPS_UP,
    GRADE_NEEDS_SNAPSHOTS,
    GRADE_GOES_STALE,
    GRADE_NEEDS_RSYNC,
    GRADE_SOME_POLLS_FAIL,
    GRADE_NEEDS_RSYNC_AND_POLLS_FAIL,
    GRADE_FALLS_BEHIND,
    GRADE_CANNOT_START,
    GRADE_FAILS,
    GRADE_COUNT
};

/* As the field `verdict` has it; NULL for GRADE_NONE. */
const char *grade_words(enum grade grade);
/* The row's `verdict`, or where it has none, what its other fields come to. */
enum grade row_grade(const struct value *row);
