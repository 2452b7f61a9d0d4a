#include "protocols/common/ledger.h"

#include <math.h>

void ledger_charge_body(struct ledger *ledger, uint64_t sent_bytes, uint64_t decoded_bytes,
                        const uint64_t object_bytes[OBJECT_TYPE_COUNT])
{
    const double sent_per_decoded = decoded_bytes ? (double)sent_bytes / (double)decoded_bytes : 0;
    uint64_t rest = sent_bytes;
    for (size_t type = 0; type < OBJECT_TYPE_COUNT; type++) {
        if (object_bytes[type] == 0)
            continue;
        const uint64_t share = (uint64_t)llround((double)object_bytes[type] * sent_per_decoded);
        ledger_charge(ledger, (unsigned)type, 0, MIN_OF(share, rest));
        rest -= MIN_OF(share, rest);
    }
    ledger_charge(ledger, PURPOSE_METADATA, 0, rest);
}

static void add_traffic(struct traffic *traffic, const struct traffic *other, double share)
{
    traffic->payload += (uint64_t)(share * (double)other->payload);
    traffic->http += (uint64_t)(share * (double)other->http);
    traffic->tls += (uint64_t)(share * (double)other->tls);
}

/* What rounding leaves over goes to metadata, so that the purposes still sum to the payload. */
static void balance(struct ledger *ledger)
{
    uint64_t rest = ledger->up.payload + ledger->down.payload;
    for (size_t type = 0; type < OBJECT_TYPE_COUNT; type++) {
        ledger->payload_by_purpose[type] = MIN_OF(ledger->payload_by_purpose[type], rest);
        rest -= ledger->payload_by_purpose[type];
    }
    ledger->payload_by_purpose[PURPOSE_METADATA] = rest;
}

void ledger_add(struct ledger *ledger, const struct ledger *other, double share)
{
    add_traffic(&ledger->up, &other->up, share);
    add_traffic(&ledger->down, &other->down, share);
    for (size_t type = 0; type < OBJECT_TYPE_COUNT; type++)
        ledger->payload_by_purpose[type] +=
            (uint64_t)(share * (double)other->payload_by_purpose[type]);
    balance(ledger);
    ledger->requests +=
        MAX_OF((uint64_t)ceil(share * (double)other->requests), other->requests > 0);
    ledger->connections +=
        MAX_OF((uint64_t)ceil(share * (double)other->connections), other->connections > 0);
    for (size_t kind = 0; kind < RESPONSE_KIND_COUNT; kind++) {
        const struct responses *more = &other->responses[kind];
        ledger->responses[kind].count += (uint64_t)ceil(share * (double)more->count);
        ledger->responses[kind].body_bytes += (uint64_t)(share * (double)more->body_bytes);
    }
    ledger->not_found += (uint64_t)(share * (double)other->not_found);
    ledger->round_trips = MAX_OF(ledger->round_trips, other->round_trips);
}

/* A ledger is counters and nothing else. */
union counters {
    struct ledger ledger;
    uint64_t of[sizeof(struct ledger) / sizeof(uint64_t)];
};

void ledger_sum_add(struct ledger_sum *sum, const struct ledger *ledger, double weight)
{
    const union counters counters = {*ledger};
    for (size_t i = 0; i < COUNT_OF(sum->of); i++)
        sum->of[i] += weight * (double)counters.of[i];
}

struct ledger ledger_sum_scaled(const struct ledger_sum *sum, double factor)
{
    union counters counters;
    for (size_t i = 0; i < COUNT_OF(sum->of); i++)
        counters.of[i] = (uint64_t)llround(factor * sum->of[i]);
    balance(&counters.ledger);
    return counters.ledger;
}
