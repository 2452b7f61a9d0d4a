/* What stopped a sync, or sent it a longer way; and words for that. causes.def is the table. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum cause {
    CAUSE_NONE,
#define CAUSE(identifier, ...) CAUSE_##identifier,
#include "protocols/common/causes.def"
#undef CAUSE
    CAUSE_COUNT
};

enum cause_trait {
    /* It sends an RRDP client to the snapshot. Any other cause leaves a cache out of date. */
    TAKES_SNAPSHOT = 1 << 0,
    IS_EMULATED = 1 << 1,      /* real sockets would meet it too */
    IS_RETRIED = 1 << 2,       /* by most clients */
    IS_TRANSIENT = 1 << 3,     /* and so is retried by a client that retries only those */
    DEPENDS_ON_SUITE = 1 << 4, /* so a record's reason names the suite */
};

/* As a record's `limit` spells it; NULL for none. */
const char *cause_name(enum cause cause);
/* Whole sentences, in Markdown. */
const char *cause_meaning(enum cause cause);
bool cause_has(enum cause cause, enum cause_trait trait);
/* Any cause is graver than none. */
bool cause_is_graver(enum cause cause, enum cause other);

/* What a reason may mention, all borrowed. A cause that a client itself finds needs only `rules`.
 */
struct cause_facts {
    const struct client_rules *rules;
    const struct sync_result *result;
    const char *client;
    const char *protocol;
    const char *host;
    uint64_t down_bytes; /* of that host's part of the sync */

    /* The client's limits that the simulator applies for it */
    int64_t snapshot_within_s;
    int64_t timeout_s;
    int64_t fetch_deadline_s;
    double min_rate_bps;
    uint64_t max_manifest_entries;
    uint64_t max_object_bytes;

    /* The publisher's */
    int64_t kept_deltas_s;
    uint64_t most_kept_deltas;
};

/* For a cause that TAKES_SNAPSHOT, it is only the clause that says why. */
void cause_explain(enum cause cause, const struct cause_facts *facts, struct error *reason);
