#include "sim/experiment/series_log.h"

#include "base/utc.h"

void poll_sums_add(struct poll_sums *sums, const struct ended_poll *poll)
{
    const struct poll_result *result = poll->result;
    sums->polls += poll->weight;
    sums->wire_bytes += poll->weight * (double)ledger_wire_bytes(&result->ledger);
    sums->requests += poll->weight * (double)result->ledger.requests;
    sums->obsolete_bytes += poll->weight * (double)result->detours.obsolete_bytes;
    sums->snapshot_fallbacks += poll->weight * (double)result->detours.snapshot_fallbacks;
    sums->fallback_polls += poll->weight * result->fell_back;
    sums->failed_polls += poll->weight * result->failed;
    sums->cycle_ms += poll->weight * result->cycle_ms;
}

void series_log_add(struct series_log *log, const struct ended_poll *poll)
{
    const size_t minute = (size_t)(poll->start_ns / NS_PER_S / MINUTE_S);
    while (log->count <= minute)
        ARRAY_PUSH(log, (struct poll_sums){0});
    poll_sums_add(&log->items[minute], poll);
}

void series_log_write(const struct series_log *log, struct buf *out)
{
    buf_add_text(out, "time_s,polls,wire_bytes,requests,obsolete_bytes,snapshot_fallbacks,"
                      "fallback_polls,failed_polls,cycle_ms\n");
    for (size_t minute = 0; minute < log->count; minute++) {
        const struct poll_sums *sums = &log->items[minute];
        if (sums->polls > 0)
            buf_printf(out, "%zu,%.6g,%.0f,%.6g,%.0f,%.4g,%.4g,%.4g,%.1f\n", minute * MINUTE_S,
                       sums->polls, sums->wire_bytes / sums->polls, sums->requests / sums->polls,
                       sums->obsolete_bytes / sums->polls, sums->snapshot_fallbacks / sums->polls,
                       sums->fallback_polls / sums->polls, sums->failed_polls / sums->polls,
                       sums->cycle_ms / sums->polls);
    }
}
