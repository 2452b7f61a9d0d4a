#include "sim/experiment/poll_record.h"

#include <math.h>

struct record poll_record_start(const struct cell *cell, const struct clients *clients,
                                const struct link *link)
{
    const struct protocol *protocol = protocol_find(cell->of[OPTION_PROTOCOL].text);
    struct record record = cell_record(cell);
    bool is_hypothetical = false;
    for (size_t i = 0; i < clients->count; i++)
        is_hypothetical |= (protocol->covers == COVERS_ALL_HOSTS) &&
                           strcmp(clients->items[i].name, CLIENT_IDEAL) != 0;
    record.of[FIELD_HYPOTHETICAL] = value_flag(is_hypothetical);
    /* rsync's stream is built message by message, but for the headers of its frames. */
    record.of[FIELD_PAYLOAD_BASIS] =
        value_text(protocol_is_http(protocol) ? "counted" : "modelled");
    record.of[FIELD_WIRE_BASIS] = value_text("modelled");
    if (cell_is_estimated(cell))
        record.of[FIELD_PAYLOAD_BASIS] = record.of[FIELD_WIRE_BASIS] = value_text("estimated");
    if (link == NULL)
        return record;
    record.of[FIELD_TIME_BASIS] = record.of[FIELD_WIRE_BASIS];
    record.of[FIELD_RTT_MS] = value_real(link->rtt_ms);
    record.of[FIELD_RATE_BPS] = value_integer(link->rate_bps);
    record.of[FIELD_LOSS] = value_real(link->loss);
    record.of[FIELD_JITTER_MS] = value_real(link->jitter_ms);
    record.of[FIELD_QUEUE_BYTES] = value_integer(link->queue_bytes);
    return record;
}

double client_verify_ms(const struct client *client, const struct inventory *inventory)
{
    const double given_ms = client->profile.of[CLIENT_VERIFY_MS];
    if (given_ms > 0)
        return given_ms * (double)inventory->signatures;
    return inventory->untimed > 0 ? NAN : inventory->verify_us / 1000;
}

static void set_outcome(struct record *record, const struct cycle *cycle, struct error *reason)
{
    const struct value suite = record->of[FIELD_SUITE];
    *reason = cycle->poll.outcome.reason;
    if (!cycle->is_wrong && cycle->limit >= LIMIT_MIN_RATE && !value_is(suite, "original"))
        error_set(reason, "under %s, %s", suite.text, cycle->poll.outcome.reason.message);
    record_set_outcome(record, cycle->poll.outcome.failed ? reason->message : NULL);
    record->of[FIELD_FALLBACK] = value_text(cycle->is_wrong ? NULL : cycle_fallback_name(cycle));
    if (cycle->is_wrong || cycle->limit == LIMIT_NONE)
        return;
    record->of[FIELD_REASON] = value_text(reason->message);
    record->of[FIELD_LIMIT] = value_text(limit_name(cycle->limit));
}

