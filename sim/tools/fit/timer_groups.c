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

/* How often the median CA reissued. */
static int64_t usual_reissues(const struct history *history)
{
    SCOPED_MEMORY struct seconds counts = {0};
    for (size_t i = 0; i < history->cas.count; i++) {
        if (is_alive(history, &history->cas.items[i]))
            ARRAY_PUSH(&counts, (int64_t)history->cas.items[i].reissues);
    }
    seconds_sort(&counts);
    return counts.count > 0 ? seconds_quantile(&counts, 0.5) : 0;
}

/* A parent that reissues at no even pace does so for its children, and by no timer. */
static bool follows_children(const struct history *history, const struct ca_history *ca)
{
    if (ca->latest == NULL || ca->latest->certificates == 0)
        return false;
    const double mean_s = own_timer_s(history, ca);
    size_t short_gaps = 0;
    for (size_t i = ca->timer_gaps.first; i < ca->timer_gaps.end; i++)
        short_gaps += 2 * (double)history->timer_gaps.items[i] < mean_s;
    /* A timer leaves next to no gap under half its mean. */
    return 20 * short_gaps > ca->timer_gaps.end - ca->timer_gaps.first;
}

/* The largest CA's pace is a figure of its own, as a group's timer falls on CAs of any size. */
static bool is_busy(const struct history *history, const struct ca_history *ca, double usual_s)
{
    if (ca == NULL || !basis_shows_every_reissue(history->basis))
        return false;
    if (ca->bursts > LEAST_QUICK_GAPS)
        return true;
    const double by_timer = history->watched_s / usual_s;
    return ca->reissues > LEAST_QUICK_GAPS && (double)ca->reissues > UNLIKE_FACTOR * by_timer;
}

/* Changes start the timer anew. So many at random times hide a reissue with this chance. */
static double reissues_by_timer_alone(const struct ca_history *ca)
{
    const double changes = (double)(ca->reissues - ca->idle_reissues);
    return (double)ca->idle_reissues + changes / (changes + 1);
}

/* CAs that were never seen still show as certificates, if the timer outlasts the history. */
static double counted_timer_s(const struct history *history, double cas, double reissues)
{
    enum { LEAST_CAS = 30 };
    if (reissues == 0 || !basis_shows_every_reissue(history->basis))
        return 0;
    if (cas >= LEAST_CAS)
        cas = fmax(cas, (double)history->certificates_at_start);
    return cas * history->watched_s / reissues;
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
    const bool is_habit = basis_shows_every_reissue(history->basis)
                              ? gaps >= LEAST_QUICK_GAPS && 2 * (double)gaps * own_s >= span_s
                              : own_s > 0 && LEAST_QUICK_GAPS * own_s <= span_s;
    if (!is_habit || own_s * UNLIKE_FACTOR >= usual_s)
        return USUAL_GROUP;
    return MIN_OF((size_t)lround(log2(usual_s / own_s)), (size_t)SLOW_GROUP) - 1;
}

/* Reissues a second. Slow CAs are counted, as a history shows only the shorter of their gaps. */
static double rate_of(const struct history *history, const struct ca_history *ca, size_t group)
{
    if (ca->reissues == 0 || (group == SLOW_GROUP && basis_shows_every_reissue(history->basis)))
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
    double usual_s = usual_timer_s(history);
    if (history->watched_s < LEAST_SPAN_H * HOUR_S)
        return;
    if (basis_shows_every_reissue(history->basis)) {
        const double reissues = (double)usual_reissues(history);
        history->has_only_short_gaps = (reissues + 1) * usual_s < history->watched_s;
        if (history->has_only_short_gaps)
            usual_s = history->watched_s / fmax(reissues, 1);
    }
    if (usual_s == 0)
        return;
    history->is_largest_busy = is_busy(history, history->largest, usual_s);
    struct {
        double cas;
        double rate;
    } groups[MOST_TIMER_GROUPS] = {0};
    double alive = 0;
    double usual_cas = 0;
    double timer_reissues = 0;
    size_t timer_gaps = 0;
    size_t first_gaps = 0;
    for (size_t i = 0; i < history->cas.count; i++) {
        const struct ca_history *ca = &history->cas.items[i];
        const size_t group = group_of(history, ca, usual_s);
        alive += is_alive(history, ca);
        if (group != USUAL_GROUP && ca == history->largest && history->is_largest_busy)
            continue;
        if (group != USUAL_GROUP && follows_children(history, ca))
            continue;
        if (group == USUAL_GROUP) {
            usual_cas += is_alive(history, ca);
            timer_reissues += reissues_by_timer_alone(ca);
            keep_gaps(&history->timer_gaps, &timer_gaps, ca->timer_gaps);
            keep_gaps(&history->first_gaps, &first_gaps, ca->first_gaps);
            continue;
        }
        groups[group].cas++;
        groups[group].rate += rate_of(history, ca, group);
    }
    history->counted_timer_s = counted_timer_s(history, usual_cas, timer_reissues);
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
