/* A timeline's publications, resets and outages, played on an origin a minute at a time. */
#pragma once

#include "netem/io/service.h"
#include "sim/actors/publication_schedule.h"

/* Start it with the first two members. Others only read it. */
struct served_timeline {
    struct origin *origin;
    struct rsync_offer *offer;
    struct timeline_settings settings;
    struct conditions conditions;
    struct publishers *model; /* whose showings it plays */
    size_t played;
    int64_t start_date_s;
    int64_t now_s;
    uint64_t hosts_reset; /* in the last minute */
    uint64_t servers_out; /* now: hosts that lack a transport, and Erik's relay */
    struct site_outages outages;
    struct arena paths; /* of those */
};

/*
 * Plays the warm-up on an origin that has just opened. It borrows its arguments,
 * and is freed whatever the outcome.
 */
bool served_timeline_open(struct served_timeline *timeline, const struct cell *cell,
                          const struct workload *workload, struct shown_history history,
                          struct error *err);
/* Plays the next minute, if the timeline has one. */
bool served_timeline_advance(struct served_timeline *timeline, bool *has_moved, struct error *err);
void served_timeline_free(struct served_timeline *timeline);
