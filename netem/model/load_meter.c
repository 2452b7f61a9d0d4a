#include "netem/model/load_meter.h"

#include "base/clock.h"
#include "base/utc.h"

#define MINUTE_NS ((int64_t)MINUTE_S * NS_PER_S)

struct load load_max(struct load a, struct load b)
{
    return (struct load){MAX_OF(a.bytes_per_s, b.bytes_per_s),
                         MAX_OF(a.requests_per_s, b.requests_per_s),
                         MAX_OF(a.connections, b.connections)};
}

void byte_periods_add(const struct byte_periods *periods, double bytes, struct spread when)
{
    const size_t end = spread_end(when, periods->length_ns);
    for (size_t i = spread_first(when, periods->length_ns); i < end; i++)
        periods->bytes[i % periods->count] += bytes * spread_share(when, periods->length_ns, i);
}

void load_meter_free(struct load_meter *meter)
{
    ARRAY_FREE(&meter->minutes);
}

static void add_to_minute(struct load_meter *meter, struct load *minute, struct load load,
                          double share)
{
    minute->bytes_per_s += share * load.bytes_per_s;
    minute->requests_per_s += share * load.requests_per_s;
    minute->connections += share * load.connections;
    meter->peak = load_max(meter->peak, *minute);
}

static void add_spread(struct load_meter *meter, struct load load, struct spread when)
{
    const double minutes = (double)(when.to_ns - when.from_ns) / MINUTE_NS;
    const size_t end = spread_end(when, MINUTE_NS);
    while (meter->minutes.count < end)
        ARRAY_PUSH(&meter->minutes, (struct load){0});
    for (size_t i = spread_first(when, MINUTE_NS); i < end; i++)
        add_to_minute(meter, &meter->minutes.items[i], load,
                      minutes * spread_share(when, MINUTE_NS, i));
    meter->until_ns = when.to_ns;
}

void load_meter_add(struct load_meter *meter, struct load load, int64_t now_ns)
{
    if (now_ns <= meter->until_ns)
        return;
    const struct spread when = {meter->until_ns, now_ns, meter->spread_ns};
    if (meter->periods.bytes != NULL && load.bytes_per_s > 0)
        byte_periods_add(&meter->periods,
                         load.bytes_per_s * (double)(now_ns - meter->until_ns) / NS_PER_S, when);
    if (meter->spread_ns > 0) {
        add_spread(meter, load, when);
        return;
    }
    while (meter->until_ns < now_ns) {
        const int64_t left_ns = MINUTE_NS - meter->until_ns % MINUTE_NS;
        const int64_t span_ns = MIN_OF(left_ns, now_ns - meter->until_ns);
        add_to_minute(meter, &meter->this_minute, load, (double)span_ns / MINUTE_NS);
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
