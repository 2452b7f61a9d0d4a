#include "sim/config/timer_groups.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "base/utc.h"
#include "sim/config/profile.h"

static bool parse_group(struct span text, struct timer_group *group, struct error *err)
{
    const struct span time = span_take_until(&text, ':');
    if (text.len == 0)
        return fail(err, "expected none, or timers with their shares of CAs, as in 1h:5%%+2d:10%%");
    if (!quantity_parse(QUANTITY_PERIOD, time, &group->reissue_s, err) ||
        !quantity_parse(QUANTITY_SHARE, text, &group->share, err))
        return false;
    return (group->reissue_s >= MINUTE_S && group->reissue_s <= MOST_REISSUE_S) ||
           fail(err, "a timer is from a minute to 7 days");
}

bool timer_groups_parse(struct span text, struct timer_groups *groups, struct error *err)
{
    *groups = (struct timer_groups){0};
    if (text_equal_fold(text, SPAN("none")))
        return true;
    double total = 0;
    while (text.len > 0) {
        if (groups->count == MOST_TIMER_GROUPS)
            return fail(err, "it has at most %d timers", MOST_TIMER_GROUPS);
        struct timer_group *group = &groups->items[groups->count++];
        if (!parse_group(span_take_until(&text, '+'), group, err))
            return false;
        total += group->share;
    }
    return round_significant(total, 9) <= 1 || fail(err, "the shares add up to more than 100%%");
}

/* Each group in turn takes its number of CAs, at even steps through those that are left. */
size_t timer_groups_assign(const struct timer_groups *groups, size_t place, size_t ca_count)
{
    size_t left = ca_count;
    for (size_t i = 0; i < groups->count; i++) {
        const size_t members = (size_t)lround(groups->items[i].share * (double)ca_count);
        const size_t before = (place * members + left / 2) / left;
        if (((place + 1) * members + left / 2) / left > before)
            return i;
        place -= before;
        left -= members;
    }
    return groups->count;
}
