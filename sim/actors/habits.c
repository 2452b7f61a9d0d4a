#include "sim/actors/habits.h"

#include <math.h>

#include "base/rng.h"
#include "base/utc.h"

enum { WEEK_S = 7 * DAY_S };

static const struct published_setup *published_of(const struct poll_setup *setup)
{
    return &publishers_usual(setup->publishers)->setup;
}

static int64_t poll_s(const struct poll_setup *setup)
{
    return client_settings(setup->client, published_of(setup)->protocol)->poll_s;
}

static struct held_source *held_of(const struct relying_party *rp, size_t source)
{
    return &rp->caches.of[ROUTE_USUAL].items[source];
}

/* Steps of the golden ratio spread any run of classes evenly from 0 to 1, so few are needed. */
static double draw(const struct relying_party *rp, const char *purpose, size_t source,
                   uint64_t version)
{
    struct rng rng = rng_for(published_of(rp->setup)->corpus->seed, purpose, source, version);
    return fmod(rng_fraction(&rng) + (double)rp->number * (sqrt(5) - 1) / 2, 1);
}

/*
 * The chance of a snapshot at each poll doubles every week since the last one, and so reaches 1 at
 * the profile's limit. This is the same as a rate, for each second.
 */
static double rate_in_week(const struct client_profile *profile, double interval_s, int64_t week)
{
    const double weeks = (double)profile->snapshot_within_s / WEEK_S;
    return (double)week < weeks ? -log1p(-exp2((double)week - weeks)) / interval_s : INFINITY;
}

static double snapshot_rate(const struct poll_setup *setup, int64_t week)
{
    return rate_in_week(&setup->client->profile, (double)poll_s(setup), week);
}

/* A cold start restarts the timers, so the shares do not simply add up. */
double habits_snapshot_share(const struct client_profile *profile, double interval_s,
                             double cold_share)
{
    const double cold_rate = -log1p(-cold_share) / interval_s;
    if (profile->snapshot_every_s > 0)
        return cold_share /
               -expm1(-cold_rate * fmax((double)profile->snapshot_every_s, interval_s));
    if (profile->snapshot_within_s == 0)
        return cold_share;
    double mean_s = 0;
    double waiting = 1;
    for (int64_t week = 0; isfinite(rate_in_week(profile, interval_s, week)); week++) {
        const double rate = cold_rate + rate_in_week(profile, interval_s, week);
        mean_s += waiting * -expm1(-rate * WEEK_S) / rate;
        waiting *= exp(-rate * WEEK_S);
    }
    return -expm1(-interval_s / mean_s);
}

/* The time from one snapshot to the next that this share of such times is shorter than. */
static double time_between_snapshots_s(const struct poll_setup *setup, double share)
{
    double left = -log1p(-share);
    int64_t week = 0;
    for (; left > snapshot_rate(setup, week) * WEEK_S; week++)
        left -= snapshot_rate(setup, week) * WEEK_S;
    return (double)week * WEEK_S + left / snapshot_rate(setup, week);
}

/*
 * The time that a client spends, on average, at ages below `*age_s` between two snapshots. It stops
 * at the age where that reaches `enough_s`.
 */
static double time_spent_s(const struct poll_setup *setup, double enough_s, double *age_s)
{
    double spent_s = 0;
    double waiting = 1;
    for (int64_t week = 0; isfinite(snapshot_rate(setup, week)); week++) {
        const double rate = snapshot_rate(setup, week);
        const double in_week_s = waiting * -expm1(-rate * WEEK_S) / rate;
        if (spent_s + in_week_s > enough_s) {
            *age_s = (double)week * WEEK_S - log1p(-(enough_s - spent_s) * rate / waiting) / rate;
            return enough_s;
        }
        spent_s += in_week_s;
        waiting *= exp(-rate * WEEK_S);
    }
    return spent_s;
}

static void start_snapshot_timers(struct relying_party *rp)
{
    const struct client_profile *profile = &rp->setup->client->profile;
    if (!published_of(rp->setup)->protocol->has_sessions)
        return;
    for (size_t i = 0; profile->snapshot_every_s > 0 && i < rp->caches.of[ROUTE_USUAL].count; i++)
        held_of(rp, i)->timers.snapshot_due_ns =
            1 +
            llround((double)(profile->snapshot_every_s * NS_PER_S) * draw(rp, "snapshot", i, 0));
    if (profile->snapshot_within_s == 0 || profile->snapshot_every_s > 0)
        return;
    /* In a steady state, the wait for the next snapshot is distributed as the age is. */
    double wait_s = 0;
    const double mean_s = time_spent_s(rp->setup, INFINITY, &wait_s);
    for (size_t i = 0; i < rp->caches.of[ROUTE_USUAL].count; i++) {
        time_spent_s(rp->setup, mean_s * draw(rp, "snapshot", i, 0), &wait_s);
        held_of(rp, i)->timers.snapshot_due_ns = 1 + llround(wait_s * NS_PER_S);
    }
}

