/*
 * What a modelled client met, in a scenario or a timeline, for an outside client to meet in turn:
 * what was published when, and each poll with its fault and outages.
 */
#pragma once

#include "sim/actors/poll_result.h"
#include "sim/actors/publishers.h"
#include "sim/config/conditions.h"

enum poll_role {
    POLL_COUNTS,
    POLL_FILLS,      /* it only fills the cache, without the link and without events */
    POLL_CATCHES_UP, /* it is made only if a fault has just left the client behind */
};

struct scripted_poll {
    enum poll_role role;
    int64_t date_s;   /* it meets all that was shown until then */
    int64_t start_ns; /* on a timeline's clock; 0 in a scenario */
    struct fault fault;
    struct poll_result model; /* of the modelled client; in a scenario, without the fault */
};

/* It owns its polls, whose dates do not go back, and borrows the rest. */
struct script {
    const struct publishers *publishers;
    const struct server_conditions *conditions; /* by server; NULL in a scenario */
    ARRAY(struct scripted_poll) polls;
};

/* The event that keeps a server from serving a protocol in a poll, if any. */
static inline enum cause script_outage(const struct script *script,
                                       const struct scripted_poll *poll, size_t server,
                                       const struct protocol *protocol)
{
    if (script->conditions == NULL)
        return CAUSE_NONE;
    return conditions_outage(&script->conditions[server], protocol->family,
                             poll->role == POLL_FILLS ? 0 : EVENTS_ALL, poll->start_ns / NS_PER_S);
}
