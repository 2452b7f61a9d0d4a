/* The figures of a host's workload, each measured from its history or else assumed. */
#pragma once

#include "sim/tools/fit/history.h"

enum figure_id {
    /* The keys of a workload's file, in its order. Periods are in seconds, and rates for a day. */
    FIGURE_DELTA_INTERVAL,
    FIGURE_TIMER,
    FIGURE_REISSUE_SPREAD,
    FIGURE_REISSUE_BURST,
    FIGURE_REISSUE_BURST_WIDTH,
    FIGURE_MANIFEST_LIFE,
    FIGURE_ROAS_ADDED,
    FIGURE_ROAS_REPLACED,
    FIGURE_ROAS_WITHDRAWN,
    FIGURE_RENEWAL_RATE,
    FIGURE_RENEWAL_INTERVAL,
    FIGURE_BURST_SIZE,
    FIGURE_SIZE_BIAS,
    FIGURE_CERTIFICATE_CHANGES,
    FIGURE_LARGEST_CA_REISSUES,
    FIGURE_KEY_COUNT,

    /* The sum of the four rates of ROAs. */
    FIGURE_ROA_RATE = FIGURE_KEY_COUNT,
    FIGURE_COUNT
};

struct figure {
    double value;
    bool is_measured;
    char note[160]; /* from what it was measured, or why it is assumed */
};

struct figure figure_of(double value, bool is_measured, const char *format, ...) PRINTF_LIKE(3, 4);
#define figure_measured(value, ...) figure_of(value, true, __VA_ARGS__)
#define figure_assumed(value, ...) figure_of(value, false, __VA_ARGS__)

struct host_fit {
    struct history history;
    struct figure of[FIGURE_COUNT];
    uint64_t bursts;
};

struct host_fits {
    ARRAY_MEMBERS(struct host_fit);
};

/* Between them, these fill in all but the history. The timers come first. */
void fit_timers(struct host_fit *fit);
void fit_changes(struct host_fit *fit);
