#include "sim/tools/fit/cadence.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "base/utc.h"

static size_t place_of_hour(const struct logged_time *covered, int64_t hour)
{
    size_t low = 0;
    for (size_t high = covered->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (covered->items[middle].first_s / HOUR_S < hour)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_hour_at(const struct logged_time *covered, size_t place, int64_t hour)
{
    return place < covered->count && covered->items[place].first_s / HOUR_S == hour;
}

void logged_time_add(struct logged_time *covered, int64_t time_s)
{
    const int64_t hour = time_s / HOUR_S;
    if (!is_hour_at(covered, covered->latest, hour))
        covered->latest = place_of_hour(covered, hour);
    const size_t place = covered->latest;
    if (!is_hour_at(covered, place, hour)) {
        ARRAY_RESERVE(covered, covered->count + 1);
        memmove(covered->items + place + 1, covered->items + place,
                (covered->count++ - place) * sizeof *covered->items);
        covered->items[place] = (struct busy_stretch){time_s, time_s};
    }
    struct busy_stretch *stretch = &covered->items[place];
    stretch->first_s = MIN_OF(stretch->first_s, time_s);
    stretch->last_s = MAX_OF(stretch->last_s, time_s);
    covered->polls++;
}

void logged_time_finish(struct logged_time *covered)
{
    /* Clients that cron starts may all be silent for most of an hour. */
    enum { SHORTEST_HOLE_S = 2 * HOUR_S, MEAN_GAPS_IN_HOLE = 50 };
    if (covered->count == 0)
        return;
    struct busy_stretch *stretches = covered->items;
    const double whole_s = (double)(stretches[covered->count - 1].last_s - stretches->first_s);
    const double polls = (double)covered->polls;
    const double hole_s = fmax(SHORTEST_HOLE_S, MEAN_GAPS_IN_HOLE * whole_s / polls);
    size_t last = 0;
    for (size_t i = 1; i < covered->count; i++) {
        const double silence_s = (double)(stretches[i].first_s - stretches[last].last_s);
        if (silence_s > hole_s) {
            covered->holes_s += silence_s;
            stretches[++last] = stretches[i];
        }
        stretches[last].last_s = stretches[i].last_s;
    }
    covered->count = last + 1;
    /* The last poll stands for a gap too, which is at least the second that its stamp names. */
    const double busy_s = whole_s - covered->holes_s;
    covered->span_s = busy_s + fmax(1, round(busy_s / fmax(polls - 1, 1)));
}

static double covered_s(const struct logged_time *covered, int64_t from_s, int64_t to_s)
{
    int64_t sum_s = 0;
    for (size_t i = 0; i < covered->count; i++) {
        const struct busy_stretch *stretch = &covered->items[i];
        sum_s += MAX_OF(MIN_OF(to_s, stretch->last_s) - MAX_OF(from_s, stretch->first_s), 0);
    }
    return (double)sum_s;
}

void cadence_add(struct cadence *cadence, int64_t time_s)
{
    size_t place = MIN_OF(cadence->polls, CADENCE_SAMPLE);
    cadence->last_s = cadence->polls++ > 0 ? MAX_OF(cadence->last_s, time_s) : time_s;
    for (; place > 0 && cadence->earliest_s[place - 1] > time_s; place--) {
        if (place < CADENCE_SAMPLE)
            cadence->earliest_s[place] = cadence->earliest_s[place - 1];
    }
    if (place < CADENCE_SAMPLE)
        cadence->earliest_s[place] = time_s;
}

/*
 * If so many clients take turns, the time from each poll to the one so many later is steady. This
 * gives that time, or 0 if under three quarters of them agree on it.
 */
static double steady_period_s(const int64_t *times_s, size_t count, size_t clients)
{
    double periods_s[CADENCE_SAMPLE];
    const size_t periods = count - clients;
    for (size_t i = 0; i < periods; i++)
        periods_s[i] = (double)(times_s[i + clients] - times_s[i]);
    const double usual_s = median(periods_s, periods);
    /* A stamp is out by up to a second. */
    const double tolerance_s = 1 + 0.1 * usual_s / (double)clients;
    struct moments steady = {0};
    for (size_t i = 0; i < periods; i++) {
        if (fabs(periods_s[i] - usual_s) <= tolerance_s)
            moments_add(&steady, periods_s[i]);
    }
    /* Clients that poll together leave short gaps that agree too, but fill little of the time. */
    const double filled_s = steady.mean * (double)periods / (double)clients;
    if (4 * filled_s < (double)(times_s[count - 1] - times_s[0]))
        return 0;
    return 4 * steady.count >= 3 * periods ? steady.mean : 0;
}

struct rhythm cadence_rhythm(const struct cadence *cadence, const struct logged_time *covered,
                             bool has_fixed_interval)
{
    if (cadence->polls < 2)
        return (struct rhythm){.instances = 1};
    const double mean_s =
        covered_s(covered, cadence->earliest_s[0], cadence->last_s) / (double)(cadence->polls - 1);
    const size_t count = MIN_OF(cadence->polls, CADENCE_SAMPLE);
    for (size_t clients = 1; has_fixed_interval && 3 * clients < count; clients++) {
        const double period_s = steady_period_s(cadence->earliest_s, count, clients);
        if (period_s == 0)
            continue;
        /* The mean is of all polls, and so the more exact, unless the client was away for a while.
         */
        if (clients == 1 && fabs(mean_s - period_s) < 0.1 * period_s)
            break;
        return (struct rhythm){(double)clients, period_s};
    }
    return (struct rhythm){1, mean_s};
}

double rhythm_clients(struct rhythm rhythm, uint64_t polls, double span_s)
{
    /* A client that is there throughout makes up to one poll more or less, by its phase. */
    const double intervals = span_s / rhythm.interval_s;
    if (intervals > 1 && fabs((double)polls / rhythm.instances - intervals) <= 1.25)
        return rhythm.instances;
    return (double)polls / intervals;
}
