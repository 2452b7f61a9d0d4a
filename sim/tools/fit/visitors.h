/* What a log shows of each address and User-Agent. Only this knows the addresses. */
#pragma once

#include "sim/config/logged.h"
#include "sim/config/profile.h"
#include "sim/input/access_log.h"
#include "sim/tools/fit/cadence.h"

enum agent_role { AGENT_VALIDATOR, AGENT_RSYNC, AGENT_CRAWLER, AGENT_UNKNOWN };

/* A kind of client, and the sums of its requests. */
struct agent {
    const char *name; /* a validator's is its profile's */
    enum agent_role role;
    struct client_profile profile; /* the ideal one, if it has none */
    struct logged_sum of[LOGGED_KIND_COUNT];
    struct logged_sum all; /* with errors, and other files */
    uint64_t refusals;     /* and errors of the server */
    ARRAY(struct visitor *) visitors;
};

/* One address with one User-Agent. */
struct visitor {
    struct agent *agent;
    struct span address;
    const struct cadence *busiest; /* of the files or modules that it polls; NULL if none */
};

/* A visitor's first snapshot of an RRDP session. */
struct first_snapshot {
    const struct visitor *visitor;
    int64_t time_s;
};

struct rrdp_session {
    ARRAY_MEMBERS(struct first_snapshot *);
};

/* Start it as `{0}`, or with `trusts_proxy`. It is freed whatever any call's outcome. */
struct visitors {
    bool trusts_proxy; /* to name the client */
    bool has_forwarded_for;
    ARRAY(struct agent *) agents; /* the validators, and then the other roles in order */
    ARRAY(struct rrdp_session *) sessions;
    struct logged_time http;
    struct logged_time rsync;
    struct log_reader reader;
    struct map known; /* visitors, cadences, sessions and first snapshots */
    struct buf key;
    struct arena arena;
};

bool visitors_read(struct visitors *visitors, const char *const *paths, size_t count,
                   struct error *err);
void visitors_free(struct visitors *visitors);

static inline const struct logged_time *agent_time(const struct agent *agent,
                                                   const struct visitors *visitors)
{
    return agent->role == AGENT_RSYNC ? &visitors->rsync : &visitors->http;
}
