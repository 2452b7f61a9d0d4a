#include "sim/experiment/poll_log.h"

#include <math.h>

#include "base/utc.h"

struct logged_poll {
    /* Polls are alike if all of these are the same. */
    int64_t period;
    const struct client_kind *client;
    const struct protocol *protocol;
    uint64_t requests;
    uint64_t wire_bytes;
    uint64_t snapshots;
    enum cause limit;
    bool has_failed;
    bool is_cold;
    bool fell_back;

    int64_t start_ns; /* of the first */
    double weight;
    double weighted_ms;
};

struct poll_log poll_log_for(int64_t duration_s)
{
    const int64_t days = (duration_s + DAY_S - 1) / DAY_S;
    return (struct poll_log){.period_ns = days * MINUTE_S * NS_PER_S, .merges_at = POLL_LOG_ROWS};
}

void poll_log_free(struct poll_log *log)
{
    ARRAY_FREE(&log->polls);
}

/* 0 for polls that are alike. */
static int order_by_kind(const struct logged_poll *a, const struct logged_poll *b)
{
    const int orders[] = {
        ORDER_OF(a->period, b->period),         ORDER_OF(a->client->index, b->client->index),
        ORDER_OF(a->requests, b->requests),     ORDER_OF(a->wire_bytes, b->wire_bytes),
        ORDER_OF(a->snapshots, b->snapshots),   ORDER_OF(a->limit, b->limit),
        ORDER_OF(a->has_failed, b->has_failed), ORDER_OF(a->is_cold, b->is_cold),
        ORDER_OF(a->fell_back, b->fell_back)};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return strcmp(a->protocol->name, b->protocol->name);
}

static int compare_kinds(const void *left, const void *right)
{
    const struct logged_poll *a = left;
    const struct logged_poll *b = right;
    const int order = order_by_kind(a, b);
    return order != 0 ? order : ORDER_OF(a->start_ns, b->start_ns);
}

static int compare_starts(const void *left, const void *right)
{
    const struct logged_poll *a = left;
    const struct logged_poll *b = right;
    return a->start_ns != b->start_ns ? ORDER_OF(a->start_ns, b->start_ns) : order_by_kind(a, b);
}

/* Adds a poll to the log's last row, if that is alike and rows are being shared. */
static void append(struct poll_log *log, struct logged_poll poll)
{
    struct logged_poll *last =
        log->polls.count > 0 ? &log->polls.items[log->polls.count - 1] : NULL;
    if (!log->is_merging || last == NULL || order_by_kind(last, &poll) != 0) {
        ARRAY_PUSH(&log->polls, poll);
        return;
    }
    last->start_ns = MIN_OF(last->start_ns, poll.start_ns);
    last->weight += poll.weight;
    last->weighted_ms += poll.weighted_ms;
}

static void merge_alike(struct poll_log *log)
{
    const size_t count = log->polls.count;
    ARRAY_SORT(&log->polls, compare_kinds);
    log->is_merging = true;
    log->polls.count = 0;
    for (size_t i = 0; i < count; i++)
        append(log, log->polls.items[i]);
    log->merges_at = 2 * log->polls.count + POLL_LOG_ROWS;
}

void poll_log_add(struct poll_log *log, const struct protocol *protocol,
                  const struct ended_poll *poll)
{
    const struct poll_result *result = poll->result;
    if (log->polls.count == log->merges_at)
        merge_alike(log);
    append(log, (struct logged_poll){.period = poll->start_ns / log->period_ns,
                                     .client = poll->client,
                                     .protocol = protocol,
                                     .requests = result->ledger.requests,
                                     .wire_bytes = ledger_wire_bytes(&result->ledger),
                                     .snapshots = result->detours.snapshot_fallbacks,
                                     .limit = result->is_wrong ? CAUSE_NONE : result->limit,
                                     .has_failed = result->failed,
                                     .is_cold = poll->is_cold,
                                     .fell_back = result->fell_back,
                                     .start_ns = poll->start_ns,
                                     .weight = poll->weight,
                                     .weighted_ms = poll->weight * result->transfer_ms});
}

void poll_log_record(struct poll_log *log, struct child_rows *rows)
{
    if (log->is_merging)
        merge_alike(log);
    ARRAY_SORT(&log->polls, compare_starts);
    struct value row[FIELD_COUNT] = {0};
    for (size_t i = 0; i < log->polls.count; i++) {
        const struct logged_poll *poll = &log->polls.items[i];
        row[FIELD_START_S] = value_real(round((double)poll->start_ns / NS_PER_MS) / 1000);
        row[FIELD_CLIENT] = value_text(poll->client->name);
        row[FIELD_PROTOCOL] = value_text(poll->protocol->name);
        row[FIELD_WEIGHT] = value_real(round_significant(poll->weight, 12));
        row[FIELD_OUTCOME] = value_text(poll->has_failed ? "failed" : "ok");
        row[FIELD_LIMIT] = value_text(cause_name(poll->limit));
        row[FIELD_COLD] = value_flag(poll->is_cold);
        row[FIELD_FELL_BACK] = value_flag(poll->fell_back);
        row[FIELD_SNAPSHOT_FALLBACKS] = value_real((double)poll->snapshots);
        row[FIELD_REQUESTS] = value_integer(poll->requests);
        row[FIELD_WIRE_BYTES] = value_integer(poll->wire_bytes);
        row[FIELD_TIME_MS] = value_real(round(poll->weighted_ms / poll->weight * 10) / 10);
        child_rows_add(rows, TABLE_POLLS, row);
    }
}
