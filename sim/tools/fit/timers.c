/* When a host publishes: its manifests' timer and life, and how often it makes a delta. */
#include "sim/tools/fit/figure.h"

#include <math.h>

#include "base/utc.h"

enum {
    LEAST_GAPS = 5,
    LEAST_AGES = 30,
    LEAST_BURST_TIMES = 20,
    LEAST_DELTA_GAPS = 40,
    /* Krill's, which the BCP publisher has too. */
    USUAL_TIMER_S = 18 * HOUR_S,
    USUAL_SPREAD_S = 2 * HOUR_S,
    USUAL_LIFE_S = 24 * HOUR_S,
};

/* A timer that nothing shows must still fire before its manifest expires. */
static double usual_timer_s(const struct history *history)
{
    const double life_s = history->lives.count > 0 ? seconds_median(&history->lives) : 0;
    return life_s > 0 && life_s < USUAL_LIFE_S ? life_s * USUAL_TIMER_S / USUAL_LIFE_S
                                               : USUAL_TIMER_S;
}

/* If CAs reissue independently, their manifests' ages lie evenly between zero and the timer. */
static struct figure timer_from_ages(const struct history *history)
{
    const struct seconds *times = &history->timer_times;
    if (times->count < LEAST_AGES)
        return figure_assumed(usual_timer_s(history),
                              "current manifests are too few to show a timer by their ages: "
                              "%zu of the %d that it takes",
                              times->count, LEAST_AGES);
    const double median_s = (double)history->span.last_s - seconds_median(times);
    const double young_s = (double)(history->span.last_s - seconds_quantile(times, 0.75));
    const double old_s = (double)(history->span.last_s - seconds_quantile(times, 0.25));
    if (young_s <= 0.25 * median_s || young_s >= 0.75 * median_s || old_s <= 1.25 * median_s ||
        old_s >= 1.75 * median_s)
        return figure_assumed(usual_timer_s(history),
                              "the manifests' ages are not evenly spread, so they show no timer");
    return figure_measured(2 * median_s, "twice the median age of %zu manifests", times->count);
}

static size_t least_gaps(const struct history *history)
{
    return MAX_OF((size_t)LEAST_GAPS, history->cas.count / 10);
}

/*
 * A gap that starts before the history may span a restart or an outage that nothing shows. The
 * others serve once the history is a quarter longer than the timer; before, they are the short
 * ones.
 */
static const struct seconds *choose_gaps(const struct history *history)
{
    const size_t least = MAX_OF(history->first_gaps.count / 4,
                                MIN_OF(history->first_gaps.count, least_gaps(history)));
    return history->timer_gaps.count >= least ? &history->timer_gaps : &history->first_gaps;
}

/* Where gaps show no timer, the count of reissues may. It must fire before a manifest expires. */
static double likely_timer_s(const struct history *history)
{
    if (history->counted_timer_s == 0 || history->manifests < LEAST_GAPS ||
        history->lives.count == 0)
        return usual_timer_s(history);
    /* A count is no more exact than this, and a daily timer is ARIN's, AFRINIC's and Amazon's. */
    const bool is_daily = fabs(history->counted_timer_s / DAY_S - 1) < 0.1;
    return fmin(is_daily ? DAY_S : history->counted_timer_s, seconds_median(&history->lives));
}

static struct figure timer_from_gaps(const struct history *history)
{
    const struct seconds *gaps = choose_gaps(history);
    const double span_s = (double)(period_length_s(history->span) - history->missing_days_s);
    const size_t least = least_gaps(history);
    if (span_s < LEAST_SPAN_H * HOUR_S)
        return figure_assumed(usual_timer_s(history), "the history is shorter than %d hours",
                              LEAST_SPAN_H);
    if (gaps->count < least)
        return figure_assumed(likely_timer_s(history),
                              "gaps between reissues are too few for a timer: "
                              "%zu of the %zu that it takes",
                              gaps->count, least);
    const double timer_s = seconds_middle_mean(gaps);
    if (history->has_only_short_gaps || (!history->has_baseline && span_s < 1.25 * timer_s))
        return figure_assumed(likely_timer_s(history),
                              "the history is too short to show the longer gaps between reissues");
    return figure_measured(timer_s, "mean of the middle half of %zu gaps", gaps->count);
}

/* Of an even spread, the middle half is as wide as the whole reaches to either side. */
static struct figure spread_of(const struct host_fit *fit)
{
    const struct figure *timer = &fit->of[FIGURE_TIMER];
    const struct seconds *gaps = choose_gaps(&fit->history);
    const double timer_s = fmin(timer->value, LONGEST_TIMER_S);
    if (!timer->is_measured || gaps->count == 0)
        return figure_assumed(timer_s * USUAL_SPREAD_S / USUAL_TIMER_S,
                              "too few gaps between reissues were seen; Krill's is a ninth");
    const int64_t range_s = seconds_quantile(gaps, 0.75) - seconds_quantile(gaps, 0.25);
    return figure_measured(fmin((double)range_s, timer_s / 2), "interquartile range of %zu gaps",
                           gaps->count);
}

