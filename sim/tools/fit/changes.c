/* What a host changes: how many ROAs and certificates, in what bursts, and in which CAs. */
#include "sim/tools/fit/figure.h"

#include <inttypes.h>
#include <math.h>

#include "base/utc.h"

/* Ten events that come by chance give their rate to within about a third. */
enum { LEAST_EVENTS = 10 };

/* TWNIC's, over the 90 days to March 2026. The whole RPKI's payloads change about as fast. */
static const double usual_roa_rate = 0.00128;

/* Without a whole state, a CA shows only when it reissues: by its timer, or at least in time. */
static bool has_seen_every_ca(const struct host_fit *fit)
{
    const struct history *history = &fit->history;
    return !period_is_empty(history->host->seen[STATE_CACHE]) ||
           fit->of[FIGURE_TIMER].is_measured ||
           history->watched_s >= fit->of[FIGURE_MANIFEST_LIFE].value;
}

/* Why the history gives no rate at all; NULL if it does. */
static const char *lack_of_rates(const struct host_fit *fit)
{
    const struct history *history = &fit->history;
    if (!basis_shows_roas(history->basis))
        return "a CCR lists no ROAs or certificates";
    if (history->watched_s < LEAST_SPAN_H * HOUR_S)
        return "the history is shorter than 6 hours";
    return NULL;
}

static double per_day(const struct history *history, uint64_t count)
{
    return (double)count * DAY_S / history->watched_s;
}

/* Objects count only for the time that they could be seen to change. */
static uint64_t watched(uint64_t at_start, double unseen)
{
    return (uint64_t)llround(fmax((double)at_start - unseen, 0));
}

/* A share of `total` a day, from `count` changes that came in so many events. */
static struct figure rate_of(const struct host_fit *fit, uint64_t count, uint64_t events,
                             uint64_t total, const char *nouns)
{
    if (total == 0)
        return figure_assumed(0, "the repository had no %s", nouns);
    const double rate = per_day(&fit->history, count) / (double)total;
    if (!has_seen_every_ca(fit))
        return figure_assumed(rate, "some CAs may not have published yet, so the repository's size "
                                    "is unknown; add a snapshot or initstate");
    if (events < LEAST_EVENTS)
        return figure_assumed(
            rate, "bursts of %s are too few for a rate: %" PRIu64 " of the %d that it takes", nouns,
            events, LEAST_EVENTS);
    return figure_measured(rate, "%" PRIu64 " changes to %" PRIu64 " %s", count, total, nouns);
}

static void fit_roa_rates(struct host_fit *fit)
{
    const struct history *history = &fit->history;
    const struct change_counts *changes = &history->changes;
    const uint64_t roas = watched(history->roas_at_start, history->unseen_roas);
    const char *lack = lack_of_rates(fit);
    const struct {
        enum figure_id id;
        uint64_t count;
    } rates[] = {{FIGURE_ROAS_ADDED, changes->roas_added},
                 {FIGURE_ROAS_REPLACED, changes->roas_replaced - history->renewed_roas},
                 {FIGURE_RENEWAL_RATE, history->renewed_roas},
                 {FIGURE_ROAS_WITHDRAWN, changes->roas_withdrawn},
                 {FIGURE_ROA_RATE, changes_roas(changes)}};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        const enum figure_id id = rates[i].id;
        struct figure *rate = &fit->of[id];
        *rate = lack != NULL
                    ? figure_assumed(id == FIGURE_ROAS_REPLACED ? usual_roa_rate : 0, "%s", lack)
                    : rate_of(fit, rates[i].count, fit->bursts, roas, "ROAs");
        if (!rate->is_measured || id == FIGURE_ROA_RATE)
            continue;
        if (history->basis == BASIS_ONE_CACHE && id != FIGURE_ROAS_REPLACED)
            *rate = figure_assumed(0, "one cache shows only when ROAs were issued, which all count "
                                      "as replaced");
        else if (history->basis == BASIS_SPOOL && !history->has_baseline)
            *rate = figure_assumed(rate->value, "without an initstate, the new ROAs of each CA's "
                                                "first manifest all count as replaced");
        else if (rate->value > 1)
            *rate = figure_assumed(1, "more changed than a workload allows");
    }
}

static struct figure renewal_interval_of(const struct history *history)
{
    const uint64_t batches = history->renewal_batches;
    if (history->basis != BASIS_DELTAS || history->watched_s < LEAST_SPAN_H * HOUR_S)
        return figure_assumed(0, "it takes 6 hours of deltas to show batches of renewals");
    if (batches == 0)
        return figure_measured(0, "no batch of renewals");
    const double hours = fmax(round(history->watched_s / (double)batches / HOUR_S), 1);
    return figure_of(hours * HOUR_S, batches > 1, "batches of renewals: %" PRIu64, batches);
}

