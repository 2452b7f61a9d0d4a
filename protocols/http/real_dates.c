#include "protocols/http/real_dates.h"

void real_dates_start(struct real_dates *dates, int64_t (*clock_s)(void), int64_t own_s)
{
    dates->clock_s = clock_s;
    ARRAY_PUSH(&dates->updates, ((struct dated_update){own_s, clock_s()}));
}

void real_dates_note(struct real_dates *dates, int64_t own_s)
{
    if (dates->clock_s == NULL)
        return;
    const struct dated_update update = {own_s, dates->clock_s() + 1};
    struct dated_update *last = &dates->updates.items[dates->updates.count - 1];
    if (last->real_s == update.real_s)
        *last = update;
    else
        ARRAY_PUSH(&dates->updates, update);
}

void real_dates_free(struct real_dates *dates)
{
    ARRAY_FREE(&dates->updates);
    dates->clock_s = NULL;
}

int64_t real_dates_now(const struct real_dates *dates, int64_t own_now_s)
{
    return dates->clock_s != NULL ? dates->clock_s() : own_now_s;
}

struct real_date real_dates_of(const struct real_dates *dates, int64_t own_s, int64_t least_s,
                               int64_t now_s)
{
    if (dates->clock_s == NULL)
        return (struct real_date){own_s, own_s};
    size_t at = dates->updates.count - 1;
    while (at > 0 && dates->updates.items[at - 1].own_s >= own_s)
        at--;
    const int64_t real_s = MAX_OF(dates->updates.items[at].real_s, least_s);
    return (struct real_date){real_s, MIN_OF(real_s, now_s)};
}
