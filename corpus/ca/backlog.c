#include "corpus/ca/backlog.h"

#include "base/utc.h"

/*
 * Assumed: revocations are spread over the half year before the baseline, and expire over the half
 * year after it, since certificates last a year.
 */
enum { SPREAD_S = 180 * DAY_S };

static void add_entry(struct buf *out, const struct ca *ca, struct rng *rng,
                      struct revocation entry, int64_t time_s)
{
    entry.serial = serial_draw(rng, ca->serial_bytes);
    if (entry.expires_s >= time_s)
        encode_revocation(out, &entry);
}

void backlog_put(struct buf *out, const struct ca *ca, int64_t time_s)
{
    const struct backlog *backlog = &ca->backlog;
    const int64_t period_s = layout_of(ca->layout)->reissue_s;
    if (backlog->until_s == 0 || period_s == 0)
        return;
    struct rng rng = rng_for(ca->authority.key.seed, "backlog", 0, 0);
    const int64_t start_s = backlog->until_s - ca->manifest_life_s - SPREAD_S;
    for (uint32_t i = 0; i < backlog->lasting; i++) {
        const int64_t into_slot_s = (int64_t)rng_below(&rng, SPREAD_S);
        const struct revocation entry = {
            .time_s = start_s + ((int64_t)i * SPREAD_S + into_slot_s) / backlog->lasting,
            .expires_s = backlog->until_s + (int64_t)rng_below(&rng, SPREAD_S)};
        add_entry(out, ca, &rng, entry, time_s);
    }
    /* Each earlier manifest was revoked by the next, so these expire as fast as more are added. */
    for (int64_t back = ca->manifest_life_s / period_s; back > 0; back--) {
        const int64_t issued_s = backlog->until_s - back * period_s;
        const struct revocation entry = {.time_s = issued_s + period_s,
                                         .expires_s = issued_s + ca->manifest_life_s};
        add_entry(out, ca, &rng, entry, time_s);
    }
}
