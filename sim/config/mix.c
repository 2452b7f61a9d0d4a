#include "sim/config/mix.h"

#include "base/text.h"
#include "base/units.h"
#include "base/utc.h"

static bool parse_interval(struct span text, int64_t *poll_s, struct error *err)
{
    double seconds = 0;
    if (text.len > 0 && (!quantity_parse(QUANTITY_PERIOD, text, &seconds, err) || seconds < 1 ||
                         seconds > 366.0 * DAY_S))
        return fail(err, "after @, expected a poll interval from 1s to 366d, such as 15min");
    *poll_s = (int64_t)seconds;
    return true;
}

bool mix_parse(struct span text, const char *plural, const char *example, struct mix *mix,
               struct error *err)
{
    double total = 0;
    for (mix->count = 0; text.len > 0; mix->count++) {
        if (mix->count == MOST_MIX_PARTS)
            return fail(err, "a mix has at most %d %s", MOST_MIX_PARTS, plural);
        struct span weight = span_take_until(&text, ',');
        double *share = &mix->shares[mix->count];
        mix->names[mix->count] = text_trim(span_take_until(&weight, ':'));
        struct span interval = weight;
        weight = text_trim(span_take_until(&interval, '@'));
        if (!parse_interval(text_trim(interval), &mix->polls_s[mix->count], err))
            return false;
        weight.len -= weight.len > 0 && weight.data[weight.len - 1] == '%';
        if (!quantity_parse(QUANTITY_FACTOR, weight, share, err) || *share <= 0 || *share > 1e9)
            return fail(err, "expected %s with positive weights, such as %s", plural, example);
        total += *share;
    }
    for (size_t i = 0; i < mix->count; i++)
        mix->shares[i] /= total;
    return true;
}