void poll_record_cycle(struct record *record, const struct cycle *cycle,
                       const struct client *client, struct error *reason)
{
    const struct sync_result *poll = &cycle->poll;
    const double verify_ms = client_verify_ms(client, &poll->contents.needed);
    set_outcome(record, cycle, reason);
    record->of[FIELD_REPO_OBJECTS] = value_integer(poll->contents.published.objects);
    record->of[FIELD_REPO_BYTES] = value_integer(poll->contents.published.bytes);
    record->of[FIELD_NEEDED_OBJECTS] = value_integer(poll->contents.needed.objects);
    record->of[FIELD_NEEDED_BYTES] = value_integer(poll->contents.needed.bytes);
    record->of[FIELD_UNREACHABLE_OBJECTS] = value_integer(poll->contents.unreachable_objects);
    record->of[FIELD_UNREACHABLE_BYTES] = value_integer(poll->contents.unreachable_bytes);
    if (record->of[FIELD_FROM].kind != VALUE_NULL)
        record->of[FIELD_UNPARSED_OBJECTS] = value_integer(poll->contents.published.unparsed);
    record->of[FIELD_SIGNATURES] = value_integer(poll->contents.needed.signatures);
    if (!isnan(verify_ms))
        record->of[FIELD_VERIFY_MS] = value_real(round(verify_ms * 1000) / 1000);
    record_set_ledger(record, &poll->ledger);
    if (record->of[FIELD_RTT_MS].kind != VALUE_NULL)
        record->of[FIELD_TIME_MS] = value_real(cycle->time_ms);
    if (record->of[FIELD_FAULT].kind == VALUE_NULL)
        return;
    record->of[FIELD_FAULTS] = value_real((double)poll->detours.faults);
    record->of[FIELD_WASTED_BYTES] = value_integer((uint64_t)llround(cycle->waste.bytes));
    /* Waiting for a busy server is not the fault's doing, and cannot be told from it. */
    if (record->of[FIELD_RTT_MS].kind != VALUE_NULL &&
        record->of[FIELD_SERVER_RATE_BPS].kind == VALUE_NULL &&
        record->of[FIELD_RSYNC_SLOTS].kind == VALUE_NULL)
        record->of[FIELD_WASTED_MS] = value_real(round(cycle->waste.ms * 10) / 10);
}

static void set_network(struct record *record, const struct measurement *measurement)
{
    const struct network_counts *counts = &measurement->network;
    record->of[FIELD_SHAPER] = value_text(shaper_kind_name(measurement->shaper));
    record->of[FIELD_RTT_MEASURED_MS] = value_real(measurement->least_rtt_us / 1000.0);
    record->of[FIELD_PACKETS_DOWN] = value_integer(counts->packets[PLACE_SERVER]);
    record->of[FIELD_PACKETS_UP] = value_integer(counts->packets[PLACE_CLIENT]);
    record->of[FIELD_IP_DOWN] = value_integer(counts->ip_bytes[PLACE_SERVER]);
    record->of[FIELD_IP_UP] = value_integer(counts->ip_bytes[PLACE_CLIENT]);
    record->of[FIELD_RETRANSMISSIONS] = value_integer(counts->retransmissions);
}

void poll_record_emulated(struct record *record, const struct emulated *result,
                          const struct protocol *protocol, uint64_t rsync_round_trips,
                          bool has_link)
{
    /* Real rsync's stream is counted, not looked into. */
    if (!protocol_is_http(protocol)) {
        record->of[FIELD_ROUND_TRIPS] = value_integer(rsync_round_trips);
        for (size_t purpose = 0; purpose < PURPOSE_COUNT; purpose++)
            record->of[FIELD_PAYLOAD_ROA + purpose] = (struct value){0};
    }
    record->of[FIELD_PAYLOAD_BASIS] = record->of[FIELD_WIRE_BASIS] = value_text("counted");
    record->of[FIELD_TIME_BASIS] = value_text("measured");
    record->of[FIELD_CPU_LIMITED] = value_flag(result->measurement.is_cpu_limited);
    if (record->of[FIELD_DURATION_S].kind != VALUE_NULL) {
        record->of[FIELD_SHAPER] = value_text(shaper_kind_name(result->measurement.shaper));
        return;
    }
    record->of[FIELD_TIME_MS] = record_time(result->measurement.time_ns);
    record->of[FIELD_TIME_MIN_MS] = record_time(result->shortest_ns);
    record->of[FIELD_TIME_MAX_MS] = record_time(result->longest_ns);
    if (has_link)
        set_network(record, &result->measurement);
}

void poll_record_unsupported(struct record *record, const char *reason)
{
    record->of[FIELD_OUTCOME] = value_text("unsupported");
    record->of[FIELD_REASON] = value_text(reason);
    for (enum field field = FIELD_PAYLOAD_BASIS; field <= FIELD_TIME_BASIS; field++)
        record->of[field] = (struct value){0};
}
