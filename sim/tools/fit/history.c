#include "sim/tools/fit/history.h"

#include "base/utc.h"

static const char *const basis_words[BASIS_COUNT][2] = {
    [BASIS_DELTAS] = {"deltas", "RRDP deltas"},     [BASIS_SPOOL] = {"rpkispool", "an rpkispool"},
    [BASIS_CACHES] = {"caches", "several caches"},  [BASIS_CCRS] = {"ccrs", "several CCRs"},
    [BASIS_ONE_CACHE] = {"one-cache", "one cache"}, [BASIS_ONE_CCR] = {"one-ccr", "one CCR"},
};

const char *basis_name(enum basis basis)
{
    return basis_words[basis][0];
}

const char *basis_phrase(enum basis basis)
{
    return basis_words[basis][1];
}

static void choose_basis(struct history *history)
{
    const struct seen_host *host = history->host;
    const bool has[BASIS_COUNT] = {
        [BASIS_DELTAS] = host->sessions.count > 0,
        [BASIS_SPOOL] = host->is_in_spool,
        [BASIS_CACHES] = period_length_s(host->seen[STATE_CACHE]) > 0,
        [BASIS_CCRS] = period_length_s(host->seen[STATE_CCR]) > 0,
        [BASIS_ONE_CACHE] = !period_is_empty(host->seen[STATE_CACHE]),
        [BASIS_ONE_CCR] = !period_is_empty(host->seen[STATE_CCR]),
    };
    enum basis basis = 0;
    while (basis < BASIS_COUNT && !has[basis])
        basis++;
    history->basis = basis;
    /* An rpkispool has CCRs of its own, which tell nothing that its manifests do not. */
    history->has_unused_evidence =
        (basis == BASIS_DELTAS && has[BASIS_SPOOL]) ||
        (basis != BASIS_SPOOL && has[basis_shows_roas(basis) ? BASIS_ONE_CCR : BASIS_ONE_CACHE]);
}

/* A delta comes before the snapshot that it leads to. */
static int compare_serials(const void *left, const void *right)
{
    const struct rrdp_serial *a = left;
    const struct rrdp_serial *b = right;
    return a->number != b->number ? ORDER_OF(a->number, b->number) : ORDER_OF(b->kind, a->kind);
}

/*
 * Whether a delta's time is far out of line with those of its neighbours, as one manifest from a
 * wrong clock makes it. The last is so if it comes later than all before it took, and by over a
 * day.
 */
static bool is_misdated(const struct seen_session *session, size_t at)
{
    enum { ENOUGH_BEFORE = 10 };
    const struct rrdp_serial *serials = session->serials.items;
    const int64_t before_s = at > 0 ? serials[at - 1].time_s : INT64_MIN;
    const int64_t time_s = serials[at].time_s;
    if (serials[at].kind != RRDP_DELTA || time_s == INT64_MIN)
        return false;
    if (at + 1 == session->serials.count)
        return at >= ENOUGH_BEFORE && before_s != INT64_MIN && serials[0].time_s != INT64_MIN &&
               serials[at].number == serials[at - 1].number + 1 &&
               time_s - before_s > MAX_OF(before_s - serials[0].time_s, DAY_S);
    const int64_t after_s = serials[at + 1].time_s;
    return after_s != INT64_MIN && before_s <= after_s &&
           (time_s - HOUR_S > after_s || time_s + HOUR_S < before_s);
}

/* Adds to `steps` the deltas whose time `watched_s` has taken in, and gives the session's span. */
static struct period follow_session(struct history *history, struct seen_session *session,
                                    uint64_t *steps)
{
    struct period span = NO_PERIOD;
    /* The last with a time, since any serial went missing. */
    const struct rrdp_serial *dated = NULL;
    const struct rrdp_serial *last_delta = NULL;
    ARRAY_SORT(&session->serials, compare_serials);
    for (size_t i = 0; i < session->serials.count; i++) {
        const struct rrdp_serial *serial = &session->serials.items[i];
        const bool is_delta = serial->kind == RRDP_DELTA;
        if (i > 0 && serial->number - serial[-1].number > is_delta)
            dated = NULL;
        if (is_delta) {
            history->has_baseline |= history->deltas++ == 0 && dated != NULL;
            history->missing_deltas += last_delta ? serial->number - last_delta->number - 1 : 0;
            last_delta = serial;
        }
        const bool is_odd = is_misdated(session, i);
        if (is_odd && history->misdated_deltas++ == 0)
            history->first_misdated_serial = serial->number;
        if (is_odd || serial->time_s == INT64_MIN)
            continue;
        if (is_delta)
            period_include(&span, serial->time_s);
        if (is_delta && dated != NULL) {
            const int64_t gap_s = serial->time_s - dated->time_s;
            period_include(&span, dated->time_s);
            history->watched_s += (double)gap_s;
            *steps += serial->number - dated->number;
            ARRAY_PUSH(&history->delta_gaps, gap_s);
        }
        dated = serial;
    }
    return span;
}

static int compare_starts(const void *left, const void *right)
{
    return ORDER_OF(((const struct period *)left)->first_s,
                    ((const struct period *)right)->first_s);
}

