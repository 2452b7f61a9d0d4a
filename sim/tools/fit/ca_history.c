/* Follows one CA through the evidence. */
#include "sim/tools/fit/history.h"

#include "base/utc.h"
#include "sim/tools/fit/certified.h"
#include "sim/tools/fit/manifest_list.h"

enum {
    BURST_S = 10 * MINUTE_S,
    /* A number that rises faster than this is a clock, or random, and does not count reissues. */
    SHORTEST_TIMER_S = 10 * MINUTE_S,
    /* A manifest's number and signature vary by so much, and an entry has over 40 bytes. */
    SAME_LIST_BYTES = 8,
    UNKNOWN_LIFE_S = 7 * DAY_S,
};

static struct period sightings(const struct history *history, const struct issue *issue)
{
    return issue->seen[basis_shows_roas(history->basis) ? STATE_CACHE : STATE_CCR];
}

static bool is_used(const struct history *history, const struct issue *issue)
{
    return !period_is_empty(sightings(history, issue)) ||
           (history->basis == BASIS_DELTAS && issue->is_in_delta) ||
           (history->basis == BASIS_SPOOL && issue->is_in_spool);
}

/* Whether a manifest in use was issued during the history, and not before or after it. */
static bool is_issued(const struct history *history, const struct issue *issue)
{
    if (history->basis == BASIS_DELTAS)
        return issue->is_in_delta;
    if (history->basis == BASIS_SPOOL && !history->has_baseline)
        return issue->is_in_spool;
    return !basis_is_one_state(history->basis) &&
           sightings(history, issue).first_s > history->span.first_s;
}

/* An initstate after days without an rpkispool is a fresh start, and none of its manifests count.
 */
static bool is_counted(const struct history *history, const struct issue *issue)
{
    return is_issued(history, issue) && (history->missing_days_s == 0 || issue->is_in_spool);
}

/* Whether others may have come between two manifests, on days without an rpkispool. */
static bool are_days_between(const struct history *history, const struct issue *before,
                             const struct issue *issue)
{
    const struct period between = {MAX_OF(before->time_s, sightings(history, before).last_s),
                                   issue->time_s};
    return history->missing_days_s > 0 && spool_days_missing_s(history->spool_days, between) > 0;
}

/* `before` is NULL for the first manifest that was seen of the CA. */
static bool find_changes(const struct evidence *evidence, const struct history *history,
                         const struct issue *before, const struct issue *issue,
                         struct change_counts *changes, struct error *err)
{
    if (history->basis == BASIS_DELTAS) {
        *changes = issue->changes;
        return true;
    }
    if (history->basis == BASIS_CCRS) {
        changes->others =
            before == NULL || llabs((int64_t)issue->bytes - before->bytes) > SAME_LIST_BYTES;
        return true;
    }
    if (history->basis == BASIS_SPOOL && before == NULL)
        return manifest_list_count_spooled(
            evidence, NULL, issue,
            history->has_baseline ? &changes->roas_added : &changes->roas_replaced, err);
    if (before != NULL && are_days_between(history, before, issue))
        return manifest_list_count_spooled(evidence, before, issue, &changes->roas_replaced, err);
    return manifest_list_diff(&evidence->lists, before, issue, changes, err);
}

/* The time from one reissue to the next; 0 if unknown. Between two states, some may be unseen. */
static int64_t timer_gap_s(const struct history *history, const struct issue *before,
                           const struct issue *issue)
{
    const int64_t gap_s = issue->time_s - before->time_s;
    if (are_days_between(history, before, issue))
        return 0;
    if (history->basis == BASIS_DELTAS || history->basis == BASIS_SPOOL)
        return history->has_baseline || is_issued(history, before) ? gap_s : 0;
    /* A timer that fired twice between the states would leave a shorter gap than this. */
    if (gap_s >= 2 * (sightings(history, issue).first_s - sightings(history, before).last_s))
        return gap_s;
    const uint64_t reissues = issue->number - before->number;
    return reissues > 0 && reissues <= (uint64_t)gap_s / SHORTEST_TIMER_S
               ? gap_s / (int64_t)reissues
               : 0;
}

static void count_changes(struct history *history, struct ca_history *ca,
                          const struct change_counts *changes)
{
    changes_add(&history->changes, changes);
    ca->bursts += changes_roas(changes) > 0;
    ca->burst_roas += changes_roas(changes);
}

static bool add_reissue(const struct evidence *evidence, struct history *history,
                        struct ca_history *ca, const struct issue *issue, struct error *err)
{
    const struct issue *before = ca->latest;
    struct change_counts changes = {0};
    if (!find_changes(evidence, history, before, issue, &changes, err))
        return false;
    count_changes(history, ca, &changes);
    const struct replacement replacement = {issue->time_s, history->cas.count,
                                            changes.roas_replaced};
    if (history->basis == BASIS_DELTAS && replacement.roas > 0)
        ARRAY_PUSH(&history->replacements, replacement);
    history->manifests++;
    ca->reissues++;
    const bool is_idle = changes_roas(&changes) + changes.certificates + changes.others == 0;
    ca->idle_reissues += is_idle;
    if (before == NULL || !is_idle)
        return true;
    const int64_t gap_s = timer_gap_s(history, before, issue);
    struct seconds *gaps =
        is_counted(history, before) ? &history->timer_gaps : &history->first_gaps;
    if (gap_s != 0) {
        ARRAY_PUSH(gaps, gap_s);
        ARRAY_PUSH(&history->timer_times, issue->time_s);
    }
    return true;
}

