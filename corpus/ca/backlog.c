#include "corpus/ca/backlog.h"

#include "base/utc.h"

/* Assumed: revocations are spread over the half year before the baseline. Only their dates show it.
 */
enum { SPREAD_S = 180 * DAY_S };

/* Appends the first so many of the lasting entries. */
static void draw_entries(struct buf *out, const struct ca *ca, uint32_t count)
{
    struct rng rng = rng_for(ca->authority.key.seed, "backlog", 0, 0);
    const int64_t start_s = ca->backlog.until_s - ca->manifest_life_s - SPREAD_S;
    for (uint32_t i = 0; i < count; i++) {
        const int64_t into_slot_s = (int64_t)rng_below(&rng, SPREAD_S);
        struct revocation entry = {.time_s = start_s + ((int64_t)i * SPREAD_S + into_slot_s) /
                                                           ca->backlog.lasting};
        /* Without a leading zero, all entries have one size. */
        do {
            entry.serial = serial_draw(&rng, ca->serial_bytes);
        } while (entry.serial.bytes[SERIAL_BYTES - ca->serial_bytes] == 0);
        encode_revocation(out, &entry);
    }
}

void backlog_draw(struct ca *ca, uint32_t lasting, struct arena *arena)
{
    if (lasting == 0)
        return;
    /* An estimated CRL is only measured, but for rare samples. A manifest that lists them reads
     * them. */
    const bool keeps_entries = !ca->authority.is_estimated ||
                               design_of(ca->design)->manifest_format->revocation_bytes != NULL;
    const uint32_t count = keeps_entries ? lasting : 1;
    SCOPED(buf_free) struct buf entries = {0};
    ca->backlog.lasting = lasting;
    draw_entries(&entries, ca, count);
    ca->backlog.entry_bytes = (uint32_t)(entries.len / count);
    if (keeps_entries)
        ca->backlog.entries = arena_copy(arena, entries.data, entries.len, 1);
}

static const uint8_t *lasting_entries(const struct ca *ca, struct buf *scratch)
{
    if (ca->backlog.entries != NULL)
        return ca->backlog.entries;
    if (scratch->is_blank)
        return buf_extend(scratch, (size_t)ca->backlog.lasting * ca->backlog.entry_bytes);
    draw_entries(scratch, ca, ca->backlog.lasting);
    return scratch->data;
}

/* Gives one fraction for each lasting entry, which has expired once that share of them has. */
static struct rng expiry_draws(const struct ca *ca)
{
    return rng_for(ca->authority.key.seed, "expiry", 0, 0);
}

static double share_expired(const struct backlog *backlog, struct crl_time when)
{
    if (when.has_new_past)
        return 1;
    return backlog->expiry_per_day * (double)when.clock_s / DAY_S;
}

/* An entry expires with its certificate, which has nothing to do with its place in the list. */
static void put_lasting(struct buf *out, const struct ca *ca, struct crl_time when)
{
    const struct backlog *backlog = &ca->backlog;
    if (backlog->lasting == 0 || when.has_new_past)
        return;
    const double expired_share = share_expired(backlog, when);
    const size_t size = backlog->entry_bytes;
    SCOPED(buf_free) struct buf scratch = {.is_blank = out->is_blank};
    const uint8_t *entries = lasting_entries(ca, &scratch);
    struct rng rng = expiry_draws(ca);
    size_t first = 0;
    for (size_t i = 0; expired_share > 0 && i < backlog->lasting; i++) {
        if (rng_fraction(&rng) >= expired_share)
            continue;
        buf_add(out, span_of(entries + first * size, (i - first) * size));
        first = i + 1;
    }
    buf_add(out, span_of(entries + first * size, (backlog->lasting - first) * size));
}

/* Each earlier manifest was revoked by the next, so these expire as fast as more are added. */
static void put_earlier_manifests(struct buf *out, const struct ca *ca, int64_t time_s)
{
    const struct layout *layout = layout_of(ca->layout);
    const int64_t until_s = ca->backlog.until_s;
    if (!layout->revokes_manifests || layout->reissue_s == 0 ||
        time_s > until_s + ca->manifest_life_s)
        return;
    struct rng rng = rng_for(ca->authority.key.seed, "earlier manifests", 0, 0);
    for (int64_t back = ca->manifest_life_s / layout->reissue_s; back > 0; back--) {
        const int64_t issued_s = until_s - back * layout->reissue_s;
        const struct revocation entry = {.serial = serial_draw(&rng, ca->serial_bytes),
                                         .time_s = issued_s + layout->reissue_s};
        if (issued_s + ca->manifest_life_s >= time_s)
            encode_revocation(out, &entry);
    }
}

void backlog_put(struct buf *out, const struct ca *ca, struct crl_time when)
{
    put_lasting(out, ca, when);
    put_earlier_manifests(out, ca, when.time_s);
}

static uint64_t earlier_manifests_bytes(const struct ca *ca, int64_t time_s)
{
    SCOPED(buf_free) struct buf entries = {0};
    put_earlier_manifests(&entries, ca, time_s);
    return entries.len;
}

uint64_t backlog_find_kept(const struct ca *ca, struct crl_time from, struct crl_time to,
                           uint64_t start, struct stretches *kept)
{
    const struct backlog *backlog = &ca->backlog;
    const double share_before = share_expired(backlog, from);
    const double share_after = share_expired(backlog, to);
    struct rng rng = expiry_draws(ca);
    uint64_t at = start;
    for (size_t i = 0; i < backlog->lasting; i++) {
        const double draw = rng_fraction(&rng);
        if (draw < share_before)
            continue;
        if (draw < share_after) {
            stretches_add(kept, start, at);
            start = at + backlog->entry_bytes;
        }
        at += backlog->entry_bytes;
    }
    const uint64_t bytes_before = earlier_manifests_bytes(ca, from.time_s);
    const uint64_t bytes_after = earlier_manifests_bytes(ca, to.time_s);
    if (bytes_after >= bytes_before)
        return start;
    stretches_add(kept, start, at);
    return at + bytes_before - bytes_after;
}