enum cause habits_snapshot_cause(const struct relying_party *rp, size_t source)
{
    const struct held_source *held = held_of(rp, source);
    if (!published_of(rp->setup)->protocol->has_sessions || held->cache == NULL)
        return CAUSE_NONE;
    if (held->has_failed && rp->setup->client->profile.forgets_session)
        return CAUSE_SESSION_FORGOTTEN;
    if (held->lost_version > 0)
        return CAUSE_SNAPSHOT_OWED;
    if (held->timers.snapshot_due_ns == 0 || held->timers.snapshot_due_ns > rp->poll_start_ns)
        return CAUSE_NONE;
    return rp->setup->client->profile.snapshot_every_s > 0 ? CAUSE_AT_INTERVAL : CAUSE_AT_RANDOM;
}

bool habits_has_lost(const struct relying_party *rp, size_t source)
{
    return held_of(rp, source)->lost_version ==
           publishers_usual(rp->setup->publishers)->sources[source].version;
}

int64_t habits_fallback_wait_ns(const struct relying_party *rp, size_t source)
{
    const struct client_profile *profile = &rp->setup->client->profile;
    if (!profile->falls_back_at_random || profile->fallback_after_s == 0)
        return profile->fallback_after_s * NS_PER_S;
    const int64_t earliest_s = poll_s(rp->setup);
    const int64_t window_s = MAX_OF(profile->fallback_after_s - earliest_s, earliest_s);
    return llround(NS_PER_S *
                   ((double)earliest_s + (double)window_s * draw(rp, "fallback", source, 0)));
}

/* Whether each source has an interval of its own. One sync of them all leaves no room for that. */
static bool times_each_source(const struct poll_setup *setup)
{
    const struct client_profile *profile = &setup->client->profile;
    return setup->polls_repeatedly && (profile->most_backoff_s > 0 || profile->most_poll_s > 0) &&
           published_of(setup)->protocol->covers != COVERS_ALL_HOSTS;
}

static bool adapts(const struct poll_setup *setup)
{
    return times_each_source(setup) && published_of(setup)->protocol->has_sessions &&
           setup->client->profile.most_poll_s > 0;
}

int64_t habits_least_gap_ns(const struct poll_setup *setup)
{
    const int64_t least_s = adapts(setup) ? setup->client->profile.least_poll_s : 0;
    return (least_s > 0 ? MIN_OF(least_s, poll_s(setup)) : poll_s(setup)) * NS_PER_S;
}

int64_t habits_most_gap_ns(const struct poll_setup *setup)
{
    const int64_t most_s = adapts(setup) ? setup->client->profile.most_poll_s : 0;
    return MAX_OF(most_s, poll_s(setup)) * NS_PER_S;
}

/* An interval grows by a fifth at each poll, and shrinks faster than that. */
int64_t habits_settling_polls(const struct poll_setup *setup)
{
    const double range = (double)habits_most_gap_ns(setup) / (double)(poll_s(setup) * NS_PER_S);
    return adapts(setup) ? 1 + (int64_t)ceil(log(range) / log(1.2)) : 0;
}

/* A host that is dead has always been so. */
static void start_backoffs(struct relying_party *rp)
{
    const struct poll_setup *setup = rp->setup;
    const int64_t most_s = setup->client->profile.most_backoff_s;
    if (!times_each_source(setup) || most_s == 0)
        return;
    for (size_t i = 0; i < rp->caches.of[ROUTE_USUAL].count; i++) {
        if (!setup->conditions[publishers_usual(setup->publishers)->sources[i].server].is_dead)
            continue;
        struct source_timers *timers = &held_of(rp, i)->timers;
        timers->interval_ns = MAX_OF(most_s, poll_s(setup)) * NS_PER_S;
        timers->due_ns = llround((double)timers->interval_ns * draw(rp, "backoff", i, 0));
    }
}