/* Where to start: a validator may hold, or find late, manifests older than the baseline's. */
static size_t first_to_follow(const struct history *history, const struct issues *issues)
{
    size_t first = 0;
    for (size_t i = 0; history->has_baseline && history->basis != BASIS_DELTAS && i < issues->count;
         i++) {
        if (is_used(history, issues->items[i]) && !is_issued(history, issues->items[i]))
            first = i;
    }
    return first;
}

static bool follow_manifests(const struct evidence *evidence, struct history *history,
                             struct ca_history *ca, struct error *err)
{
    const struct issues *issues = &ca->ca->issues;
    for (size_t i = first_to_follow(history, issues); i < issues->count; i++) {
        const struct issue *issue = issues->items[i];
        if (!is_used(history, issue))
            continue;
        const bool is_new = is_issued(history, issue);
        if (is_counted(history, issue) && !add_reissue(evidence, history, ca, issue, err))
            return false;
        if (ca->latest == NULL && !(is_new && (history->has_baseline || issue->is_first))) {
            history->roas_at_start += issue->roas;
            history->certificates_at_start += issue->certificates;
        }
        ca->latest = issue;
        ca->roas = issue->roas;
    }
    return true;
}

static void note_unseen(struct history *history, const struct issue *issue, int64_t unseen_s)
{
    const double share = (double)unseen_s / history->watched_s;
    history->unseen_roas += share * issue->roas;
    history->unseen_certificates += share * issue->certificates;
}

/* A CA that the first cache lacks though it was certified is not new: it starts as first seen. */
static bool note_arrival(const struct evidence *evidence, struct history *history,
                         const struct seen_ca *ca, struct error *err)
{
    struct issue *first = NULL;
    for (size_t i = 0; i < ca->issues.count; i++) {
        struct issue *issue = ca->issues.items[i];
        if (first == NULL || sightings(history, issue).first_s <= sightings(history, first).first_s)
            first = issue;
    }
    if (history->basis != BASIS_CACHES || first == NULL || !is_used(history, first) ||
        !is_issued(history, first))
        return true;
    bool is_certified = false;
    if (!ca_is_certified(evidence, ca, CACHE_FIRST, &is_certified, err))
        return false;
    if (is_certified) {
        note_unseen(history, first, sightings(history, first).first_s - history->span.first_s);
        first->seen[STATE_CACHE].first_s = history->span.first_s;
    }
    return true;
}

/* A CA that the last cache lacks has withdrawn all that it had, unless it is still certified. */
static bool note_departure(const struct evidence *evidence, struct history *history,
                           struct ca_history *ca, struct error *err)
{
    if (history->basis != BASIS_CACHES)
        return true;
    const int64_t unseen_s = history->span.last_s - sightings(history, ca->latest).last_s;
    if (unseen_s == 0)
        return true;
    bool is_certified = false;
    if (!ca_is_certified(evidence, ca->ca, CACHE_LAST, &is_certified, err))
        return false;
    if (is_certified) {
        note_unseen(history, ca->latest, unseen_s);
        return true;
    }
    struct change_counts changes = {0};
    if (!manifest_list_diff(&evidence->lists, ca->latest, NULL, &changes, err))
        return false;
    count_changes(history, ca, &changes);
    return true;
}

/* What one cache shows of changes is when each ROA that is still there was issued. */
static void count_roas_by_age(struct history *history, struct ca_history *ca)
{
    static const int64_t days[AGE_COUNT] = {30, RATE_DAYS, 365};
    SCOPED_MEMORY struct seconds slots = {0};
    ca->roas = ca->ca->roas.count;
    for (size_t i = 0; i < ca->roas; i++) {
        const int64_t time_s = ca->ca->roas.items[i]->not_before_s;
        for (size_t age = 0; age < AGE_COUNT; age++)
            history->roas_by_age[age] += time_s >= history->span.last_s - days[age] * DAY_S;
        if (time_s >= history->span.first_s)
            ARRAY_PUSH(&slots, time_s / BURST_S);
    }
    seconds_sort(&slots);
    for (size_t i = 0; i < slots.count; i++)
        ca->bursts += i == 0 || slots.items[i] != slots.items[i - 1];
    ca->burst_roas = slots.count;
    history->changes.roas_replaced += slots.count;
}

static void note_latest(struct history *history, const struct issue *latest)
{
    const int64_t life_s = latest->life_s > 0 ? latest->life_s : UNKNOWN_LIFE_S;
    const bool is_current = latest->time_s + life_s > history->span.last_s;
    history->files += latest->files + 1;
    if (latest->life_s != 0)
        ARRAY_PUSH(&history->lives, life_s);
    if (basis_is_one_state(history->basis) && is_current)
        ARRAY_PUSH(&history->timer_times, latest->time_s);
}

bool ca_history_add(const struct evidence *evidence, struct seen_ca *ca, struct history *history,
                    struct error *err)
{
    struct ca_history self = {.ca = ca,
                              .timer_gaps.first = history->timer_gaps.count,
                              .first_gaps.first = history->first_gaps.count};
    ARRAY_SORT(&ca->issues, issues_compare);
    if (!note_arrival(evidence, history, ca, err) ||
        !follow_manifests(evidence, history, &self, err))
        return false;
    self.timer_gaps.end = history->timer_gaps.count;
    self.first_gaps.end = history->first_gaps.count;
    if (self.latest != NULL && !note_departure(evidence, history, &self, err))
        return false;
    if (history->basis == BASIS_ONE_CACHE)
        count_roas_by_age(history, &self);
    if (self.latest != NULL)
        note_latest(history, self.latest);
    if (self.latest != NULL || self.roas > 0)
        ARRAY_PUSH(&history->cas, self);
    return true;
}
