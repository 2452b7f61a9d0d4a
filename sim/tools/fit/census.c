#include "sim/tools/fit/census.h"

#include <math.h>

#include "base/statistics.h"

/* So many clients, and the polls that they make in a second. */
struct crowd {
    double clients;
    double polls_per_s;
};

static void crowd_add(struct crowd *crowd, double clients, double interval_s)
{
    crowd->clients += clients;
    crowd->polls_per_s += clients / interval_s;
}

static double polls_of(const struct visitor *visitor)
{
    return visitor->busiest != NULL ? (double)visitor->busiest->polls : 0;
}

/*
 * Whether the validators' polls come from one address, or from a few, and are far more than so
 * many clients would make.
 */
static bool is_behind_proxy(const struct visitors *visitors, const struct logged_time *covered)
{
    enum { MOST_PROXIES = 4, LEAST_CLIENTS_OF_EACH = 20 };
    struct map addresses = {0};
    double clients = 0;
    for (size_t i = 0; i < visitors->agents.count; i++) {
        const struct agent *agent = visitors->agents.items[i];
        if (agent_time(agent, visitors) != covered)
            continue;
        for (size_t j = 0; j < agent->visitors.count && addresses.count <= MOST_PROXIES; j++) {
            const struct visitor *visitor = agent->visitors.items[j];
            if (polls_of(visitor) == 0)
                continue;
            map_put(&addresses, visitor->address, visitor);
            clients += polls_of(visitor) * fmin((double)agent->profile.poll_s / covered->span_s, 1);
        }
    }
    const size_t count = addresses.count;
    map_free(&addresses);
    if (count == 1)
        return clients > 2.5;
    return count > 0 && count <= MOST_PROXIES && clients >= LEAST_CLIENTS_OF_EACH * (double)count;
}

static void fit_kind(const struct visitors *visitors, struct census_kind *kind, double speed)
{
    const struct agent *agent = kind->agent;
    const struct logged_time *covered = agent_time(agent, visitors);
    const double span_s = covered->span_s;
    const double profile_s = kind->usual_poll_s = (double)agent->profile.poll_s / speed;
    SCOPED_MEMORY ARRAY(double) intervals_s = {0};
    struct crowd crowd = {0};
    double lone_polls = 0; /* that show no interval */
    double lone_visitors = 0;
    for (size_t i = 0; i < agent->visitors.count; i++) {
        const struct cadence *cadence = agent->visitors.items[i]->busiest;
        if (cadence == NULL)
            continue;
        const struct rhythm rhythm =
            cadence_rhythm(cadence, covered, agent->profile.most_poll_s == 0);
        if (kind->is_behind_proxy || rhythm.interval_s == 0) {
            lone_polls += (double)cadence->polls;
            lone_visitors++;
            continue;
        }
        crowd_add(&crowd, rhythm_clients(rhythm, cadence->polls, span_s), rhythm.interval_s);
        ARRAY_PUSH(&intervals_s, rhythm.interval_s);
    }
    if (intervals_s.count > 0)
        kind->median_poll_s = median(intervals_s.items, intervals_s.count);
    /* In a short log only the quickest come twice, and they do not speak for the rest. */
    const bool has_only_quick = span_s < profile_s && 2 * kind->median_poll_s < span_s &&
                                lone_polls > (double)intervals_s.count;
    kind->is_poll_assumed = lone_polls > 0 && (intervals_s.count == 0 || has_only_quick);
    if (lone_polls > 0) {
        const struct rhythm usual = {1, kind->is_poll_assumed ? profile_s : kind->median_poll_s};
        double clients = lone_polls * rhythm_clients(usual, 1, span_s);
        if (kind->is_behind_proxy)
            clients = lone_polls * profile_s / span_s;
        if (kind->is_poll_assumed && !shows_rate(covered))
            clients = lone_visitors;
        crowd_add(&crowd, clients, usual.interval_s);
    }
    kind->clients = crowd.clients;
    kind->poll_s = crowd.clients > 0 ? crowd.clients / crowd.polls_per_s : 0;
}

/* How much faster than life a load test ran: 1, unless every kind that shows an interval is far too
 * quick. */
static double speed_of(const struct census *census)
{
    enum { LEAST_SPEED = 4 };
    double speed = INFINITY;
    for (size_t i = 0; i < census->kinds.count; i++) {
        const struct census_kind *kind = &census->kinds.items[i];
        if (kind->agent->role == AGENT_VALIDATOR && kind->clients > 0 && !kind->is_poll_assumed)
            speed = fmin(speed, kind->usual_poll_s / kind->median_poll_s);
    }
    return isfinite(speed) && speed >= LEAST_SPEED ? speed : 1;
}

bool census_fit(struct census *census, const char *const *paths, size_t count, struct error *err)
{
    struct visitors *visitors = &census->visitors;
    if (!visitors_read(visitors, paths, count, err))
        return false;
    if (visitors->has_forwarded_for && is_behind_proxy(visitors, &visitors->http)) {
        visitors_free(visitors);
        *visitors = (struct visitors){.trusts_proxy = true};
        if (!visitors_read(visitors, paths, count, err))
            return false;
    }
    for (size_t i = 0; i < visitors->agents.count; i++) {
        const struct agent *agent = visitors->agents.items[i];
        if (agent->all.requests == 0)
            continue;
        struct census_kind kind = {.agent = agent,
                                   .is_behind_proxy =
                                       is_behind_proxy(visitors, agent_time(agent, visitors))};
        fit_kind(visitors, &kind, 1);
        ARRAY_PUSH(&census->kinds, kind);
    }
    const double speed = speed_of(census);
    for (size_t i = 0; speed > 1 && i < census->kinds.count; i++)
        fit_kind(visitors, &census->kinds.items[i], speed);
    census_find_cold_starts(census);
    return true;
}

void census_free(struct census *census)
{
    ARRAY_FREE(&census->kinds);
    visitors_free(&census->visitors);
}