static void span_deltas(struct history *history)
{
    uint64_t steps = 0;
    SCOPED_MEMORY ARRAY(struct period) spans = {0};
    for (size_t i = 0; i < history->host->sessions.count; i++)
        ARRAY_PUSH(&spans, follow_session(history, history->host->sessions.items[i], &steps));
    ARRAY_SORT(&spans, compare_starts);
    int64_t summed_s = 0;
    int64_t covered_s = 0;
    for (size_t i = 0; i < spans.count && !period_is_empty(spans.items[i]); i++) {
        const struct period span = spans.items[i];
        summed_s += period_length_s(span);
        covered_s += period_length_s(
            (struct period){MAX_OF(span.first_s, history->span.last_s), span.last_s});
        period_include(&history->span, span.first_s);
        period_include(&history->span, span.last_s);
    }
    /* Repositories that share a host are concurrent, so time in which they overlap counts once. */
    if (summed_s > 0)
        history->watched_s *= (double)covered_s / (double)summed_s;
    /* A delta with nothing before it is taken to cover as long as the others do. */
    history->watched_s *= steps > 0 ? (double)history->deltas / (double)steps : 0;
}

/* An rpkispool holds no deltas, but a publisher that signs in batches leaves their times. */
static void gather_batch_gaps(struct history *history)
{
    struct seconds *times = &history->delta_gaps;
    for (size_t i = 0; i < history->host->cas.count; i++) {
        const struct issues *issues = &history->host->cas.items[i]->issues;
        for (size_t j = 0; j < issues->count; j++) {
            if (issues->items[j]->is_in_spool)
                ARRAY_PUSH(times, issues->items[j]->time_s);
        }
    }
    seconds_sort(times);
    size_t gaps = 0;
    for (size_t i = 1; i < times->count; i++) {
        if (times->items[i] > times->items[i - 1])
            times->items[gaps++] = times->items[i] - times->items[i - 1];
    }
    times->count = gaps;
}

static void set_span(struct history *history)
{
    const struct period spool_span = history->spool_days->span;
    const struct period states =
        history->host->seen[basis_shows_roas(history->basis) ? STATE_CACHE : STATE_CCR];
    /* The next day's initstate is no baseline for this day's objects. */
    history->has_baseline = history->basis != BASIS_SPOOL ||
                            states.first_s <= spool_span.first_s + period_length_s(spool_span) / 2;
    history->span = history->has_baseline ? states : spool_span;
    if (history->basis == BASIS_SPOOL)
        period_include(&history->span, spool_span.last_s);
    if (history->basis == BASIS_ONE_CACHE)
        history->span.first_s -= RATE_DAYS * DAY_S;
    if (history->basis == BASIS_SPOOL) {
        history->missing_days_s = spool_days_missing_s(history->spool_days, history->span);
        gather_batch_gaps(history);
    }
    history->watched_s = (double)(period_length_s(history->span) - history->missing_days_s);
}

/* The key settles a tie, so that the order of the input does not. */
static bool is_larger(const struct ca_history *a, const struct ca_history *b)
{
    if (b == NULL || a->roas != b->roas)
        return a->roas > (b != NULL ? b->roas : 0);
    if (a->reissues != b->reissues)
        return a->reissues > b->reissues;
    return memcmp(a->ca->key.bytes, b->ca->key.bytes, KEY_ID_BYTES) < 0;
}

bool history_build(const struct evidence *evidence, struct seen_host *host,
                   const struct spool_days *spool_days, struct history *history, struct error *err)
{
    *history = (struct history){.host = host, .span = NO_PERIOD, .spool_days = spool_days};
    choose_basis(history);
    if (history->basis == BASIS_COUNT)
        return true;
    if (history->basis == BASIS_DELTAS)
        span_deltas(history);
    else
        set_span(history);
    for (size_t i = 0; i < host->cas.count; i++) {
        if (!ca_history_add(evidence, host->cas.items[i], history, err))
            return false;
    }
    /* These take in the changes that came without a manifest, or with one that does not parse. */
    if (history->basis == BASIS_DELTAS) {
        history->changes = host->delta_changes;
        history->manifests = host->delta_manifests;
    }
    /* A cache may lack files that its manifests list. */
    if (history->basis == BASIS_ONE_CACHE) {
        history->roas_at_start = 0;
        for (size_t i = 0; i < history->cas.count; i++)
            history->roas_at_start += history->cas.items[i].roas;
    }
    for (size_t i = 0; i < history->cas.count; i++) {
        if (is_larger(&history->cas.items[i], history->largest))
            history->largest = &history->cas.items[i];
    }
    history_find_renewals(history);
    history_group_timers(history);
    struct seconds *const samples[] = {&history->timer_gaps, &history->first_gaps,
                                       &history->timer_times, &history->lives,
                                       &history->delta_gaps};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        seconds_sort(samples[i]);
    return true;
}

void history_free(struct history *history)
{
    ARRAY_FREE(&history->cas);
    ARRAY_FREE(&history->replacements);
    ARRAY_FREE(&history->timer_gaps);
    ARRAY_FREE(&history->first_gaps);
    ARRAY_FREE(&history->timer_times);
    ARRAY_FREE(&history->lives);
    ARRAY_FREE(&history->delta_gaps);
}
