/*
 * The link, limits and fate of each server in a timeline. The cell's options outrank what its shape
 * says of a host, and its events come on top of the shape's outages.
 */
#pragma once

#include "sim/config/timeline_settings.h"

struct server_conditions {
    struct link link; /* from a client */
    bool has_own_link;
    double rate_bps; /* INFINITY, in these two, is no limit */
    double rsync_slots;
    bool is_dead; /* its first event then says what it does */
    ARRAY(struct event_at) events;
};

/* One for each host, and after those the Erik relay's. */
struct conditions {
    ARRAY_MEMBERS(struct server_conditions);
};

/* The timeline's events must have found these hosts. */
struct conditions conditions_of(const struct timeline_settings *timeline,
                                const struct locations *hosts);
void conditions_free(struct conditions *conditions);

/*
 * An event of these kinds that is under way, or NULL; a refusal comes before a hang. A dead host's
 * is given whatever the kinds.
 */
const struct event_at *conditions_event(const struct server_conditions *server, unsigned kinds,
                                        int64_t time_s);
/* What such an event, if there is one, does to a family of protocols. */
enum cause conditions_outage(const struct server_conditions *server, enum protocol_family family,
                             unsigned kinds, int64_t time_s);
/* For how long events of these kinds had been under way without a break, just before this time. */
int64_t conditions_out_for_s(const struct server_conditions *server, unsigned kinds,
                             int64_t time_s);

/* The fewest rsync slots of a host that the cell runs; INFINITY if none has a limit. */
double cell_fewest_slots(const struct cell *cell);

/* Whether a host of the cell's shape has such keys. Limits are a rate, slots, or being dead. */
bool cell_shape_has_rates(const struct cell *cell);
bool cell_shape_has_limits(const struct cell *cell);
bool cell_shape_has_outages(const struct cell *cell);
