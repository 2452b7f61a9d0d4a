#include "sim/record/record.h"

#define AXIS(name, kind, quantity)                                                                 \
    {                                                                                              \
        name, COLUMN_AXIS, kind, quantity                                                          \
    }
#define WORDS(name, role)                                                                          \
    {                                                                                              \
        name, role, VALUE_TEXT, QUANTITY_COUNT                                                     \
    }
#define COUNT(name, role)                                                                          \
    {                                                                                              \
        name, role, VALUE_INTEGER, QUANTITY_COUNT                                                  \
    }
#define BYTES(name, role)                                                                          \
    {                                                                                              \
        name, role, VALUE_INTEGER, QUANTITY_SIZE                                                   \
    }

static const struct column columns[FIELD_COUNT] = {
    [FIELD_SCHEMA] = COUNT("schema", COLUMN_DETAIL),
    [FIELD_CELL] = COUNT("cell", COLUMN_DETAIL),
    [FIELD_KNOB] = WORDS("knob", COLUMN_AXIS),

    [FIELD_FROM] = WORDS("from", COLUMN_AXIS),
    [FIELD_NOW] = WORDS("now", COLUMN_AXIS),
    [FIELD_SHAPE] = WORDS("shape", COLUMN_AXIS),
    [FIELD_ROAS] = COUNT("roas", COLUMN_AXIS),
    [FIELD_CAS] = COUNT("cas", COLUMN_AXIS),
    [FIELD_SCALE] = AXIS("scale", VALUE_REAL, QUANTITY_FACTOR),
    [FIELD_SEED] = COUNT("seed", COLUMN_AXIS),
    [FIELD_SUITE] = WORDS("suite", COLUMN_AXIS),
    [FIELD_TA_SUITE] = WORDS("ta_suite", COLUMN_AXIS),
    [FIELD_CA_SUITE] = WORDS("ca_suite", COLUMN_AXIS),
    [FIELD_EE_SUITE] = WORDS("ee_suite", COLUMN_AXIS),
    [FIELD_MIGRATION] = WORDS("migration", COLUMN_AXIS),
    [FIELD_MIGRATED] = AXIS("migrated", VALUE_REAL, QUANTITY_SHARE),
    [FIELD_SIGN] = WORDS("sign", COLUMN_AXIS),
    [FIELD_AGGREGATE_ROAS] = WORDS("aggregate_roas", COLUMN_AXIS),
    [FIELD_MAX_CA_OBJECTS] = COUNT("max_ca_objects", COLUMN_AXIS),
    [FIELD_SCENARIO] = WORDS("scenario", COLUMN_AXIS),
    [FIELD_CHURN] = AXIS("churn", VALUE_REAL, QUANTITY_SHARE),
    [FIELD_CHURN_KIND] = WORDS("churn_kind", COLUMN_AXIS),
    [FIELD_CHURN_SPREAD] = WORDS("churn_spread", COLUMN_AXIS),
    [FIELD_TARGET_CA] = WORDS("target_ca", COLUMN_AXIS),
    [FIELD_NEW_SUITE] = WORDS("new_suite", COLUMN_AXIS),
    [FIELD_REISSUE_SHARE] = AXIS("reissue_share", VALUE_REAL, QUANTITY_SHARE),
    [FIELD_DURATION_S] = {"duration_s", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_WARM_UP_S] = {"warm_up_s", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_WORKLOAD] = WORDS("workload", COLUMN_AXIS),
    [FIELD_ROA_RATE] = {"roa_rate", COLUMN_AXIS, VALUE_REAL, QUANTITY_SHARE},
    [FIELD_PUBLISHER] = WORDS("publisher", COLUMN_AXIS),
    [FIELD_REISSUE_S] = {"reissue_s", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_EVENT] = WORDS("event", COLUMN_AXIS),
    [FIELD_FAULT] = WORDS("fault", COLUMN_AXIS),
    [FIELD_SET] = WORDS("set", COLUMN_AXIS),
    [FIELD_STEP] = COUNT("step", COLUMN_AXIS),
    [FIELD_CLIENT_MIX] = WORDS("client_mix", COLUMN_AXIS),
    [FIELD_CLIENT] = WORDS("client", COLUMN_AXIS),
    [FIELD_POLL_S] = {"poll_s", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_CLIENTS] = {"clients", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_COUNT},
    [FIELD_CLIENT_CLASSES] = COUNT("client_classes", COLUMN_AXIS),
    [FIELD_COLD_STARTS] = {"cold_starts", COLUMN_AXIS, VALUE_REAL, QUANTITY_SHARE},
    [FIELD_DEADLINE_S] = {"deadline_s", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_RELAY_LAG_S] = {"relay_lag_s", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_CDN] = WORDS("cdn", COLUMN_AXIS),
    [FIELD_SERVER_RATE_BPS] = {"server_rate_bps", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_RATE},
    [FIELD_RSYNC_SLOTS] = {"rsync_slots", COLUMN_AXIS, VALUE_INTEGER, QUANTITY_COUNT},
    [FIELD_PRICE_PER_GB] = AXIS("price_per_gb", VALUE_REAL, QUANTITY_MONEY),
    [FIELD_PRICE_PER_MILLION_REQUESTS] =
        AXIS("price_per_million_requests", VALUE_REAL, QUANTITY_MONEY),
    [FIELD_FIDELITY] = WORDS("fidelity", COLUMN_AXIS),
    [FIELD_COMPRESSION] = WORDS("compression", COLUMN_AXIS),
    [FIELD_HTTP] = WORDS("http", COLUMN_AXIS),
    [FIELD_CONCURRENCY] = COUNT("concurrency", COLUMN_AXIS),
    [FIELD_MODE] = WORDS("mode", COLUMN_AXIS),
    [FIELD_TLS_SUITE] = WORDS("tls_suite", COLUMN_AXIS),
    [FIELD_TLS_KEX] = WORDS("tls_kex", COLUMN_AXIS),
    [FIELD_LINK] = WORDS("link", COLUMN_AXIS),
    [FIELD_RTT_MS] = AXIS("rtt_ms", VALUE_REAL, QUANTITY_DURATION),
    [FIELD_RATE_BPS] = AXIS("rate_bps", VALUE_INTEGER, QUANTITY_RATE),
    [FIELD_LOSS] = AXIS("loss", VALUE_REAL, QUANTITY_SHARE),
    [FIELD_JITTER_MS] = AXIS("jitter_ms", VALUE_REAL, QUANTITY_DURATION),
    [FIELD_QUEUE_BYTES] = AXIS("queue_bytes", VALUE_INTEGER, QUANTITY_SIZE),
    [FIELD_TCP_WINDOW_BYTES] = BYTES("tcp_window_bytes", COLUMN_AXIS),
    [FIELD_SEND_BUFFER_BYTES] = BYTES("send_buffer_bytes", COLUMN_AXIS),
    [FIELD_SHAPER] = WORDS("shaper", COLUMN_AXIS),
    [FIELD_REPEAT] = COUNT("repeat", COLUMN_AXIS),
    [FIELD_PROTOCOL_MIX] = WORDS("protocol_mix", COLUMN_AXIS),
    [FIELD_PROTOCOL] = WORDS("protocol", COLUMN_AXIS),

    [FIELD_OUTCOME] = WORDS("outcome", COLUMN_HEADLINE),
    [FIELD_REASON] = WORDS("reason", COLUMN_HEADLINE),
    [FIELD_LIMIT] = WORDS("limit", COLUMN_HEADLINE),
    [FIELD_FALLBACK] = WORDS("fallback", COLUMN_HEADLINE),
    [FIELD_HYPOTHETICAL] = {"hypothetical", COLUMN_DETAIL, VALUE_FLAG, QUANTITY_COUNT},
    [FIELD_NONSTANDARD] = {"nonstandard", COLUMN_DETAIL, VALUE_FLAG, QUANTITY_COUNT},
    [FIELD_REPO_OBJECTS] = COUNT("repo_objects", COLUMN_HEADLINE),
    [FIELD_REPO_BYTES] = BYTES("repo_bytes", COLUMN_HEADLINE),
    [FIELD_STEP_TIME] = WORDS("step_time", COLUMN_HEADLINE),
    [FIELD_OBJECTS_ADDED] = COUNT("objects_added", COLUMN_HEADLINE),
    [FIELD_OBJECTS_REPLACED] = COUNT("objects_replaced", COLUMN_HEADLINE),
    [FIELD_OBJECTS_WITHDRAWN] = COUNT("objects_withdrawn", COLUMN_HEADLINE),
    [FIELD_NEEDED_OBJECTS] = COUNT("needed_objects", COLUMN_DETAIL),
    [FIELD_NEEDED_BYTES] = BYTES("needed_bytes", COLUMN_HEADLINE),
    [FIELD_UNREACHABLE_OBJECTS] = COUNT("unreachable_objects", COLUMN_HEADLINE),
    [FIELD_UNREACHABLE_BYTES] = BYTES("unreachable_bytes", COLUMN_HEADLINE),
    [FIELD_UNPARSED_OBJECTS] = COUNT("unparsed_objects", COLUMN_HEADLINE),
    [FIELD_SIGNATURES] = COUNT("signatures", COLUMN_HEADLINE),
    [FIELD_VERIFY_MS] = {"verify_ms", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_REQUESTS] = COUNT("requests", COLUMN_HEADLINE),
    [FIELD_NOT_FOUND] = COUNT("not_found", COLUMN_DETAIL),
    [FIELD_CONNECTIONS] = COUNT("connections", COLUMN_DETAIL),
    [FIELD_ROUND_TRIPS] = COUNT("round_trips", COLUMN_HEADLINE),
    [FIELD_PAYLOAD_DOWN] = BYTES("payload_down", COLUMN_HEADLINE),
    [FIELD_PAYLOAD_UP] = BYTES("payload_up", COLUMN_HEADLINE),
    [FIELD_PAYLOAD_BYTES] = BYTES("payload_bytes", COLUMN_HEADLINE),
    [FIELD_WIRE_DOWN] = BYTES("wire_down", COLUMN_HEADLINE),
    [FIELD_WIRE_UP] = BYTES("wire_up", COLUMN_HEADLINE),
    [FIELD_WIRE_BYTES] = BYTES("wire_bytes", COLUMN_HEADLINE),
    [FIELD_TIME_MS] = {"time_ms", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_TIME_MIN_MS] = {"time_min_ms", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_TIME_MAX_MS] = {"time_max_ms", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_TIME_MEAN_MS] = {"time_mean_ms", COLUMN_DETAIL, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_TIME_SD_MS] = {"time_sd_ms", COLUMN_DETAIL, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_TIME_P10_MS] = {"time_p10_ms", COLUMN_DETAIL, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_TIME_P90_MS] = {"time_p90_ms", COLUMN_DETAIL, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_FAULTS] = {"faults", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    [FIELD_WASTED_BYTES] = BYTES("wasted_bytes", COLUMN_HEADLINE),
    [FIELD_WASTED_MS] = {"wasted_ms", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_UPSTREAM_BYTES] = {"upstream_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_SIZE},
    [FIELD_UPSTREAM_REQUESTS] = {"upstream_requests", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    [FIELD_POLLS] = {"polls", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    [FIELD_OBSOLETE_BYTES] = {"obsolete_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_SIZE},
    [FIELD_SNAPSHOT_FALLBACKS] = {"snapshot_fallbacks", COLUMN_HEADLINE, VALUE_REAL,
                                  QUANTITY_FACTOR},
    [FIELD_FALLBACK_POLLS] = {"fallback_polls", COLUMN_DETAIL, VALUE_REAL, QUANTITY_FACTOR},
    [FIELD_FINAL_FALLBACK_SHARE] = {"final_fallback_share", COLUMN_DETAIL, VALUE_REAL,
                                    QUANTITY_SHARE},
    [FIELD_FAILED_POLLS] = {"failed_polls", COLUMN_DETAIL, VALUE_REAL, QUANTITY_FACTOR},
    [FIELD_REFUSALS] = {"refusals", COLUMN_DETAIL, VALUE_REAL, QUANTITY_FACTOR},
    [FIELD_DELAY_MEDIAN_S] = {"delay_median_s", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_DELAY_P95_S] = {"delay_p95_s", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_CACHE_GROWTH_BYTES] = {"cache_growth_bytes", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_SIZE},
    [FIELD_SERVER_EGRESS_BYTES] = {"server_egress_bytes", COLUMN_HEADLINE, VALUE_INTEGER,
                                   QUANTITY_SIZE},
    [FIELD_SERVER_PEAK_BPS] = {"server_peak_bps", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_RATE},
    [FIELD_SERVER_PEAK_REQUESTS] = {"server_peak_requests", COLUMN_HEADLINE, VALUE_REAL,
                                    QUANTITY_FACTOR},
    [FIELD_SERVER_PEAK_CONNECTIONS] = {"server_peak_connections", COLUMN_HEADLINE, VALUE_INTEGER,
                                       QUANTITY_COUNT},
    [FIELD_SERVER_STORAGE_BYTES] = {"server_storage_bytes", COLUMN_HEADLINE, VALUE_INTEGER,
                                    QUANTITY_SIZE},
    [FIELD_SERVER_REQUESTS] = COUNT("server_requests", COLUMN_HEADLINE),
    [FIELD_SERVER_P95_BPS] = {"server_p95_bps", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_RATE},
    [FIELD_MONTHLY_EGRESS_BYTES] = BYTES("monthly_egress_bytes", COLUMN_HEADLINE),
    [FIELD_MONTHLY_REQUESTS] = COUNT("monthly_requests", COLUMN_DETAIL),
    [FIELD_MONTHLY_COST] = {"monthly_cost", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_MONEY},
    [FIELD_REPOSITORY] = WORDS("repository", COLUMN_DETAIL),
    [FIELD_LARGEST_SNAPSHOT_BYTES] = BYTES("largest_snapshot_bytes", COLUMN_DETAIL),
    [FIELD_ORIGIN_BYTES] = BYTES("origin_bytes", COLUMN_HEADLINE),
    [FIELD_ORIGIN_REQUESTS] = COUNT("origin_requests", COLUMN_HEADLINE),
    [FIELD_CDN_HIT_RATIO] = {"cdn_hit_ratio", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_SHARE},
    [FIELD_CDN_DELAY_S] = {"cdn_delay_s", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_PERIOD},
    [FIELD_CDN_FINDING] = WORDS("cdn_finding", COLUMN_DETAIL),
    [FIELD_WARMED_UP_S] = {"warmed_up_s", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_PERIOD},
    [FIELD_PUBLISHED_OBJECTS] = COUNT("published_objects", COLUMN_DETAIL),
    [FIELD_PUBLISHED_MANIFESTS] = COUNT("published_manifests", COLUMN_DETAIL),
    [FIELD_PUBLISHED_DELTAS] = COUNT("published_deltas", COLUMN_DETAIL),
    [FIELD_COLD_START] = WORDS("cold_start", COLUMN_HEADLINE),
    [FIELD_COLD_START_REASON] = WORDS("cold_start_reason", COLUMN_DETAIL),
    [FIELD_COLD_START_MS] = {"cold_start_ms", COLUMN_DETAIL, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_CYCLE_MS] = {"cycle_ms", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_FITS] = {"fits", COLUMN_HEADLINE, VALUE_FLAG, QUANTITY_COUNT},
    [FIELD_HEADROOM] = {"headroom", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_SHARE},
    [FIELD_BREAKS_AT_SCALE] = {"breaks_at_scale", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    [FIELD_BREAKS_BY] = WORDS("breaks_by", COLUMN_HEADLINE),
    [FIELD_WIRE_BYTES_MIN] = {"wire_bytes_min", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_SIZE},
    [FIELD_WIRE_BYTES_MAX] = {"wire_bytes_max", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_SIZE},
    [FIELD_HEADROOM_MIN] = {"headroom_min", COLUMN_DETAIL, VALUE_REAL, QUANTITY_SHARE},
    [FIELD_HEADROOM_MAX] = {"headroom_max", COLUMN_DETAIL, VALUE_REAL, QUANTITY_SHARE},
    [FIELD_BREAKS_AT_SCALE_MIN] = {"breaks_at_scale_min", COLUMN_DETAIL, VALUE_REAL,
                                   QUANTITY_FACTOR},
    [FIELD_BREAKS_AT_SCALE_MAX] = {"breaks_at_scale_max", COLUMN_DETAIL, VALUE_REAL,
                                   QUANTITY_FACTOR},
    [FIELD_CPU_LIMITED] = {"cpu_limited", COLUMN_HEADLINE, VALUE_FLAG, QUANTITY_COUNT},
    [FIELD_RTT_MEASURED_MS] = {"rtt_measured_ms", COLUMN_DETAIL, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_PACKETS_DOWN] = COUNT("packets_down", COLUMN_DETAIL),
    [FIELD_PACKETS_UP] = COUNT("packets_up", COLUMN_DETAIL),
    [FIELD_IP_DOWN] = BYTES("ip_down", COLUMN_DETAIL),
    [FIELD_IP_UP] = BYTES("ip_up", COLUMN_DETAIL),
    [FIELD_RETRANSMISSIONS] = COUNT("retransmissions", COLUMN_DETAIL),
    [FIELD_HTTP_DOWN] = BYTES("http_down", COLUMN_DETAIL),
    [FIELD_HTTP_UP] = BYTES("http_up", COLUMN_DETAIL),
    [FIELD_TLS_DOWN] = BYTES("tls_down", COLUMN_DETAIL),
    [FIELD_TLS_UP] = BYTES("tls_up", COLUMN_DETAIL),
    [FIELD_PAYLOAD_ROA] = BYTES("payload_roa", COLUMN_DETAIL),
    [FIELD_PAYLOAD_MANIFEST] = BYTES("payload_manifest", COLUMN_DETAIL),
    [FIELD_PAYLOAD_CRL] = BYTES("payload_crl", COLUMN_DETAIL),
    [FIELD_PAYLOAD_CERTIFICATE] = BYTES("payload_certificate", COLUMN_DETAIL),
    [FIELD_PAYLOAD_OTHER] = BYTES("payload_other", COLUMN_DETAIL),
    [FIELD_PAYLOAD_METADATA] = BYTES("payload_metadata", COLUMN_DETAIL),
    [FIELD_PAYLOAD_BASIS] = WORDS("payload_basis", COLUMN_DETAIL),
    [FIELD_WIRE_BASIS] = WORDS("wire_basis", COLUMN_DETAIL),
    [FIELD_TIME_BASIS] = WORDS("time_basis", COLUMN_DETAIL),
    [FIELD_BY_PROFILE] = WORDS("by_profile", COLUMN_DETAIL),
    [FIELD_BY_REPOSITORY] = WORDS("by_repository", COLUMN_DETAIL),
    [FIELD_BY_SEED] = WORDS("by_seed", COLUMN_DETAIL),

    [FIELD_COMMAND] = WORDS("command", COLUMN_DETAIL),
    [FIELD_VERIFIED] = WORDS("verified", COLUMN_HEADLINE),
    [FIELD_IDEAL_WIRE_BYTES] = BYTES("ideal_wire_bytes", COLUMN_HEADLINE),
    [FIELD_IDEAL_REQUESTS] = COUNT("ideal_requests", COLUMN_HEADLINE),
    [FIELD_IDEAL_CONNECTIONS] = COUNT("ideal_connections", COLUMN_DETAIL),
    [FIELD_IDEAL_TIME_MS] = {"ideal_time_ms", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_CLIENT_CPU_MS] = {"client_cpu_ms", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_DURATION},
    [FIELD_CLIENT_PEAK_BYTES] = BYTES("client_peak_bytes", COLUMN_HEADLINE),
    [FIELD_NEEDLESS_SNAPSHOTS] = COUNT("needless_snapshots", COLUMN_DETAIL),
    [FIELD_UNCONDITIONAL_REQUESTS] = COUNT("unconditional_requests", COLUMN_DETAIL),
    [FIELD_UNCOMPRESSED_BYTES] = BYTES("uncompressed_bytes", COLUMN_DETAIL),
    [FIELD_UNREUSED_CONNECTIONS] = COUNT("unreused_connections", COLUMN_DETAIL),
    [FIELD_CLIENT_OUTPUT] = WORDS("client_output", COLUMN_DETAIL),
};

_Static_assert(FIELD_PAYLOAD_METADATA - FIELD_PAYLOAD_ROA == PURPOSE_METADATA - OBJECT_ROA,
               "each purpose has a field");

const struct column *record_column(enum field field)
{
    return &columns[field];
}

struct sheet record_sheet(void)
{
    return (struct sheet){
        .columns = columns, .column_count = FIELD_COUNT, .spare_count = RECORD_SPARE_VALUES};
}

struct record record_new(void)
{
    return (struct record){.of[FIELD_SCHEMA] = value_integer(RECORD_SCHEMA)};
}

void record_set_payload(struct record *record, uint64_t down_bytes, uint64_t up_bytes)
{
    record->of[FIELD_PAYLOAD_DOWN] = value_integer(down_bytes);
    record->of[FIELD_PAYLOAD_UP] = value_integer(up_bytes);
    record->of[FIELD_PAYLOAD_BYTES] = value_integer(down_bytes + up_bytes);
}

void record_set_ledger(struct record *record, const struct ledger *ledger)
{
    record_set_payload(record, ledger->down.payload, ledger->up.payload);
    record->of[FIELD_REQUESTS] = value_integer(ledger->requests);
    record->of[FIELD_NOT_FOUND] = value_integer(ledger->not_found);
    record->of[FIELD_CONNECTIONS] = value_integer(ledger->connections);
    record->of[FIELD_ROUND_TRIPS] = value_integer(ledger->round_trips);
    record_set_wire(record, traffic_wire_bytes(&ledger->down), traffic_wire_bytes(&ledger->up));
    record->of[FIELD_HTTP_DOWN] = value_integer(ledger->down.http);
    record->of[FIELD_HTTP_UP] = value_integer(ledger->up.http);
    record->of[FIELD_TLS_DOWN] = value_integer(ledger->down.tls);
    record->of[FIELD_TLS_UP] = value_integer(ledger->up.tls);
    for (size_t purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        record->of[FIELD_PAYLOAD_ROA + purpose] =
            value_integer(ledger->payload_by_purpose[purpose]);
}

void record_set_outcome(struct record *record, const char *failure)
{
    record->of[FIELD_OUTCOME] = value_text(failure != NULL ? "failed" : "ok");
    record->of[FIELD_REASON] = value_text(failure);
}

bool record_is_wrong(const struct value *row)
{
    return value_is(row[FIELD_OUTCOME], "failed") && row[FIELD_LIMIT].kind == VALUE_NULL;
}

void record_set_wire(struct record *record, uint64_t down_bytes, uint64_t up_bytes)
{
    record->of[FIELD_WIRE_DOWN] = value_integer(down_bytes);
    record->of[FIELD_WIRE_UP] = value_integer(up_bytes);
    record->of[FIELD_WIRE_BYTES] = value_integer(down_bytes + up_bytes);
}

struct value record_time(int64_t time_ns)
{
    const int64_t tenths_of_ms = (time_ns + 50000) / 100000;
    return value_real((double)tenths_of_ms / 10);
}
