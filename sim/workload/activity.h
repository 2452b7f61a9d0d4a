/*
 * What the CAs of one repository do besides their timers: they renew ROAs in batches, people change
 * ROAs in bursts, and parents change their children's certificates.
 */
#pragma once

#include "base/rng.h"
#include "sim/config/profile.h"
#include "sim/workload/scenario.h"

/* The edits of one step, as they are gathered. */
struct tick {
    const struct editor *editor;
    int64_t now_s; /* its end */
    int64_t length_s;
    struct edits edits;
    struct map claimed;  /* by URI, the files that an edit changes already */
    bool skips_renewals; /* the workload's routine ones, as certificates have a life of their own */
};

/* False if it is claimed already. */
bool tick_claim(struct tick *tick, const struct file *file);

/*
 * Events at a given rate. Each falls at a random time within its own share of the expected total,
 * so that even a short run has the right number.
 */
struct event_source {
    double owed;        /* what was expected so far, less what has happened */
    uint64_t next_size; /* 0 until it is drawn */
    double next_place;
};

struct roa_holder {
    uint32_t ca;
    uint64_t roas_so_far; /* in the baseline: its own, and those of the holders before it */
};

/* Its members are private. */
struct activity {
    const struct ca_activity *rates;
    const enum churn_kind *kind;
    double scale;
    struct rng rng;
    uint64_t popularity_seed;
    ARRAY(struct roa_holder) holders;
    ARRAY(uint32_t) children; /* the CAs whose certificates it publishes */
    uint32_t largest_ca;
    uint64_t largest_roas;
    uint64_t held[EDIT_REISSUE]; /* by kind, the changes that the largest CA has yet to publish */
    uint64_t renewals;
    struct event_source bursts[EDIT_RENEW_ROA]; /* by kind */
    struct event_source due_renewals;
    struct event_source certificates;
    struct event_source absent_certificates;
};

/* It borrows the rates and the kind, which is as in struct publication. `scale` is as in struct
 * workload. It has no CAs yet. */
struct activity activity_new(const struct ca_activity *rates, const enum churn_kind *kind,
                             double scale, struct rng rng);
void activity_add_ca(struct activity *activity, const struct issued_manifest *manifest);
/* Adds to `per_day`, by a CA's index, how many certificates each can be expected to revoke. */
void activity_expect_revocations(const struct activity *activity, const struct tick *tick,
                                 double *per_day);
/* Adds what happens in a tick. */
void activity_add_edits(struct activity *activity, struct tick *tick);
void activity_free(struct activity *activity);