static struct figure certificate_rate_of(const struct host_fit *fit)
{
    const struct history *history = &fit->history;
    const char *lack = history->basis == BASIS_ONE_CACHE
                           ? "one cache does not show how often certificates change"
                           : lack_of_rates(fit);
    const uint64_t count = history->changes.certificates;
    return lack != NULL
               ? figure_assumed(0, "%s", lack)
               : rate_of(fit, count, count,
                         watched(history->certificates_at_start, history->unseen_certificates),
                         "certificates");
}

static struct figure burst_size_of(const struct host_fit *fit)
{
    uint64_t bursts = 0;
    uint64_t roas = 0;
    for (size_t i = 0; i < fit->history.cas.count; i++) {
        const struct ca_history *ca = &fit->history.cas.items[i];
        bursts += ca != fit->history.largest ? ca->bursts - ca->renewal_bursts : 0;
        roas += ca != fit->history.largest ? ca->burst_roas - ca->renewed_roas : 0;
    }
    if (bursts < LEAST_EVENTS)
        return figure_assumed(1, "bursts outside the largest CA are too few: %" PRIu64, bursts);
    const double mean = (double)roas / (double)bursts;
    return fit->history.basis == BASIS_CACHES
               ? figure_assumed(mean, "all that a CA changed between two caches counts as a burst")
               : figure_measured(mean, "mean of %" PRIu64 " bursts", bursts);
}

/* Where the mean size of the bursts' CAs lies between the plain mean and the weighted one. */
static struct figure size_bias_of(const struct host_fit *fit)
{
    double cas = 0;
    double roas = 0;
    double squares = 0;
    double roas_at_bursts = 0;
    uint64_t bursts = 0;
    for (size_t i = 0; i < fit->history.cas.count; i++) {
        const struct ca_history *ca = &fit->history.cas.items[i];
        cas += ca->roas > 0;
        roas += (double)ca->roas;
        squares += (double)ca->roas * (double)ca->roas;
        roas_at_bursts += (double)ca->roas * (double)(ca->bursts - ca->renewal_bursts);
        bursts += ca->bursts - ca->renewal_bursts;
    }
    if (bursts < LEAST_EVENTS || roas == 0)
        return figure_assumed(1, "bursts are too few to show which CAs change: %" PRIu64, bursts);
    const double plain = roas / cas;
    const double weighted = squares / roas;
    if (weighted < 1.1 * plain)
        return figure_assumed(1, "the CAs are all about one size");
    const double bias = (roas_at_bursts / (double)bursts - plain) / (weighted - plain);
    return figure_measured(fmin(fmax(bias, 0), 1), "sizes of the CAs of %" PRIu64 " bursts",
                           bursts);
}

static struct figure largest_ca_reissues_of(const struct host_fit *fit)
{
    const struct history *history = &fit->history;
    const uint64_t bursts = fit->history.largest != NULL ? fit->history.largest->bursts : 0;
    if (!basis_shows_roas(history->basis) || history->watched_s < LEAST_SPAN_H * HOUR_S)
        return figure_assumed(0, "%s", lack_of_rates(fit));
    if (history->is_largest_busy)
        return figure_of(per_day(history, history->largest->reissues),
                         history->largest->reissues >= LEAST_EVENTS,
                         "%" PRIu64 " reissues of a CA with %" PRIu64 " ROAs",
                         history->largest->reissues, history->largest->roas);
    if (bursts < LEAST_EVENTS)
        return figure_assumed(0,
                              "the largest CA's bursts are too few for a rate: %" PRIu64
                              " of the %d that it takes",
                              bursts, LEAST_EVENTS);
    if (history->basis == BASIS_CACHES)
        return figure_assumed(per_day(history, bursts),
                              "it may have reissued more often between the caches");
    return figure_measured(per_day(history, bursts),
                           "%" PRIu64 " bursts of a CA with %" PRIu64 " ROAs", bursts,
                           fit->history.largest->roas);
}

void fit_changes(struct host_fit *fit)
{
    for (size_t i = 0; i < fit->history.cas.count; i++)
        fit->bursts += fit->history.cas.items[i].bursts;
    fit_roa_rates(fit);
    fit->of[FIGURE_RENEWAL_INTERVAL] = renewal_interval_of(&fit->history);
    fit->of[FIGURE_BURST_SIZE] = burst_size_of(fit);
    fit->of[FIGURE_SIZE_BIAS] = size_bias_of(fit);
    fit->of[FIGURE_CERTIFICATE_CHANGES] = certificate_rate_of(fit);
    fit->of[FIGURE_LARGEST_CA_REISSUES] = largest_ca_reissues_of(fit);
}