void habits_start(struct relying_party *rp)
{
    start_snapshot_timers(rp);
    start_backoffs(rp);
}

/* Sources that fall due close together share a poll. */
static bool is_disowned(const struct relying_party *rp, size_t source)
{
    return publishers_usual(rp->setup->publishers)->sources[source].is_disowned;
}

bool habits_is_due(const struct relying_party *rp, size_t source)
{
    const struct held_source *held = held_of(rp, source);
    if (is_disowned(rp, source))
        return false;
    return !times_each_source(rp->setup) || (held->cache == NULL && !held->has_failed) ||
           held->timers.due_ns <= rp->poll_start_ns + habits_least_gap_ns(rp->setup) / 2;
}

int64_t habits_next_poll_ns(const struct relying_party *rp, int64_t now_ns)
{
    const int64_t from_ns = rp->setup->client->profile.polls_from_end ? now_ns : rp->poll_start_ns;
    const size_t count = times_each_source(rp->setup) ? rp->caches.of[ROUTE_USUAL].count : 0;
    int64_t due_ns = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        if (!is_disowned(rp, i))
            due_ns = MIN_OF(due_ns, held_of(rp, i)->timers.due_ns);
    }
    if (due_ns == INT64_MAX)
        due_ns = INT64_MIN;
    /* A client whose poll overruns polls again at once. */
    return MAX_OF(MAX_OF(from_ns + habits_least_gap_ns(rp->setup), due_ns), now_ns);
}

/* The factors are rpki-prover's. An RRDP sync asks for the notification, and then for each delta.
 */
static int64_t next_interval_ns(const struct poll_setup *setup, int64_t interval_ns,
                                const struct sync_result *result, bool has_failed)
{
    const struct client_profile *profile = &setup->client->profile;
    if (has_failed && profile->most_backoff_s > 0)
        return MIN_OF(interval_ns + interval_ns / 2,
                      MAX_OF(profile->most_backoff_s, poll_s(setup)) * NS_PER_S);
    if (!adapts(setup))
        return poll_s(setup) * NS_PER_S;
    if (result->ledger.requests == 1)
        interval_ns += interval_ns / 5;
    else if (result->ledger.requests > 2)
        interval_ns -= interval_ns / 3;
    return MAX_OF(MIN_OF(interval_ns, MAX_OF(profile->most_poll_s, poll_s(setup)) * NS_PER_S),
                  habits_least_gap_ns(setup));
}

static int64_t next_snapshot_ns(const struct relying_party *rp, size_t source)
{
    const int64_t every_s = rp->setup->client->profile.snapshot_every_s;
    if (every_s > 0)
        return rp->poll_start_ns + every_s * NS_PER_S;
    struct rng rng = rng_for(published_of(rp->setup)->corpus->seed, "next snapshot",
                             rp->number << 32 | source, (uint64_t)rp->poll_start_ns);
    return 1 + rp->poll_start_ns +
           llround(NS_PER_S * time_between_snapshots_s(rp->setup, rng_fraction(&rng)));
}

void habits_note_sync(struct relying_party *rp, size_t source, const struct sync_result *result,
                      bool has_failed)
{
    struct held_source *held = held_of(rp, source);
    struct source_timers *timers = &held->timers;
    /* A snapshot that the publisher forced on it restarts no timer. */
    const bool starts_afresh = habits_snapshot_cause(rp, source) != CAUSE_NONE ||
                               rp->tasks[ROUTE_USUAL].items[source].was_empty;
    held->has_failed = has_failed;
    if (!has_failed)
        held->lost_version = 0;
    if (!has_failed && timers->snapshot_due_ns > 0 && starts_afresh)
        timers->snapshot_due_ns = next_snapshot_ns(rp, source);
    if (!times_each_source(rp->setup))
        return;
    timers->interval_ns = next_interval_ns(
        rp->setup, timers->interval_ns > 0 ? timers->interval_ns : poll_s(rp->setup) * NS_PER_S,
        result, has_failed);
    timers->due_ns = rp->poll_start_ns + timers->interval_ns;
}

void habits_note_fallback_news(struct relying_party *rp, size_t source)
{
    struct source_timers *timers = &held_of(rp, source)->timers;
    if (times_each_source(rp->setup))
        timers->due_ns = MAX_OF(timers->due_ns,
                                rp->poll_start_ns +
                                    rp->setup->client->by_family[FAMILY_RSYNC].poll_s * NS_PER_S);
}
