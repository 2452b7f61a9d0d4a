#include "sim/experiment/bill.h"

#include <math.h>

enum { MONTH_S = 30 * 86400 };

static struct value whole(double number)
{
    return value_integer((uint64_t)llround(number));
}

void bill_record(struct record *record, struct server_usage before, struct server_usage after,
                 double p95_bps)
{
    struct value *of = record->of;
    const double timelines_in_month = MONTH_S / value_number(of[FIELD_DURATION_S]);
    const struct server_usage month = {(after.bytes - before.bytes) * timelines_in_month,
                                       (after.requests - before.requests) * timelines_in_month};
    of[FIELD_SERVER_EGRESS_BYTES] = whole(round(after.bytes) - round(before.bytes));
    of[FIELD_SERVER_REQUESTS] = whole(round(after.requests) - round(before.requests));
    of[FIELD_SERVER_P95_BPS] = whole(p95_bps);
    of[FIELD_MONTHLY_EGRESS_BYTES] = whole(month.bytes);
    of[FIELD_MONTHLY_REQUESTS] = whole(month.requests);
    if (of[FIELD_PRICE_PER_GB].kind != VALUE_NULL ||
        of[FIELD_PRICE_PER_MILLION_REQUESTS].kind != VALUE_NULL)
        of[FIELD_MONTHLY_COST] = value_real(round_significant(
            month.bytes / 1e9 * value_number(of[FIELD_PRICE_PER_GB]) +
                month.requests / 1e6 * value_number(of[FIELD_PRICE_PER_MILLION_REQUESTS]),
            10));
}
