#include "sim/experiment/bill.h"

#include <math.h>

enum { MONTH_S = 30 * 86400 };

static struct value whole(double number)
{
    return value_integer((uint64_t)llround(number));
}

static void record_servers(const struct servers *servers, size_t first, size_t count,
                           struct record *record)
{
    struct value *of = record->of;
    struct server_usage sum = {0};
    for (size_t i = first; i < first + count; i++) {
        sum.bytes += servers->usage[i].bytes;
        sum.requests += servers->usage[i].requests;
    }
    const double timelines_in_month = MONTH_S / value_number(of[FIELD_DURATION_S]);
    const struct server_usage month = {sum.bytes * timelines_in_month,
                                       sum.requests * timelines_in_month};
    of[FIELD_SERVER_EGRESS_BYTES] = whole(sum.bytes);
    of[FIELD_SERVER_REQUESTS] = whole(sum.requests);
    of[FIELD_SERVER_P95_BPS] = whole(servers_p95_bps(servers, first, count));
    of[FIELD_MONTHLY_EGRESS_BYTES] = whole(month.bytes);
    of[FIELD_MONTHLY_REQUESTS] = whole(month.requests);
    if (of[FIELD_PRICE_PER_GB].kind != VALUE_NULL ||
        of[FIELD_PRICE_PER_MILLION_REQUESTS].kind != VALUE_NULL)
        of[FIELD_MONTHLY_COST] = value_real(round_significant(
            month.bytes / 1e9 * value_number(of[FIELD_PRICE_PER_GB]) +
                month.requests / 1e6 * value_number(of[FIELD_PRICE_PER_MILLION_REQUESTS]),
            10));
}

void bill_record(const struct servers *servers, const struct locations *hosts,
                 struct record *record, struct child_rows *children)
{
    struct record own = *record;
    for (size_t i = 0; i < servers->count; i++) {
        if (servers->usage[i].requests == 0 && servers->usage[i].bytes == 0)
            continue;
        record_servers(servers, i, 1, &own);
        own.of[FIELD_REPOSITORY] =
            value_text(i == servers_relay(servers) ? REPOSITORY_RELAY : hosts->items[i].name);
        child_rows_add(children, TABLE_HOSTS, own.of);
    }
    record_servers(servers, 0, servers->count, record);
}
