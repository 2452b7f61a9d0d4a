/* What a sync cost, by direction and layer, and by what the bytes were for. */
#pragma once

#include "corpus/catalogue/file_set.h"

/* An object type, or the protocol's own messages: lists, indexes, envelopes and greetings. */
enum { PURPOSE_METADATA = OBJECT_TYPE_COUNT, PURPOSE_COUNT };

struct traffic {
    uint64_t payload; /* HTTP bodies as sent, or rsync's stream */
    uint64_t http;    /* headers and framing */
    uint64_t tls;     /* handshakes and record overhead */
};

/* What a server's log can tell apart. */
enum response_kind {
    RESPONSE_OTHER,
    RESPONSE_NOTIFICATION,
    RESPONSE_UNMODIFIED,
    RESPONSE_DELTA,
    RESPONSE_SNAPSHOT,
    RESPONSE_KIND_COUNT
};

struct responses {
    uint64_t count;
    uint64_t body_bytes;
};

struct ledger {
    struct traffic up;
    struct traffic down;
    /* Sums to the payload of both directions. */
    uint64_t payload_by_purpose[PURPOSE_COUNT];
    uint64_t requests;
    struct responses responses[RESPONSE_KIND_COUNT]; /* of HTTP */
    uint64_t not_found;
    uint64_t connections;
    /* The longest chain of waits that depend on one another, handshakes included. */
    uint64_t round_trips;
};

static inline uint64_t traffic_wire_bytes(const struct traffic *traffic)
{
    return traffic->payload + traffic->http + traffic->tls;
}

/* In both directions. */
static inline uint64_t ledger_wire_bytes(const struct ledger *ledger)
{
    return traffic_wire_bytes(&ledger->down) + traffic_wire_bytes(&ledger->up);
}

/* Charges payload in both directions to one purpose. */
static inline void ledger_charge(struct ledger *ledger, unsigned purpose, uint64_t up_bytes,
                                 uint64_t down_bytes)
{
    ledger->up.payload += up_bytes;
    ledger->down.payload += down_bytes;
    ledger->payload_by_purpose[purpose] += up_bytes + down_bytes;
}

/*
 * Charges a response body of `sent_bytes` that decoded to `decoded_bytes`, of which
 * `object_bytes` carried each type. Every type gets its share of what was sent.
 */
void ledger_charge_body(struct ledger *ledger, uint64_t sent_bytes, uint64_t decoded_bytes,
                        const uint64_t object_bytes[OBJECT_TYPE_COUNT]);

/* Adds a share of another's bytes, and of its counts at least one. Round trips take the larger. */
void ledger_add(struct ledger *ledger, const struct ledger *other, double share);

/* A weighted sum of ledgers, round trips too. `{0}` is none. */
struct ledger_sum {
    double of[sizeof(struct ledger) / sizeof(uint64_t)];
};

void ledger_sum_add(struct ledger_sum *sum, const struct ledger *ledger, double weight);
struct ledger ledger_sum_scaled(const struct ledger_sum *sum, double factor);
