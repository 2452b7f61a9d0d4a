#include "sim/experiment/poll_record.h"

#include <math.h>

bool poll_is_hypothetical(const struct cell *cell, const struct client_kind *client)
{
    return !cell->protocol->is_deployed && strcmp(client->name, CLIENT_IDEAL) != 0;
}

struct record poll_record_start(const struct cell *cell, const struct clients *clients,
                                const struct link *link)
{
    const struct protocol *protocol = cell->protocol;
    struct record record = cell_record(cell);
    bool is_hypothetical = false;
    const bool has_dictionaries = clients_use_dictionaries(clients, protocol);
    for (size_t i = 0; i < clients->count; i++)
        is_hypothetical |= poll_is_hypothetical(cell, &clients->items[i]);
    record.of[FIELD_HYPOTHETICAL] = value_flag(is_hypothetical);
    const struct parameters parameters = cell_parameters(cell);
    record.of[FIELD_NONSTANDARD] = value_flag(protocol_is_nonstandard(protocol, &parameters) ||
                                              cell_has_proposed_objects(cell) ||
                                              (has_dictionaries && protocol->extends_dictionaries));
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

/* What it fell back on last, as a record spells it; NULL for nothing. */
static const char *fallback_name(const struct poll_result *poll, const struct protocol *protocol)
{
    static const char *const names[] = {NULL, "retry", "snapshot", "second-relay", "next-poll"};
    return poll->fell_back ? protocol->fallback : names[poll->recovery];
}

static void set_outcome(struct record *record, const struct poll_result *poll, struct error *reason)
{
    const struct value suite = record->of[FIELD_SUITE];
    *reason = poll->reason;
    if (!poll->is_wrong && cause_has(poll->limit, DEPENDS_ON_SUITE) &&
        !value_is(suite, SUITE_ORIGINAL))
        error_set(reason, "under %s, %s", row_suite_words(record->of).text, poll->reason.message);
    record_set_outcome(record, poll->failed ? reason->message : NULL);
    if (poll->is_wrong)
        return;
    record->of[FIELD_FALLBACK] =
        value_text(fallback_name(poll, protocol_find(record->of[FIELD_PROTOCOL].text)));
    record->of[FIELD_LIMIT] = value_text(cause_name(poll->limit));
    record->of[FIELD_REASON] =
        value_text(poll->limit != CAUSE_NONE || poll->failed ? reason->message : NULL);
}

static struct value time_of(double ms)
{
    return value_real(round(ms * 10) / 10);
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

void poll_record_measured(struct record *record, const struct measured *measured, double time_ms)
{
    record->of[FIELD_PAYLOAD_BASIS] = record->of[FIELD_WIRE_BASIS] = value_text("counted");
    record->of[FIELD_TIME_BASIS] = value_text("measured");
    record->of[FIELD_CPU_LIMITED] = value_flag(measured->median.is_cpu_limited);
    record->of[FIELD_TIME_MS] = time_of(time_ms);
    if (record->of[FIELD_DURATION_S].kind != VALUE_NULL) {
        record->of[FIELD_SHAPER] = value_text(shaper_kind_name(measured->median.shaper));
        return;
    }
    record->of[FIELD_TIME_MIN_MS] =
        time_of(time_ms - (double)(measured->median.time_ns - measured->shortest_ns) / NS_PER_MS);
    record->of[FIELD_TIME_MAX_MS] =
        time_of(time_ms + (double)(measured->longest_ns - measured->median.time_ns) / NS_PER_MS);
    if (value_number(record->of[FIELD_REPEAT]) > 1) {
        record->of[FIELD_TIME_MEAN_MS] =
            time_of(time_ms + (measured->mean_ns - (double)measured->median.time_ns) / NS_PER_MS);
        record->of[FIELD_TIME_SD_MS] =
            value_real(round_significant(sqrt(measured->variance_ns2) / NS_PER_MS, 4));
    }
    if (record->of[FIELD_RTT_MS].kind != VALUE_NULL)
        set_network(record, &measured->median);
}

void poll_record_contents(struct record *record, const struct poll_result *poll)
{
    const struct sync_contents *contents = &poll->contents;
    record->of[FIELD_REPO_OBJECTS] = value_integer(contents->published.objects);
    record->of[FIELD_REPO_BYTES] = value_integer(contents->published.bytes);
    record->of[FIELD_NEEDED_OBJECTS] = value_integer(contents->needed.objects);
    record->of[FIELD_NEEDED_BYTES] = value_integer(contents->needed.bytes);
    record->of[FIELD_FLOOR_BYTES] = value_integer(poll->floor_bytes);
    record->of[FIELD_UNREACHABLE_OBJECTS] = value_integer(contents->unreachable_objects);
    record->of[FIELD_UNREACHABLE_BYTES] = value_integer(contents->unreachable_bytes);
    if (record->of[FIELD_FROM].kind != VALUE_NULL)
        record->of[FIELD_UNPARSED_OBJECTS] = value_integer(contents->published.unparsed);
    record->of[FIELD_SIGNATURES] = value_integer(contents->needed.signatures);
}

void poll_record_result(struct record *record, const struct poll_result *poll,
                        const struct client_kind *client, struct error *reason)
{
    const double verify_ms = client_verify_ms(client, &poll->contents.needed);
    const bool has_link = record->of[FIELD_RTT_MS].kind != VALUE_NULL;
    set_outcome(record, poll, reason);
    poll_record_contents(record, poll);
    if (!isnan(verify_ms))
        record->of[FIELD_VERIFY_MS] = value_real(round(verify_ms * 1000) / 1000);
    record_set_ledger(record, &poll->ledger);
    if (poll->anchors.requests > 0) {
        record->of[FIELD_ANCHOR_BYTES] = value_integer(ledger_wire_bytes(&poll->anchors));
        record->of[FIELD_ANCHOR_REQUESTS] = value_integer(poll->anchors.requests);
    }
    if (has_link)
        record->of[FIELD_TIME_MS] = time_of(poll->transfer_ms);
    if (poll->sooner_ns > 0 || poll->later_ns > 0) {
        record->of[FIELD_TIME_P10_MS] =
            time_of(fmax(poll->transfer_ms - (double)poll->sooner_ns / NS_PER_MS, 0));
        record->of[FIELD_TIME_P90_MS] =
            time_of(poll->transfer_ms + (double)poll->later_ns / NS_PER_MS);
    }
    if (poll->measured.median.time_ns > 0) {
        poll_record_measured(record, &poll->measured, poll->transfer_ms);
        /* Real rsync's stream is counted, not looked into. */
        if (!protocol_is_http(protocol_find(record->of[FIELD_PROTOCOL].text)))
            record_clear(record, TOPIC_PURPOSES);
    }
    if (record->of[FIELD_FAULT].kind == VALUE_NULL)
        return;
    record->of[FIELD_FAULTS] = value_real((double)poll->detours.faults);
    record->of[FIELD_WASTED_BYTES] = value_integer((uint64_t)llround(poll->waste.bytes));
    /* Waiting for a busy server is not the fault's doing, and cannot be told from it. */
    if (has_link && record->of[FIELD_SERVER_RATE_BPS].kind == VALUE_NULL &&
        record->of[FIELD_RSYNC_SLOTS].kind == VALUE_NULL)
        record->of[FIELD_WASTED_MS] = time_of(poll->waste.ms);
}

void poll_record_stand_ins(struct record *record, struct stand_in_count count)
{
    if (count.objects == 0 && record->of[FIELD_STAND_IN_OBJECTS].kind == VALUE_NULL)
        return;
    const double share = (double)count.bytes / (double)MAX_OF(count.all_bytes, 1U);
    record->of[FIELD_STAND_IN_OBJECTS] = value_integer(count.objects);
    record->of[FIELD_STAND_IN_BYTES] = value_integer(count.bytes);
    record->of[FIELD_STAND_IN_SHARE] = value_real(round_significant(share, 4));
    record->of[FIELD_SILENT_CAS] = value_integer(count.silent_cas);
    record->of[FIELD_STAND_IN_EFFECT] = value_text(
        "Cold starts, snapshots and storage rest on stand-ins for files that the archive "
        "never shows. CAs that published nothing and are in no cache are missing, so "
        "those figures and the polls of rsync and Erik may be too low.");
    if (value_is(record->of[FIELD_PAYLOAD_BASIS], "counted"))
        record->of[FIELD_PAYLOAD_BASIS] = value_text("modelled");
}

void poll_record_relay(struct record *record, const struct ledger *ledger)
{
    if (ledger == NULL)
        return;
    record->of[FIELD_UPSTREAM_BYTES] = value_integer(ledger_wire_bytes(ledger));
    record->of[FIELD_UPSTREAM_REQUESTS] = value_integer(ledger->requests);
}

void poll_record_unsupported(struct record *record, const char *reason)
{
    record->of[FIELD_OUTCOME] = value_text("unsupported");
    record->of[FIELD_REASON] = value_text(reason);
    record_clear(record, TOPIC_BASIS);
}
