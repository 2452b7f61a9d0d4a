#include "netem/model/load_meter.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/utc.h"

#define MINUTE_NS ((int64_t)MINUTE_S * NS_PER_S)

struct load load_max(struct load a, struct load b)
{
    return (struct load){MAX_OF(a.bytes_per_s, b.bytes_per_s),
                         MAX_OF(a.requests_per_s, b.requests_per_s),
                         MAX_OF(a.connections, b.connections)};
}

void byte_periods_add(const struct byte_periods *periods, double bytes_per_s, int64_t from_ns,
                      int64_t to_ns)
{
    while (from_ns < to_ns) {
        const int64_t period = from_ns / periods->length_ns;
        const int64_t end_ns = MIN_OF((period + 1) * periods->length_ns, to_ns);
        periods->bytes[(size_t)period % periods->count] +=
            bytes_per_s * (double)(end_ns - from_ns) / NS_PER_S;
        from_ns = end_ns;
    }
}

void load_meter_add(struct load_meter *meter, struct load load, int64_t now_ns)
{
    if (meter->periods.bytes != NULL && load.bytes_per_s > 0)
        byte_periods_add(&meter->periods, load.bytes_per_s, meter->until_ns, now_ns);
    while (meter->until_ns < now_ns) {
        const int64_t left_ns = MINUTE_NS - meter->until_ns % MINUTE_NS;
        const int64_t span_ns = MIN_OF(left_ns, now_ns - meter->until_ns);
        const double share = (double)span_ns / MINUTE_NS;
        meter->this_minute.bytes_per_s += share * load.bytes_per_s;
        meter->this_minute.requests_per_s += share * load.requests_per_s;
        meter->this_minute.connections += share * load.connections;
        meter->peak = load_max(meter->peak, meter->this_minute);
        meter->until_ns += span_ns;
        if (span_ns == left_ns)
            meter->this_minute = (struct load){0};
        /* Further whole minutes would be just like this one. */
        if (span_ns == MINUTE_NS)
            meter->until_ns = now_ns - now_ns % MINUTE_NS;
    }
}

void connection_gauge_add(struct connection_gauge *gauge, double count, int64_t now_ns)
{
    load_meter_add(&gauge->meter, (struct load){.connections = gauge->open}, now_ns);
    gauge->open += count;
}
