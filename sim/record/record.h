/* The result record: one flat row for each cell of an experiment. docs/records.md explains each. */
#pragma once

#include "protocols/common/ledger.h"
#include "sim/record/sheet.h"

/* Fields may be added under one number. It rises if one is ever removed, or changes its meaning. */
enum { RECORD_SCHEMA = 1 };

#define OUTCOME_NOT_VERIFIED "not verified"
/* The `protocol` of a record that has a mix of them. */
#define PROTOCOL_MIXED "mix"
/* The `knob` of the record that the others of --vary each are set against. */
#define KNOB_BASELINE "baseline"
/* The `repository` that stands for the Erik relay. */
#define REPOSITORY_RELAY "Erik relay"

enum field {
    FIELD_SCHEMA,
    FIELD_CELL,
    FIELD_KNOB,

    FIELD_FROM,
    FIELD_NOW,
    FIELD_SHAPE,
    FIELD_ROAS,
    FIELD_CAS,
    FIELD_SCALE,
    FIELD_SEED,
    FIELD_SUITE,
    FIELD_TA_SUITE,
    FIELD_CA_SUITE,
    FIELD_EE_SUITE,
    FIELD_MIGRATION,
    FIELD_MIGRATED,
    FIELD_SIGN,
    FIELD_AGGREGATE_ROAS,
    FIELD_MAX_CA_OBJECTS,
    FIELD_SCENARIO,
    FIELD_CHURN,
    FIELD_CHURN_KIND,
    FIELD_CHURN_SPREAD,
    FIELD_TARGET_CA,
    FIELD_NEW_SUITE,
    FIELD_REISSUE_SHARE,
    FIELD_DURATION_S,
    FIELD_WARM_UP_S,
    FIELD_WORKLOAD,
    FIELD_ROA_RATE,
    FIELD_PUBLISHER,
    FIELD_REISSUE_S,
    FIELD_EVENT,
    FIELD_FAULT,
    FIELD_SET,
    FIELD_STEP,
    FIELD_CLIENT_MIX,
    FIELD_CLIENT,
    FIELD_POLL_S,
    FIELD_CLIENTS,
    FIELD_CLIENT_CLASSES,
    FIELD_COLD_STARTS,
    FIELD_DEADLINE_S,
    FIELD_RELAY_LAG_S,
    FIELD_CDN,
    FIELD_SERVER_RATE_BPS,
    FIELD_RSYNC_SLOTS,
    FIELD_PRICE_PER_GB,
    FIELD_PRICE_PER_MILLION_REQUESTS,
    FIELD_FIDELITY,
    FIELD_COMPRESSION,
    FIELD_HTTP,
    FIELD_CONCURRENCY,
    FIELD_MODE,
    FIELD_TLS_SUITE,
    FIELD_TLS_KEX,
    FIELD_LINK,
    FIELD_RTT_MS,
    FIELD_RATE_BPS,
    FIELD_LOSS,
    FIELD_JITTER_MS,
    FIELD_QUEUE_BYTES,
    FIELD_TCP_WINDOW_BYTES,
    FIELD_SEND_BUFFER_BYTES,
    FIELD_SHAPER,
    FIELD_REPEAT,
    FIELD_PROTOCOL_MIX,
    FIELD_PROTOCOL,

