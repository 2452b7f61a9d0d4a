#include "sim/experiment/series_log.h"

#include "base/utc.h"
#include "sim/results/series.h"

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
    const int64_t minute_ns = (int64_t)MINUTE_S * NS_PER_S;
    const struct spread when = {poll->start_ns, poll->start_ns + 1, poll->spread_ns};
    const size_t end = spread_end(when, minute_ns);
    while (log->count < end)
        ARRAY_PUSH(log, (struct poll_sums){0});
    for (size_t minute = spread_first(when, minute_ns); minute < end; minute++) {
        struct ended_poll part = *poll;
        part.weight *= spread_share(when, minute_ns, minute);
        poll_sums_add(&log->items[minute], &part);
    }
}

static void add_means(struct buf *out, const struct poll_sums *sums)
{
    const double polls = sums->polls > 0 ? sums->polls : 1;
    buf_printf(out, ",%.6g,%.0f,%.6g,%.0f,%.4g,%.4g,%.4g,%.1f", sums->polls,
               sums->wire_bytes / polls, sums->requests / polls, sums->obsolete_bytes / polls,
               sums->snapshot_fallbacks / polls, sums->fallback_polls / polls,
               sums->failed_polls / polls, sums->cycle_ms / polls);
}

static void add_load(struct buf *out, const struct transport_load *load)
{
    buf_printf(out, ",%.0f,%.6g,%.4g,%.6g", load->bytes, load->requests,
               load->connection_s / MINUTE_S, load->refusals);
}

static bool is_idle(const struct transport_load *load)
{
    return load->requests + load->refusals + load->connection_s == 0;
}

void series_log_write(const struct series_log *log, const struct load_log *load, struct buf *out)
{
    for (size_t i = 0; i < SERIES_COLUMN_COUNT; i++)
        buf_printf(out, "%s%c", series_columns[i].name, i + 1 < SERIES_COLUMN_COUNT ? ',' : '\n');
    for (size_t minute = 0; minute < MAX_OF(log->count, load->count); minute++) {
        const struct poll_sums sums =
            minute < log->count ? log->items[minute] : (struct poll_sums){0};
        const struct minute_load carried =
            minute < load->count ? load->items[minute] : (struct minute_load){0};
        const struct transport_load *of = carried.of;
        if (sums.polls == 0 && is_idle(&of[FAMILY_RSYNC]) && is_idle(&of[FAMILY_RRDP]) &&
            is_idle(&of[FAMILY_ERIK]))
            continue;
        buf_printf(out, "%zu", minute * MINUTE_S);
        add_means(out, &sums);
        add_load(out, &of[FAMILY_RSYNC]);
        add_load(out, &of[FAMILY_RRDP]);
        add_load(out, &of[FAMILY_ERIK]);
        buf_add_byte(out, '\n');
    }
}
