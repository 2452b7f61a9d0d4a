#include "sim/experiment/totals.h"

#include <math.h>

void delays_add(struct delays *delays, double delay_s, size_t spread_s, double objects)
{
    enum { LONGEST_S = 4000000 };
    const size_t first = (size_t)(MIN_OF(MAX_OF(delay_s, 0), LONGEST_S) + 0.5);
    const size_t width = MIN_OF(MAX_OF(spread_s, 1), LONGEST_S);
    while (delays->count <= first + width)
        ARRAY_PUSH(delays, 0);
    delays->items[first] += objects / (double)width;
    delays->items[first + width] -= objects / (double)width;
}

/* Adds up the objects by rising delay until they reach `enough`, and gives the delay then. */
static size_t count_delays(const struct delays *delays, double enough, double *objects)
{
    double in_second = 0;
    size_t second = 0;
    for (*objects = 0; second < delays->count; second++) {
        *objects += in_second += delays->items[second];
        if (*objects >= enough)
            break;
    }
    return second;
}

/* Null if nothing was delivered. */
static struct value delay_quantile(const struct delays *delays, double quantile)
{
    double all = 0;
    count_delays(delays, INFINITY, &all);
    return all > 0 ? value_integer(count_delays(delays, quantile * all * (1 - 1e-9), &(double){0}))
                   : (struct value){0};
}

static void note_reach(struct totals *totals, const struct poll_result *result)
{
    if (result->contents.unreachable_objects > totals->worst.contents.unreachable_objects)
        totals->worst.contents = result->contents;
}

static bool is_troubled(const struct poll_result *result)
{
    return result->failed || result->fell_back;
}

static bool is_barred(const struct poll_result *result)
{
    const enum cause limit = result->limit;
    return is_troubled(result) && (limit == CAUSE_MAX_RRDP_FILE || limit == CAUSE_MAX_OBJECT ||
                                   limit == CAUSE_TIMEOUT || limit == CAUSE_MIN_RATE ||
                                   limit == CAUSE_FETCH_DEADLINE || limit == CAUSE_REPOSITORY_LOST);
}

void totals_add(struct totals *totals, const struct ended_poll *poll, struct poll_limits limits,
                int64_t duration_s)
{
    const struct poll_result *result = poll->result;
    const struct inventory *needed = &result->contents.needed;
    const double weight = poll->weight;
    poll_sums_add(&totals->sums, poll);
    ledger_sum_add(&totals->ledger, &result->ledger, weight);
    ledger_sum_add(&totals->anchors, &result->anchors, weight);
    if (poll->start_ns > (duration_s - limits.poll_s) * NS_PER_S) {
        totals->final_polls += weight;
        totals->final_fallback_polls += result->fell_back ? weight : 0;
        totals->final_troubled_polls += is_troubled(result) ? weight : 0;
    }
    totals->barred_polls += is_barred(result) ? weight : 0;
    totals->warm_bytes += poll->is_cold ? 0 : weight * (double)ledger_wire_bytes(&result->ledger);
    totals->forced_snapshot_bytes += weight * (double)result->forced_snapshot_bytes;
    totals->needed_objects += weight * (double)needed->objects;
    totals->needed_bytes += weight * (double)needed->bytes;
    totals->floor_bytes += weight * (double)result->floor_bytes;
    totals->signatures += weight * (double)needed->signatures;
    totals->verify_ms += weight * client_verify_ms(poll->client, needed);
    totals->refusals += weight * (double)result->refusals;
    totals->transfer_ms += weight * result->transfer_ms;
    totals->faults += weight * (double)result->detours.faults;
    totals->waste.bytes += weight * result->waste.bytes;
    totals->waste.ms += weight * result->waste.ms;
    totals->worst.recovery =
        MAX_OF(totals->worst.recovery, result->is_behind ? RECOVERY_NEXT_POLL : result->recovery);
    poll_take_gravest(&totals->worst, result);
    measured_add(&totals->worst.measured, &result->measured);
    note_reach(totals, result);
    verdict_add_cycle(&totals->verdict, result, limits);
    if (poll->is_cold)
        verdict_add_cold_start(&totals->verdict, poll->client, result);
}

void totals_add_trial(struct totals *totals, const struct client_kind *client,
                      const struct poll_result *result)
{
    totals->is_trial_barred |= is_barred(result);
    note_reach(totals, result);
    verdict_add_cold_start(&totals->verdict, client, result);
}

static uint64_t whole_mean(double sum, double count)
{
    return (uint64_t)llround(sum / count);
}

static struct value real_mean(double sum, double count)
{
    return isnan(sum) ? (struct value){0} : value_real(round_significant(sum / count, 6));
}

void totals_record(const struct totals *totals, double clients, const struct client_kind *client,
                   const struct inventory *published, struct record *record,
                   struct reasons *reasons)
{
    const struct poll_sums *all = &totals->sums;
    struct poll_result whole = totals->worst;
    whole.contents.published = *published;
    whole.contents.needed =
        (struct inventory){.objects = whole_mean(totals->needed_objects, clients),
                           .bytes = whole_mean(totals->needed_bytes, clients),
                           .signatures = whole_mean(totals->signatures, clients)};
    whole.floor_bytes = whole_mean(totals->floor_bytes, clients);
    whole.ledger = ledger_sum_scaled(&totals->ledger, 1 / clients);
    whole.anchors = ledger_sum_scaled(&totals->anchors, 1 / clients);
    whole.failed = whole.is_wrong || 2 * all->failed_polls > all->polls;
    whole.fell_back = all->fallback_polls > 0;
    whole.transfer_ms = totals->transfer_ms / all->polls;
    whole.waste = (struct cost){totals->waste.bytes / clients, totals->waste.ms / all->polls};
    poll_record_result(record, &whole, client, &reasons->of_limit);
    if (record->of[FIELD_FAULTS].kind != VALUE_NULL)
        record->of[FIELD_FAULTS] = real_mean(totals->faults, clients);
    record->of[FIELD_VERIFY_MS] = real_mean(totals->verify_ms, clients);
    record->of[FIELD_POLLS] = real_mean(all->polls, clients);
    record->of[FIELD_OBSOLETE_BYTES] = value_integer(whole_mean(all->obsolete_bytes, clients));
    record->of[FIELD_SNAPSHOT_FALLBACKS] = real_mean(all->snapshot_fallbacks, clients);
    record->of[FIELD_FALLBACK_POLLS] = real_mean(all->fallback_polls, clients);
    if (totals->final_polls > 0)
        record->of[FIELD_FINAL_FALLBACK_SHARE] =
            real_mean(totals->final_fallback_polls, totals->final_polls);
    record->of[FIELD_FAILED_POLLS] = real_mean(all->failed_polls, clients);
    record->of[FIELD_REFUSALS] = real_mean(totals->refusals, clients);
    record->of[FIELD_DELAY_MEDIAN_S] = delay_quantile(&totals->delays, 0.5);
    record->of[FIELD_DELAY_P95_S] = delay_quantile(&totals->delays, 0.95);
    record->of[FIELD_STALE_POLLS] = real_mean(totals->stale_polls, clients);
    record->of[FIELD_FORCED_SNAPSHOT_SHARE] =
        real_mean(totals->forced_snapshot_bytes, fmax(totals->warm_bytes, 1));
    verdict_record(&totals->verdict, record, &reasons->of_cold_start);
}
