#include "sim/record/record.h"

#include <stdio.h>

#include "base/buf.h"
#include "protocols/common/ledger.h"

static const enum field field_of_purpose[PURPOSE_COUNT] = {
    [OBJECT_ROA] = FIELD_PAYLOAD_ROA,     [OBJECT_MANIFEST] = FIELD_PAYLOAD_MANIFEST,
    [OBJECT_CRL] = FIELD_PAYLOAD_CRL,     [OBJECT_CERTIFICATE] = FIELD_PAYLOAD_CERTIFICATE,
    [OBJECT_OTHER] = FIELD_PAYLOAD_OTHER, [PURPOSE_METADATA] = FIELD_PAYLOAD_METADATA,
};
_Static_assert(PURPOSE_COUNT == 6, "each purpose has a field");

struct sheet record_sheet(void)
{
    return (struct sheet){.columns = field_columns, .column_count = FIELD_COUNT};
}

struct record record_new(void)
{
    return (struct record){.of[FIELD_SCHEMA] = value_integer(RECORD_SCHEMA)};
}

void record_clear(struct record *record, enum field_topic topic)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (field_traits(field)->topic == topic)
            record->of[field] = (struct value){0};
    }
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
        record->of[field_of_purpose[purpose]] = value_integer(ledger->payload_by_purpose[purpose]);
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

void record_widen_ranges(struct value *row, const struct value *sample)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const struct field_traits *traits = field_traits(field);
        if (!field_is_range(field))
            continue;
        const struct value end =
            sample[sample[field].kind != VALUE_NULL ? field : traits->range_of];
        if (end.kind == VALUE_NULL)
            continue;
        const int outwards = traits->over_seeds == SEEDS_MOST ? 1 : -1;
        if (row[field].kind == VALUE_NULL ||
            ORDER_OF(value_number(end), value_number(row[field])) == outwards)
            row[field] = end;
    }
}

struct value record_time(int64_t time_ns)
{
    const int64_t tenths_of_ms = (time_ns + 50000) / 100000;
    return value_real((double)tenths_of_ms / 10);
}

struct suite_words row_suite_words(const struct value *row)
{
    const struct value key = row[FIELD_KEY_BYTES];
    const struct value signature = row[FIELD_SIGNATURE_BYTES];
    SCOPED(buf_free) struct buf sizes = {0};
    if (key.kind != VALUE_NULL)
        buf_printf(&sizes, " with %s B keys", format_count(key.integer).text);
    if (signature.kind != VALUE_NULL)
        buf_printf(&sizes, " %s %s B signatures", sizes.len > 0 ? "and" : "with",
                   format_count(signature.integer).text);
    struct suite_words words;
    (void)snprintf(words.text, sizeof words.text, "%s%s", row[FIELD_SUITE].text, buf_text(&sizes));
    return words;
}

bool row_is_timeline(const struct value *row)
{
    return value_is(row[FIELD_SCENARIO], "timeline");
}

bool row_is_external(const struct value *row)
{
    return value_is(row[FIELD_MODE], MODE_EXTERNAL);
}