    FIELD_OUTCOME,
    FIELD_REASON,
    FIELD_LIMIT,
    FIELD_FALLBACK,
    FIELD_HYPOTHETICAL,
    FIELD_NONSTANDARD,
    FIELD_REPO_OBJECTS,
    FIELD_REPO_BYTES,
    FIELD_STEP_TIME,
    FIELD_OBJECTS_ADDED,
    FIELD_OBJECTS_REPLACED,
    FIELD_OBJECTS_WITHDRAWN,
    FIELD_NEEDED_OBJECTS,
    FIELD_NEEDED_BYTES,
    FIELD_UNREACHABLE_OBJECTS,
    FIELD_UNREACHABLE_BYTES,
    FIELD_UNPARSED_OBJECTS,
    FIELD_SIGNATURES,
    FIELD_VERIFY_MS,
    FIELD_REQUESTS,
    FIELD_NOT_FOUND,
    FIELD_CONNECTIONS,
    FIELD_ROUND_TRIPS,
    FIELD_PAYLOAD_DOWN,
    FIELD_PAYLOAD_UP,
    FIELD_PAYLOAD_BYTES,
    FIELD_WIRE_DOWN,
    FIELD_WIRE_UP,
    FIELD_WIRE_BYTES,
    FIELD_TIME_MS,
    FIELD_TIME_MIN_MS,
    FIELD_TIME_MAX_MS,
    FIELD_TIME_MEAN_MS,
    FIELD_TIME_SD_MS,
    FIELD_TIME_P10_MS,
    FIELD_TIME_P90_MS,
    FIELD_FAULTS,
    FIELD_WASTED_BYTES,
    FIELD_WASTED_MS,
    FIELD_UPSTREAM_BYTES,
    FIELD_UPSTREAM_REQUESTS,
    FIELD_POLLS,
    FIELD_OBSOLETE_BYTES,
    FIELD_SNAPSHOT_FALLBACKS,
    FIELD_FALLBACK_POLLS,
    FIELD_FINAL_FALLBACK_SHARE,
    FIELD_FAILED_POLLS,
    FIELD_REFUSALS,
    FIELD_DELAY_MEDIAN_S,
    FIELD_DELAY_P95_S,
    FIELD_CACHE_GROWTH_BYTES,
    FIELD_SERVER_EGRESS_BYTES,
    FIELD_SERVER_PEAK_BPS,
    FIELD_SERVER_PEAK_REQUESTS,
    FIELD_SERVER_PEAK_CONNECTIONS,
    FIELD_SERVER_STORAGE_BYTES,
    FIELD_SERVER_REQUESTS,
    FIELD_SERVER_P95_BPS,
    FIELD_MONTHLY_EGRESS_BYTES,
    FIELD_MONTHLY_REQUESTS,
    FIELD_MONTHLY_COST,
    FIELD_REPOSITORY,
    FIELD_LARGEST_SNAPSHOT_BYTES,
    FIELD_ORIGIN_BYTES,
    FIELD_ORIGIN_REQUESTS,
    FIELD_CDN_HIT_RATIO,
    FIELD_CDN_DELAY_S,
    FIELD_CDN_FINDING,
    FIELD_WARMED_UP_S,
    FIELD_PUBLISHED_OBJECTS,
    FIELD_PUBLISHED_MANIFESTS,
    FIELD_PUBLISHED_DELTAS,
    FIELD_COLD_START,
    FIELD_COLD_START_REASON,
    FIELD_COLD_START_MS,
    FIELD_CYCLE_MS,
    FIELD_FITS,
    FIELD_HEADROOM,
    FIELD_BREAKS_AT_SCALE,
    FIELD_BREAKS_BY,
    FIELD_WIRE_BYTES_MIN,
    FIELD_WIRE_BYTES_MAX,
    FIELD_HEADROOM_MIN,
    FIELD_HEADROOM_MAX,
    FIELD_BREAKS_AT_SCALE_MIN,
    FIELD_BREAKS_AT_SCALE_MAX,
    FIELD_CPU_LIMITED,
    FIELD_RTT_MEASURED_MS,
    FIELD_PACKETS_DOWN,
    FIELD_PACKETS_UP,
    FIELD_IP_DOWN,
    FIELD_IP_UP,
    FIELD_RETRANSMISSIONS,
    FIELD_HTTP_DOWN,
    FIELD_HTTP_UP,
    FIELD_TLS_DOWN,
    FIELD_TLS_UP,
    /* In the order of a ledger's purposes */
    FIELD_PAYLOAD_ROA,
    FIELD_PAYLOAD_MANIFEST,
    FIELD_PAYLOAD_CRL,
    FIELD_PAYLOAD_CERTIFICATE,
    FIELD_PAYLOAD_OTHER,
    FIELD_PAYLOAD_METADATA,
    FIELD_PAYLOAD_BASIS,
    FIELD_WIRE_BASIS,
    FIELD_TIME_BASIS,
    FIELD_BY_PROFILE,
    FIELD_BY_REPOSITORY,
    FIELD_BY_SEED,

    /* Of an external client */
    FIELD_COMMAND,
    FIELD_VERIFIED,
    FIELD_IDEAL_WIRE_BYTES,
    FIELD_IDEAL_REQUESTS,
    FIELD_IDEAL_CONNECTIONS,
    FIELD_IDEAL_TIME_MS,
    FIELD_CLIENT_CPU_MS,
    FIELD_CLIENT_PEAK_BYTES,
    FIELD_NEEDLESS_SNAPSHOTS,
    FIELD_UNCONDITIONAL_REQUESTS,
    FIELD_UNCOMPRESSED_BYTES,
    FIELD_UNREUSED_CONNECTIONS,
    FIELD_CLIENT_OUTPUT,

    FIELD_COUNT
};

struct record {
    struct value of[FIELD_COUNT];
    struct span series; /* of a timeline, or an external client's requests, as CSV; borrowed */
};

const struct column *record_column(enum field field);
/*
 * An empty sheet whose rows are records' values. Each is followed by RECORD_SPARE_VALUES nulls, in
 * which a report keeps the uncertainty of a row that is a mean of several.
 */
enum { RECORD_SPARE_VALUES = 13 };
struct sheet record_sheet(void);

/* A record that holds only its schema. */
struct record record_new(void);
void record_set_payload(struct record *record, uint64_t down_bytes, uint64_t up_bytes);
void record_set_ledger(struct record *record, const struct ledger *ledger);
/* `ok` if `failure` is NULL. The record borrows the text. */
void record_set_outcome(struct record *record, const char *failure);
/* Whether a row failed, and not by a limit that the experiment set. */
bool record_is_wrong(const struct value *row);
void record_set_wire(struct record *record, uint64_t down_bytes, uint64_t up_bytes);
/* A measured time, in milliseconds to one decimal. */
struct value record_time(int64_t time_ns);
