#include "sim/experiment/totals.h"

#include <inttypes.h>
#include <math.h>

double cycle_duration_ms(const struct cycle *cycle, const struct client *client,
                         const struct inventory *published)
{
    const double *of = client->profile.of;
    const double verify_ms = client_verify_ms(
        client, of[CLIENT_REVALIDATES] > 0 ? published : &cycle->poll.contents.needed);
    return cycle->time_ms + (isnan(verify_ms) ? 0 : verify_ms / fmax(of[CLIENT_THREADS], 1));
}

static void add_to_sums(struct sums *sums, const struct cycle *cycle, double duration_ms,
                        double weight)
{
    const struct sync_result *poll = &cycle->poll;
    sums->polls += weight;
    sums->wire_bytes += weight * (double)ledger_wire_bytes(&poll->ledger);
    sums->requests += weight * (double)poll->ledger.requests;
    sums->obsolete_bytes += weight * (double)poll->detours.obsolete_bytes;
    sums->snapshot_fallbacks += weight * (double)poll->detours.snapshot_fallbacks;
    sums->fallback_polls += weight * cycle->fell_back;
    sums->failed_polls += weight * poll->outcome.failed;
    sums->cycle_ms += weight * duration_ms;
}

void totals_add(struct totals *totals, const struct cycle *cycle, const struct client *client,
                double duration_ms, double weight)
{
    const struct inventory *needed = &cycle->poll.contents.needed;
    add_to_sums(&totals->all, cycle, duration_ms, weight);
    add_to_sums(&totals->minute, cycle, duration_ms, weight);
    ledger_sum_add(&totals->ledger, &cycle->poll.ledger, weight);
    totals->needed_objects += weight * (double)needed->objects;
    totals->needed_bytes += weight * (double)needed->bytes;
    totals->signatures += weight * (double)needed->signatures;
    totals->verify_ms += weight * client_verify_ms(client, needed);
    totals->refusals += weight * (double)cycle->refusals;
    totals->time_ms += weight * cycle->time_ms;
    totals->faults += weight * (double)cycle->poll.detours.faults;
    totals->waste.bytes += weight * cycle->waste.bytes;
    totals->waste.ms += weight * cycle->waste.ms;
    totals->recovery =
        MAX_OF(totals->recovery, cycle->is_behind ? RECOVERY_NEXT_POLL : cycle->recovery);
    if (!totals->gravest.is_wrong && (cycle->is_wrong || cycle->limit > totals->gravest.limit))
        totals->gravest = *cycle;
}

bool totals_add_delay(struct totals *totals, double delay_s, double objects)
{
    enum { LONGEST_S = 4000000 };
    const size_t second = (size_t)llround(fmin(fmax(delay_s, 0), LONGEST_S));
    while (totals->delays.count <= second) {
        if (!ARRAY_PUSH(&totals->delays, 0))
            return false;
    }
    totals->delays.items[second] += objects;
    return true;
}

void totals_end_minute(struct totals *totals, int64_t time_s)
{
    const struct sums *sums = &totals->minute;
    if (totals->series.len == 0)
        buf_add_text(&totals->series, SERIES_HEADING);
    if (sums->polls > 0)
        buf_printf(&totals->series, "%" PRId64 ",%.6g,%.0f,%.6g,%.0f,%.4g,%.4g,%.4g,%.1f\n", time_s,
                   sums->polls, sums->wire_bytes / sums->polls, sums->requests / sums->polls,
                   sums->obsolete_bytes / sums->polls, sums->snapshot_fallbacks / sums->polls,
                   sums->fallback_polls / sums->polls, sums->failed_polls / sums->polls,
                   sums->cycle_ms / sums->polls);
    totals->minute = (struct sums){0};
}

/* Null if nothing was delivered. */
static struct value delay_quantile(const struct totals *totals, double quantile)
{
    double all = 0;
    for (size_t i = 0; i < totals->delays.count; i++)
        all += totals->delays.items[i];
    /* Each count is spread evenly over so many seconds from its own. */
    const size_t width = MAX_OF(totals->delay_spread_s, 1);
    double so_far = 0;
    for (size_t i = 0; all > 0 && i < totals->delays.count + width; i++) {
        for (size_t j = i - MIN_OF(i, width - 1); j <= i && j < totals->delays.count; j++)
            so_far += totals->delays.items[j] / (double)width;
        if (so_far >= quantile * all)
            return value_integer(i);
    }
    return (struct value){0};
}

static uint64_t whole_for_each(const struct totals *totals, double sum)
{
    return (uint64_t)llround(sum / totals->clients);
}

static struct value real_for_each(const struct totals *totals, double sum)
{
    return value_real(round_significant(sum / totals->clients, 6));
}

void totals_record(const struct totals *totals, const struct client *client,
                   const struct sync_result *contents, struct record *record, struct error *reason)
{
    const struct sums *all = &totals->all;
    struct cycle whole = totals->gravest;
    whole.poll.contents.published = contents->contents.published;
    whole.poll.contents.unreachable_objects = contents->contents.unreachable_objects;
    whole.poll.contents.unreachable_bytes = contents->contents.unreachable_bytes;
    whole.poll.contents.needed =
        (struct inventory){.objects = whole_for_each(totals, totals->needed_objects),
                           .bytes = whole_for_each(totals, totals->needed_bytes),
                           .signatures = whole_for_each(totals, totals->signatures)};
    whole.poll.ledger = ledger_sum_scaled(&totals->ledger, 1 / totals->clients);
    whole.poll.outcome.failed = whole.is_wrong || 2 * all->failed_polls > all->polls;
    whole.fell_back = all->fallback_polls > 0;
    whole.time_ms = all->polls > 0 ? round(totals->time_ms / all->polls * 10) / 10 : 0;
    whole.recovery = totals->recovery;
    whole.waste = (struct waste){totals->waste.bytes / totals->clients,
                                 all->polls > 0 ? totals->waste.ms / all->polls : 0};
    poll_record_cycle(record, &whole, client, reason);
    if (record->of[FIELD_FAULTS].kind != VALUE_NULL)
        record->of[FIELD_FAULTS] = real_for_each(totals, totals->faults);
    record->of[FIELD_VERIFY_MS] =
        isnan(totals->verify_ms) ? (struct value){0} : real_for_each(totals, totals->verify_ms);
    record->of[FIELD_POLLS] = real_for_each(totals, all->polls);
    record->of[FIELD_OBSOLETE_BYTES] = value_integer(whole_for_each(totals, all->obsolete_bytes));
    record->of[FIELD_SNAPSHOT_FALLBACKS] = real_for_each(totals, all->snapshot_fallbacks);
    record->of[FIELD_FALLBACK_POLLS] = real_for_each(totals, all->fallback_polls);
    record->of[FIELD_FAILED_POLLS] = real_for_each(totals, all->failed_polls);
    record->of[FIELD_REFUSALS] = real_for_each(totals, totals->refusals);
    record->of[FIELD_DELAY_MEDIAN_S] = delay_quantile(totals, 0.5);
    record->of[FIELD_DELAY_P95_S] = delay_quantile(totals, 0.95);
}

void totals_free(struct totals *totals)
{
    ARRAY_FREE(&totals->delays);
    buf_free(&totals->series);
}
