#include "sim/experiment/bill.h"

#include <math.h>

#include "base/clock.h"

/* It is negative for a timeline that is longer than a month. */
static double calm_repeats(const struct bill_basis *basis)
{
    return (BILLED_MONTH_S - basis->covered_s) / basis->covered_s;
}

/* A server that is overrun goes on sending after the timeline's end, which a month has no time for.
 */
static struct server_usage within_rate(const struct bill_basis *basis,
                                       const struct servers *servers, size_t server,
                                       bool is_http_only)
{
    const struct server_account *account = &servers->accounts[server];
    const struct server_usage usage = is_http_only ? account->over_http : account->in_all;
    const struct server_account *surplus = &servers->surplus[server];
    const struct server_usage extra = is_http_only ? surplus->over_http : surplus->in_all;
    const double most_bytes = basis->limits[server].rate_bps / 8 * basis->covered_s;
    const double share =
        fmin(most_bytes / fmax(account->in_all.bytes - surplus->in_all.bytes, 1), 1);
    return (struct server_usage){share * fmax(usage.bytes - extra.bytes, 0),
                                 share * fmax(usage.requests - extra.requests, 0)};
}

static struct server_usage month_of(const struct bill_basis *basis, struct server_usage once,
                                    struct server_usage calm)
{
    const double repeats = calm_repeats(basis);
    return (struct server_usage){fmax(once.bytes + repeats * calm.bytes, 0),
                                 fmax(once.requests + repeats * calm.requests, 0)};
}

static struct server_usage served_in_month(const struct bill_basis *basis, size_t server,
                                           bool is_http_only)
{
    return month_of(basis, within_rate(basis, basis->timeline, server, is_http_only),
                    within_rate(basis, basis->calm, server, is_http_only));
}

/* What the edges fetched, in step with the part of what they sent that a month has. */
static struct server_usage missed(const struct bill_basis *basis, const struct servers *servers,
                                  size_t server)
{
    const struct server_account *account = &servers->accounts[server];
    const double share = account->missed_bytes / fmax(account->over_http.bytes, 1);
    return (struct server_usage){.bytes = share * within_rate(basis, servers, server, true).bytes};
}

struct billed_usage bill_add_server(struct billed_usage total, const struct bill_basis *basis,
                                    size_t server, bool is_http_only)
{
    const struct server_account *account = &basis->timeline->accounts[server];
    const struct server_usage month = served_in_month(basis, server, is_http_only);
    const double edge_bytes = served_in_month(basis, server, true).bytes;
    const struct server_usage misses =
        month_of(basis, missed(basis, basis->timeline, server), missed(basis, basis->calm, server));
    return (struct billed_usage){
        server_usage_sum(total.timeline, is_http_only ? account->over_http : account->in_all),
        server_usage_sum(total.month, month), total.edge_bytes + edge_bytes,
        total.origin_bytes + misses.bytes + (month.bytes - edge_bytes)};
}

struct period {
    double bps;
    double times; /* that a month has it */
};

/*
 * What a server sent after the end is metered in the first periods. Where that would pass its rate,
 * the excess waits for the next period.
 */
static void add_rates(struct period *sums, const struct byte_periods *periods, double most_bps)
{
    double waiting_bps = 0;
    for (size_t i = 0; i < periods->count; i++) {
        waiting_bps += 8 * periods->bytes[i] * NS_PER_S / (double)periods->length_ns;
        const double sent_bps = fmin(waiting_bps, most_bps);
        sums[i].bps += sent_bps;
        waiting_bps -= sent_bps;
    }
}

static int compare_rates(const void *a, const void *b)
{
    return ORDER_OF(((const struct period *)a)->bps, ((const struct period *)b)->bps);
}

static const struct byte_periods *periods_of(const struct servers *servers, size_t server,
                                             bool is_origin)
{
    if (is_origin)
        return &servers->accounts[server].origin_periods;
    return &servers->items[server].meter.periods;
}

static double p95_bps(const struct bill_basis *basis, size_t first, size_t count, bool is_origin)
{
    const size_t length = basis->timeline->items[first].meter.periods.count;
    const double repeats = fmax(calm_repeats(basis), 0);
    SCOPED_MEMORY ARRAY(struct period) periods = {0};
    for (size_t i = 0; i < 2 * length; i++)
        ARRAY_PUSH(&periods, ((struct period){.times = i < length ? 1 : repeats}));
    for (size_t i = first; i < first + count; i++) {
        const double most_bps = basis->limits[i].rate_bps;
        add_rates(periods.items, periods_of(basis->timeline, i, is_origin), most_bps);
        add_rates(periods.items + length, periods_of(basis->calm, i, is_origin), most_bps);
    }
    ARRAY_SORT(&periods, compare_rates);
    double left = 0.95 * (1 + repeats) * (double)length * (1 - 1e-9);
    size_t billed = 0;
    for (; billed + 1 < periods.count && left > periods.items[billed].times; billed++)
        left -= periods.items[billed].times;
    return periods.items[billed].bps;
}

struct billed_rates bill_p95(const struct bill_basis *basis, size_t first, size_t count)
{
    const double served_bps = p95_bps(basis, first, count, false);
    if (!basis->has_cdn)
        return (struct billed_rates){served_bps, served_bps, false};
    return (struct billed_rates){served_bps, p95_bps(basis, first, count, true), true};
}

static struct value gain(double before, double after)
{
    return value_integer((uint64_t)MAX_OF(llround(after) - llround(before), 0));
}

void bill_record(struct record *record, struct billed_usage before, struct billed_usage after,
                 struct billed_rates p95)
{
    struct value *of = record->of;
    of[FIELD_SERVER_EGRESS_BYTES] = gain(before.timeline.bytes, after.timeline.bytes);
    of[FIELD_SERVER_REQUESTS] = gain(before.timeline.requests, after.timeline.requests);
    of[FIELD_SERVER_P95_BPS] = gain(0, p95.served_bps);
    if (of[FIELD_NO_MONTH_REASON].kind != VALUE_NULL)
        return;
    of[FIELD_MONTHLY_EGRESS_BYTES] = gain(before.month.bytes, after.month.bytes);
    of[FIELD_MONTHLY_REQUESTS] = gain(before.month.requests, after.month.requests);
    if (!p95.has_cdn)
        return;
    of[FIELD_MONTHLY_EDGE_BYTES] = gain(before.edge_bytes, after.edge_bytes);
    of[FIELD_MONTHLY_ORIGIN_BYTES] = gain(before.origin_bytes, after.origin_bytes);
    of[FIELD_ORIGIN_P95_BPS] = gain(0, p95.origin_bps);
}
