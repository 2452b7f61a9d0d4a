/* What a timeline's servers sent, and what that comes to in a month. price.h gives its cost. */
#pragma once

#include "base/utc.h"
#include "sim/actors/servers.h"
#include "sim/record/record.h"

enum { BILLED_MONTH_S = 30 * DAY_S };

/* A month is the timeline once, and its calm twin for the rest of the time. All is borrowed. */
struct bill_basis {
    const struct servers *timeline;
    const struct servers *calm; /* the same without events; the timeline itself if it has none */
    const struct server_conditions *limits; /* of each server */
    double covered_s;                       /* the time that its polls stand for */
    bool has_cdn;
};

struct billed_usage {
    struct server_usage timeline;
    struct server_usage month;
    /* Behind a CDN, in the month: */
    double edge_bytes;
    double origin_bytes;
};

/* Adds what a server sent to a running total: over HTTP alone, or over all of its transports. */
struct billed_usage bill_add_server(struct billed_usage total, const struct bill_basis *basis,
                                    size_t server, bool is_http_only);

struct billed_rates {
    double served_bps;
    double origin_bps;
    bool has_cdn; /* without one, they are the same */
};

/* The month's 95th percentiles of what `count` servers from `first` on sent together. */
struct billed_rates bill_p95(const struct bill_basis *basis, size_t first, size_t count);

/*
 * Fills in a record that has its axes, and any reason why it has no month, for what a running total
 * gained from `before` to `after`. Those two are what is rounded, so that parts add up exactly to
 * their whole.
 */
void bill_record(struct record *record, struct billed_usage before, struct billed_usage after,
                 struct billed_rates p95);
