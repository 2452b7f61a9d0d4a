#include "sim/actors/load_log.h"

#include "base/clock.h"
#include "base/utc.h"
#include "netem/model/spread.h"

#define MINUTE_NS ((int64_t)MINUTE_S * NS_PER_S)

void load_log_add(struct load_log *log, enum protocol_family family, struct transport_load load,
                  int64_t start_ns, int64_t end_ns)
{
    const struct spread when = {start_ns, MAX_OF(end_ns, start_ns + 1), log->spread_ns};
    const size_t end = spread_end(when, MINUTE_NS);
    for (size_t minute = spread_first(when, MINUTE_NS); minute < end; minute++) {
        const double share = spread_share(when, MINUTE_NS, minute);
        while (log->count <= minute)
            ARRAY_PUSH(log, (struct minute_load){0});
        struct transport_load *sum = &log->items[minute].of[family];
        sum->bytes += share * load.bytes;
        sum->requests += share * load.requests;
        sum->connection_s += share * load.connection_s;
        sum->refusals += share * load.refusals;
    }
}
