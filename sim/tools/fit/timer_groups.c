/* Sets apart the CAs of a host whose timers are unlike that of most. */
#include "sim/tools/fit/history.h"

#include <math.h>

#include "base/utc.h"

/* Krill's timers vary by a ninth, and bursts of reissues by a half at the most. */
#define UNLIKE_FACTOR 1.5

/* Quicker CAs are grouped by how often the usual timer must be halved to give theirs. */
enum { SLOW_GROUP = MOST_TIMER_GROUPS - 1, USUAL_GROUP, LEAST_QUICK_GAPS = 3 };

static double sum_s(const struct seconds *gaps, struct gap_range range)
{
    double total_s = 0;
    for (size_t i = range.first; i < range.end; i++)
        total_s += (double)gaps->items[i];
    return total_s;
}

/* The mean of its gaps; 0 if it has none. */
static double own_timer_s(const struct history *history, const struct ca_history *ca)
{
    if (ca->timer_gaps.end > ca->timer_gaps.first)
        return sum_s(&history->timer_gaps, ca->timer_gaps) /
               (double)(ca->timer_gaps.end - ca->timer_gaps.first);
    return sum_s(&history->first_gaps, ca->first_gaps);
}

/* That of the median CA. Among all gaps, the quickest CAs would have the most say. */
static double usual_timer_s(const struct history *history)
{
    SCOPED_MEMORY struct seconds timers = {0};
    for (size_t i = 0; i < history->cas.count; i++) {
        const int64_t timer_s = llround(own_timer_s(history, &history->cas.items[i]));
        if (timer_s > 0)
            ARRAY_PUSH(&timers, timer_s);
    }
    seconds_sort(&timers);
    return timers.count > 0 ? (double)seconds_quantile(&timers, 0.5) : 0;
}

/* A CA whose last manifest has expired is gone, rather than slow. */
static bool is_alive(const struct history *history, const struct ca_history *ca)
{
    return ca->latest != NULL && (ca->latest->life_s == 0 ||
                                  ca->latest->time_s + ca->latest->life_s > history->span.last_s);
}

static bool sees_every_reissue(const struct history *history)
{
    return history->basis == BASIS_DELTAS || history->basis == BASIS_SPOOL;
}

/* One short gap may be someone's doing, and one long gap an outage, so it takes more than that. */
static size_t group_of(const struct history *history, const struct ca_history *ca, double usual_s)
{
    const double span_s = (double)(period_length_s(history->span) - history->missing_days_s);
    const double own_s = own_timer_s(history, ca);
    if (!is_alive(history, ca))
        return USUAL_GROUP;
    if (ca->reissues == 0)
        return span_s > UNLIKE_FACTOR * usual_s ? SLOW_GROUP : USUAL_GROUP;
    if (own_s > UNLIKE_FACTOR * usual_s && (double)ca->reissues * usual_s <= span_s)
        return SLOW_GROUP;
    const size_t gaps = ca->timer_gaps.end - ca->timer_gaps.first;
    const bool is_habit = sees_every_reissue(history)
                              ? gaps >= LEAST_QUICK_GAPS && 2 * (double)gaps * own_s >= span_s
                              : own_s > 0 && LEAST_QUICK_GAPS * own_s <= span_s;
    if (!is_habit || own_s * UNLIKE_FACTOR >= usual_s)
        return USUAL_GROUP;
    return MIN_OF((size_t)lround(log2(usual_s / own_s)), (size_t)SLOW_GROUP) - 1;
}

/* Reissues a second. Slow CAs are counted, as a history shows only the shorter of their gaps. */
static double rate_of(const struct history *history, const struct ca_history *ca, size_t group)
{
    if (ca->reissues == 0 || (group == SLOW_GROUP && sees_every_reissue(history)))
        return (double)ca->reissues / history->watched_s;
    return 1 / own_timer_s(history, ca);
}

static void keep_gaps(struct seconds *gaps, size_t *kept, struct gap_range range)
{
    for (size_t i = range.first; i < range.end; i++)
        gaps->items[(*kept)++] = gaps->items[i];
}

void history_group_timers(struct history *history)
{
    const double usual_s = usual_timer_s(history);
    if (usual_s == 0 || history->watched_s < LEAST_SPAN_H * HOUR_S)
        return;
    struct {
        double cas;
        double rate;
    } groups[MOST_TIMER_GROUPS] = {0};
    double alive = 0;
    size_t timer_gaps = 0;
    size_t first_gaps = 0;
    for (size_t i = 0; i < history->cas.count; i++) {
        const struct ca_history *ca = &history->cas.items[i];
        const size_t group = group_of(history, ca, usual_s);
        alive += is_alive(history, ca);
        if (group == USUAL_GROUP) {
            keep_gaps(&history->timer_gaps, &timer_gaps, ca->timer_gaps);
            keep_gaps(&history->first_gaps, &first_gaps, ca->first_gaps);
            continue;
        }
        groups[group].cas++;
        groups[group].rate += rate_of(history, ca, group);
    }
    history->timer_gaps.count = timer_gaps;
    history->first_gaps.count = first_gaps;
    struct timer_groups *others = &history->other_timers;
    for (size_t i = 0; i < MOST_TIMER_GROUPS; i++) {
        const double cas = groups[i].cas;
        if (cas > 0)
            others->items[others->count++] = (struct timer_group){
                cas / fmax(groups[i].rate, cas / LONGEST_TIMER_S), cas / alive};
    }
}
