/* The work of `fit` on access logs: a site's clients, as records and as a config for `run`. */
#pragma once

#include "sim/config/settings.h"
#include "sim/tools/fit/visitors.h"

/* The clients of one agent. Only validators and rsync's clients have the figures. */
struct census_kind {
    const struct agent *agent;
    double clients; /* at a time, on average */
    double poll_s;  /* at which so many clients make as many polls */
    double median_poll_s;
    double usual_poll_s;  /* the profile's, at the log's speed */
    bool is_poll_assumed; /* to be that, for most of them */
    bool is_behind_proxy;
    bool outruns_deltas; /* it polls too seldom for them, so its snapshots tell of no cold start */
    double reset_snapshots;
};

/* `{0}` is one without a log. It is freed whatever any call's outcome. */
struct census {
    struct visitors visitors;
    ARRAY(struct census_kind) kinds; /* that made a request */
    double cold_share;               /* of RRDP's polls */
};

bool census_fit(struct census *census, const char *const *paths, size_t count, struct error *err);
void census_free(struct census *census);
/* Its last step, which fills in the snapshots' members. */
void census_find_cold_starts(struct census *census);

static inline double agent_rrdp_polls(const struct agent *agent)
{
    return agent->of[LOGGED_NOTIFICATION].requests + agent->of[LOGGED_UNMODIFIED].requests;
}

/* Starts `sheet`, which the caller frees. */
void census_records(const struct census *census, struct sheet *sheet);
/* Appends the sentences that go under the table. */
void census_add_summary(const struct census *census, struct buf *out);
void census_warn(const struct census *census, struct warner warner);
/* It fails if no validator polled. */
bool census_add_config(const struct census *census, struct buf *out, struct error *err);
