#include "sim/tools/fit/spool_days.h"

#include "base/utc.h"

/* A day that has under a tenth of the fullest day's manifests has only its neighbours' strays. */
enum { STRAY_FACTOR = 10 };

static struct period trimmed_span(const struct seconds *times)
{
    struct period span = NO_PERIOD;
    const int64_t early_s = seconds_quantile(times, 0.02);
    const int64_t late_s = seconds_quantile(times, 0.98);
    const int64_t margin_s = (late_s - early_s) / 20;
    for (size_t i = 0; i < times->count; i++) {
        if (times->items[i] >= early_s - margin_s && times->items[i] <= late_s + margin_s)
            period_include(&span, times->items[i]);
    }
    return span;
}

/* How many of the sorted times, from `first` on, are of its day. */
static size_t count_of_day(const struct seconds *times, size_t first)
{
    size_t end = first;
    while (end < times->count && times->items[end] / DAY_S == times->items[first] / DAY_S)
        end++;
    return end - first;
}

struct spool_days spool_days_find(const struct evidence *evidence)
{
    struct spool_days days = {.span = NO_PERIOD};
    if (evidence->spooled.count == 0)
        return days;
    SCOPED_MEMORY struct seconds times = {0};
    for (size_t i = 0; i < evidence->spooled.count; i++)
        ARRAY_PUSH(&times, evidence->spooled.items[i]->time_s);
    seconds_sort(&times);
    days.span = trimmed_span(&times);
    size_t fullest = 0;
    for (size_t i = 0; i < times.count; i += count_of_day(&times, i))
        fullest = MAX_OF(fullest, count_of_day(&times, i));
    days.shows_gaps = fullest >= STRAY_FACTOR;
    for (size_t i = 0; i < times.count; i += count_of_day(&times, i)) {
        if (count_of_day(&times, i) * STRAY_FACTOR >= fullest)
            ARRAY_PUSH(&days.covered, times.items[i] / DAY_S * DAY_S);
    }
    return days;
}

void spool_days_free(struct spool_days *days)
{
    ARRAY_FREE(&days->covered);
}

int64_t spool_days_missing_s(const struct spool_days *days, struct period period)
{
    int64_t missing_s = period_length_s(period);
    if (!days->shows_gaps || missing_s == 0)
        return 0;
    for (size_t i = 0; i < days->covered.count; i++) {
        const int64_t start_s = days->covered.items[i];
        missing_s -= period_length_s((struct period){MAX_OF(period.first_s, start_s),
                                                     MIN_OF(period.last_s, start_s + DAY_S)});
    }
    /* Less is only the edge of a day: a state dates from its last manifest, before midnight. */
    return missing_s > DAY_S / 2 ? missing_s : 0;
}