/* How much of each period the times take up, going by the nine tenths that lie closest. */
static double width_in_period_s(const struct seconds *times, int64_t period_s,
                                struct seconds *offsets)
{
    const size_t count = offsets->count = times->count;
    for (size_t i = 0; i < count; i++)
        offsets->items[i] = (times->items[i] % period_s + period_s) % period_s;
    seconds_sort(offsets);
    int64_t narrowest_s = period_s;
    for (size_t first = 0; first < count; first++) {
        const size_t last = first + count * 9 / 10;
        const int64_t last_s = offsets->items[last % count] + (last >= count ? period_s : 0);
        narrowest_s = MIN_OF(narrowest_s, last_s - offsets->items[first]);
    }
    return (double)narrowest_s / 0.9;
}

static void fit_burst(struct host_fit *fit)
{
    static const int64_t periods_s[] = {DAY_S, 6 * HOUR_S, HOUR_S, 30 * MINUTE_S};
    const struct seconds *times = &fit->history.timer_times;
    struct figure *burst = &fit->of[FIGURE_REISSUE_BURST];
    struct figure *width = &fit->of[FIGURE_REISSUE_BURST_WIDTH];
    const int64_t reach_s = times->count >= LEAST_BURST_TIMES
                                ? seconds_quantile(times, 0.9) - seconds_quantile(times, 0.1)
                                : 0;
    *burst = *width =
        reach_s < 2 * HOUR_S
            ? figure_assumed(0, "too few reissues, or hours, were seen to show bursts")
            : figure_measured(0, "times of %zu reissues", times->count);
    SCOPED_MEMORY struct seconds offsets = {0};
    ARRAY_RESERVE(&offsets, times->count);
    for (size_t i = 0; burst->is_measured && burst->value == 0 && i < COUNT_OF(periods_s); i++) {
        const double period_s = (double)periods_s[i];
        const double width_s = width_in_period_s(times, periods_s[i], &offsets);
        if (reach_s >= 2 * periods_s[i] && period_s <= fit->of[FIGURE_TIMER].value &&
            width_s <= period_s / 3) {
            burst->value = period_s;
            width->value = width_s;
        }
    }
}

static struct figure life_of(const struct host_fit *fit)
{
    const struct seconds *lives = &fit->history.lives;
    if (lives->count == 0)
        return figure_assumed(fmax(fit->of[FIGURE_TIMER].value, USUAL_TIMER_S) * USUAL_LIFE_S /
                                  USUAL_TIMER_S,
                              "no manifest's nextUpdate was seen; Krill's is 33%% past its timer");
    return figure_measured(seconds_median(lives), "median of %zu manifests", lives->count);
}

static double whole_minutes_s(double time_s)
{
    return fmax(round(time_s / MINUTE_S), 1) * MINUTE_S;
}

/*
 * A publisher that always has changes waiting makes its deltas at an even pace. A quieter one hides
 * its interval, since a delta is dated by its newest manifest, which may have waited for any part
 * of that.
 */
static struct figure delta_interval_of(const struct host_fit *fit)
{
    const struct seconds *gaps = &fit->history.delta_gaps;
    if (gaps->count < LEAST_DELTA_GAPS)
        return figure_assumed(MINUTE_S,
                              "too few deltas were seen; the BCP draft allows one a minute");
    const double median_s = seconds_median(gaps);
    const double shortest_s = whole_minutes_s((double)seconds_quantile(gaps, 0.05));
    const double burst_s = fit->of[FIGURE_REISSUE_BURST].value;
    if (burst_s > 0 && median_s > burst_s / 2)
        return figure_assumed(MINUTE_S, "most changes come in bursts of reissues, which hide it");
    if (fit->history.basis != BASIS_DELTAS)
        return figure_assumed(
            shortest_s,
            "an rpkispool holds no deltas, so this follows the shortest gaps between manifests");
    if (2 * median_s < MINUTE_S || 4 * (double)seconds_quantile(gaps, 0.25) < 3 * median_s)
        return figure_assumed(
            shortest_s,
            "deltas come at no even pace of a minute or more, so this follows their shortest gaps");
    return figure_measured(whole_minutes_s(median_s), "median of %zu gaps between deltas",
                           gaps->count);
}

void fit_timers(struct host_fit *fit)
{
    const struct history *history = &fit->history;
    fit->of[FIGURE_TIMER] =
        basis_is_one_state(history->basis) ? timer_from_ages(history) : timer_from_gaps(history);
    fit_burst(fit);
    fit->of[FIGURE_REISSUE_SPREAD] = spread_of(fit);
    fit->of[FIGURE_MANIFEST_LIFE] = life_of(fit);
    fit->of[FIGURE_DELTA_INTERVAL] = delta_interval_of(fit);
}
