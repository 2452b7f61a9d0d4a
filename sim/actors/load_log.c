#include "sim/actors/load_log.h"

#include "base/clock.h"
#include "base/utc.h"

#define MINUTE_NS ((int64_t)MINUTE_S * NS_PER_S)

void load_log_add(struct load_log *log, enum protocol_family family, struct transport_load load,
                  int64_t start_ns, int64_t end_ns)
{
    end_ns = MAX_OF(end_ns, start_ns + 1);
    for (int64_t from_ns = start_ns; from_ns < end_ns;) {
        const int64_t minute = from_ns / MINUTE_NS;
        const int64_t to_ns = MIN_OF((minute + 1) * MINUTE_NS, end_ns);
        const double share = (double)(to_ns - from_ns) / (double)(end_ns - start_ns);
        while (log->count <= (size_t)minute)
            ARRAY_PUSH(log, (struct minute_load){0});
        struct transport_load *sum = &log->items[minute].of[family];
        sum->bytes += share * load.bytes;
        sum->requests += share * load.requests;
        sum->connection_s += share * load.connection_s;
        sum->refusals += share * load.refusals;
        from_ns = to_ns;
    }
}
