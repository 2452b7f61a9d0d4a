/* Sets apart the ROAs that a host renews in batches, which reissue many manifests at once. */
#include "sim/tools/fit/history.h"

#include "base/utc.h"

/* A batch has so many CAs in ten minutes, and so many times as many as is usual. */
enum { SLOT_S = 10 * MINUTE_S, LEAST_CAS = 10, LEAST_FACTOR = 10 };

static int compare_times(const void *left, const void *right)
{
    const struct replacement *a = left;
    const struct replacement *b = right;
    return ORDER_OF(a->time_s, b->time_s);
}

void history_find_renewals(struct history *history)
{
    const size_t count = history->replacements.count;
    if (history->watched_s < LEAST_SPAN_H * HOUR_S)
        return;
    ARRAY_SORT(&history->replacements, compare_times);
    const struct replacement *all = history->replacements.items;
    const double usual = (double)count * SLOT_S / history->watched_s;
    int64_t last_batch_s = INT64_MIN;
    for (size_t first = 0, end = 0; first < count; first++) {
        while (end < count && all[end].time_s < all[first].time_s + SLOT_S)
            end++;
        if (end - first < LEAST_CAS || (double)(end - first) < LEAST_FACTOR * usual)
            continue;
        history->renewal_batches += all[first].time_s - SLOT_S > last_batch_s;
        last_batch_s = all[end - 1].time_s;
        for (size_t i = first; i < end; i++) {
            struct ca_history *ca = &history->cas.items[all[i].ca];
            ca->renewal_bursts++;
            ca->renewed_roas += all[i].roas;
            history->renewed_roas += all[i].roas;
        }
        first = end - 1;
    }
}
