#include "corpus/real/data_time.h"

#include "base/utc.h"

static int compare_latest_first(const void *a, const void *b)
{
    return ORDER_OF(((const struct validity *)b)->from_s, ((const struct validity *)a)->from_s);
}

/* How many of the manifests from `first` on are valid at its start, and have expired at `time_s`.
 */
static size_t count_expiring(const struct validities *manifests, size_t first, int64_t time_s)
{
    size_t count = 0;
    for (size_t i = first; i < manifests->count; i++)
        count += manifests->items[i].until_s > manifests->items[first].from_s &&
                 manifests->items[i].until_s <= time_s;
    return count;
}

int64_t data_time_s(struct validities *manifests, int64_t least_s)
{
    enum { ONE_IN = 20 };
    ARRAY_SORT(manifests, compare_latest_first);
    const struct validity *items = manifests->items;
    const size_t most_outliers = MIN_OF(MAX_OF(manifests->count / ONE_IN, 1), manifests->count - 1);
    size_t outliers = 0;
    for (size_t i = 1; i <= most_outliers && items[i - 1].from_s > least_s; i++) {
        if (items[i - 1].from_s - items[i].from_s > HOUR_S &&
            count_expiring(manifests, i, items[i - 1].from_s) > i)
            outliers = i;
    }
    return MAX_OF(items[outliers].from_s, least_s);
}
