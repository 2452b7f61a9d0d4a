/* What a timeline's servers sent, what that comes to in a month, and its cost at the user's prices.
 */
#pragma once

#include "sim/actors/servers.h"
#include "sim/record/record.h"

/*
 * Fills in a record that has its axes and duration, for what a running total gained from `before`
 * to `after`. Those two are what is rounded, so that parts add up exactly to their whole.
 */
void bill_record(struct record *record, struct server_usage before, struct server_usage after,
                 double p95_bps);
