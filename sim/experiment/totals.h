/* Sums over the polls of a timeline, and the record that they come to. */
#pragma once

#include "sim/experiment/poll_record.h"
#include "sim/experiment/series_log.h"
#include "sim/experiment/verdict.h"

/*
 * How long objects took from their CA to a cache. For each second, it holds how many more objects
 * took that long than took a second less.
 */
struct delays {
    ARRAY_MEMBERS(double);
};

/* Adds objects evenly over so many seconds from a delay on. */
void delays_add(struct delays *delays, double delay_s, size_t spread_s, double objects);

/* `{0}` has no polls. Only its delays need to be freed. */
struct totals {
    struct poll_sums sums;
    struct ledger_sum ledger;
    struct ledger_sum anchors;
    double final_polls; /* that began within a poll interval of the end */
    double final_fallback_polls;
    double final_troubled_polls; /* that failed or fell back */
    double barred_polls;         /* that did so by a limit of the client's own */
    bool is_trial_barred;
    double stale_polls; /* that succeeded, at a relay that was behind */
    double warm_bytes;  /* of the polls that began with a cache */
    double forced_snapshot_bytes;
    double needed_objects;
    double needed_bytes;
    double floor_bytes;
    double signatures;
    double verify_ms; /* NAN if a suite has no published time */
    double refusals;
    double transfer_ms;
    double faults;
    struct cost waste;
    /* The gravest limit and recovery, the most that was out of reach, and all that was measured */
    struct poll_result worst;
    struct verdict verdict;
    struct delays delays;
};

void totals_add(struct totals *totals, const struct ended_poll *poll, struct poll_limits limits,
                int64_t duration_s);
/* A cold start that was only tried out, and so costs nothing. */
void totals_add_trial(struct totals *totals, const struct client_kind *client,
                      const struct poll_result *result);

/* The text that a record borrows. */
struct reasons {
    struct error of_limit;
    struct error of_cold_start;
};

/* For each of so many clients. `published` is the repository at the end. */
void totals_record(const struct totals *totals, double clients, const struct client_kind *client,
                   const struct inventory *published, struct record *record,
                   struct reasons *reasons);
