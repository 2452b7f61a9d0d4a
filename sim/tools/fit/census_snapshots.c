/* Which of a log's snapshots were cold starts: those that nothing else explains. */
#include "sim/tools/fit/census.h"

#include <math.h>

#include "sim/actors/habits.h"

static bool polls_rrdp(const struct census_kind *kind)
{
    return kind->agent->role == AGENT_VALIDATOR && kind->clients > 0;
}

/* The clients at a visitor's address, if this snapshot came with their first polls since then. */
static double clients_at_once(const struct census *census, const struct census_kind *kind,
                              const struct first_snapshot *snapshot, int64_t since_s)
{
    const struct visitor *visitor = snapshot->visitor;
    if (visitor->agent != kind->agent || visitor->busiest == NULL || kind->is_behind_proxy)
        return 0;
    const struct rhythm rhythm = cadence_rhythm(visitor->busiest, &census->visitors.http,
                                                kind->agent->profile.most_poll_s == 0);
    const double interval_s = fmax(rhythm.interval_s, kind->poll_s);
    return (double)(snapshot->time_s - since_s) <= 1 + 1.5 * interval_s ? rhythm.instances : 0;
}

/* A session is new if most clients take its snapshot at once. The first may be, too. */
static void note_reset(struct census *census, const struct rrdp_session *session)
{
    int64_t start_s = INT64_MAX;
    for (size_t i = 0; i < session->count; i++)
        start_s = MIN_OF(start_s, session->items[i]->time_s);
    SCOPED_MEMORY double *takers = xcalloc(census->kinds.count, sizeof *takers);
    double majority = 0;
    for (size_t k = 0; k < census->kinds.count; k++) {
        const struct census_kind *kind = &census->kinds.items[k];
        if (!polls_rrdp(kind))
            continue;
        for (size_t i = 0; i < session->count; i++)
            takers[k] += clients_at_once(census, kind, session->items[i], start_s);
        majority += takers[k] - kind->clients / 2;
    }
    for (size_t k = 0; majority > 0 && k < census->kinds.count; k++)
        census->kinds.items[k].reset_snapshots += takers[k];
}

/* Whether it takes many snapshots, and would need too many deltas or too large ones. */
static bool outruns(const struct census_kind *kind, struct logged_sum published_per_s)
{
    const struct agent *agent = kind->agent;
    const struct logged_sum snapshots = agent->of[LOGGED_SNAPSHOT];
    const double polls = agent_rrdp_polls(agent);
    struct logged_sum needed = {0};
    logged_sum_add(&needed, published_per_s, kind->poll_s);
    if (snapshots.requests - kind->reset_snapshots <= 0.1 * polls ||
        agent->of[LOGGED_DELTA].requests >= 0.9 * needed.requests * polls)
        return false;
    return needed.bytes > snapshots.bytes / snapshots.requests ||
           cap_is_passed(agent->profile.rules.deltas, (uint64_t)ceil(needed.requests));
}

/* The kind that fetches most deltas shows how many were published. */
static void find_who_outruns_deltas(struct census *census)
{
    struct logged_sum published = {0}; /* in a second */
    for (size_t i = 0; i < census->kinds.count; i++) {
        const struct census_kind *kind = &census->kinds.items[i];
        if (!polls_rrdp(kind))
            continue;
        struct logged_sum seen = {0};
        logged_sum_add(&seen, kind->agent->of[LOGGED_DELTA],
                       1 / (agent_rrdp_polls(kind->agent) * kind->poll_s));
        if (seen.requests > published.requests)
            published = seen;
    }
    for (size_t i = 0; i < census->kinds.count; i++)
        census->kinds.items[i].outruns_deltas = outruns(&census->kinds.items[i], published);
}

/* How many more snapshots the log has than this share of cold starts and the habits would give. */
static double unexplained_snapshots(const struct census *census, double cold_share)
{
    double sum = 0;
    for (size_t i = 0; i < census->kinds.count; i++) {
        const struct census_kind *kind = &census->kinds.items[i];
        if (!polls_rrdp(kind) || kind->outruns_deltas)
            continue;
        const struct agent *agent = kind->agent;
        const double share = habits_snapshot_share(&agent->profile, kind->poll_s, cold_share);
        sum += agent->of[LOGGED_SNAPSHOT].requests - kind->reset_snapshots -
               share * fmax(agent_rrdp_polls(agent) - kind->reset_snapshots, 0);
    }
    return sum;
}

void census_find_cold_starts(struct census *census)
{
    enum { HALVINGS = 30 };
    for (size_t i = 0; i < census->visitors.sessions.count; i++)
        note_reset(census, census->visitors.sessions.items[i]);
    find_who_outruns_deltas(census);
    for (int i = 1; i <= HALVINGS; i++) {
        const double more = census->cold_share + ldexp(1, -i);
        if (unexplained_snapshots(census, more) > 0)
            census->cold_share = more;
    }
}
