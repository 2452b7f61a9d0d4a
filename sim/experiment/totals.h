/* Sums over the polls of a timeline, and the record and series that they come to. */
#pragma once

#include "sim/experiment/poll_record.h"

#define SERIES_HEADING                                                                             \
    "time_s,polls,wire_bytes,requests,obsolete_bytes,snapshot_fallbacks,fallback_polls,failed_"    \
    "polls,cycle_ms\n"

/* Each poll counts as often as there are clients that it stands for. */
struct sums {
    double polls;
    double wire_bytes;
    double requests;
    double obsolete_bytes;
    double snapshot_fallbacks;
    double fallback_polls;
    double failed_polls;
    double cycle_ms;
};

/* Start it with the first two members. */
struct totals {
    double clients;
    size_t delay_spread_s; /* what a step holds happened within so long before it */
    struct sums all;
    struct sums minute;
    struct ledger_sum ledger;
    double needed_objects;
    double needed_bytes;
    double signatures;
    double verify_ms; /* NAN if a suite has no published time */
    double refusals;
    double time_ms;
    double faults;
    struct waste waste;
    enum recovery recovery;
    struct cycle gravest;
    ARRAY(double) delays; /* by whole seconds: how many objects reached a cache so late */
    struct buf series;
};

/* Transfer and signature checks. Checks whose time is unknown are left out. */
double cycle_duration_ms(const struct cycle *cycle, const struct client *client,
                         const struct inventory *published);

void totals_add(struct totals *totals, const struct cycle *cycle, const struct client *client,
                double duration_ms, double weight);
/* False when memory runs out. */
bool totals_add_delay(struct totals *totals, double delay_s, double objects);
/* Adds the polls since the last call to the series, as one row. */
void totals_end_minute(struct totals *totals, int64_t time_s);

/* For each client. The record borrows from `reason`, which this writes. */
void totals_record(const struct totals *totals, const struct client *client,
                   const struct sync_result *contents, struct record *record, struct error *reason);
void totals_free(struct totals *totals);
