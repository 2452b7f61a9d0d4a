/* What one poll came to for one relying party: every sync, retry and fallback in it. */
#pragma once

#include "sim/actors/transfer.h"

/* How a client got over a fault, but for its fallback. A later one outranks an earlier one. */
enum recovery {
    RECOVERY_NONE,
    RECOVERY_RETRY,
    RECOVERY_SNAPSHOT,
    RECOVERY_SECOND_RELAY,
    RECOVERY_NEXT_POLL
};

struct cost {
    double bytes;
    double ms;
};

/* `{0}` is one in which nothing has happened. */
struct poll_result {
    struct ledger ledger;
    struct ledger anchors; /* of the trust anchors' certificates, which `ledger` leaves out */
    struct sync_contents contents;
    uint64_t floor_bytes; /* see sim/sync/floor.h */
    struct sync_detours detours;
    struct measured measured;
    double transfer_ms;
    /* The widest that any of its syncs' paces have these */
    int64_t sooner_ns;
    int64_t later_ns;
    double cycle_ms; /* with the trust anchors before, and the signature checks that follow */
    double timeout_share;
    uint64_t refusals;
    uint64_t forced_snapshot_bytes; /* of syncs that took a snapshot, and not at random */
    struct cost waste;              /* of a fault */

    bool failed;    /* a repository is still out of date */
    bool is_behind; /* and a fault is the cause */
    bool is_wrong;  /* it failed, and not by any limit */
    bool fell_back;
    /* A timer of its own made it skip a source, fall back, or take a snapshot at random. */
    bool went_by_clock;
    /* On a link, one of several repositories was tried again while the others went on. */
    bool has_staggered_retry;
    enum recovery recovery;
    enum cause limit;    /* the gravest that it met, even if a fallback made up for it */
    struct error reason; /* why it is wrong, or else what that limit was */
};

/* Adds the costs of a transfer that has ended. Its contents count only if asked for. */
void poll_add_transfer(struct poll_result *poll, const struct transfer *transfer,
                       const struct ledger *ledger, bool counts_contents);
/* Adds a later poll of the same state. The outcome becomes the later one's. */
void poll_append(struct poll_result *poll, const struct poll_result *later);
/* Takes the other's limit and reason, if they are graver. */
void poll_take_gravest(struct poll_result *poll, const struct poll_result *other);

struct cost poll_cost(const struct poll_result *poll);
/* What a fault wasted: the cost beyond `spared`, and at least that of attempts that brought
 * nothing. */
struct cost poll_waste(const struct poll_result *poll, struct cost faultless);
/* Why real sockets could not run such a poll; NULL if they could. */
const char *poll_cannot_be_emulated(const struct poll_result *poll, const struct protocol *protocol,
                                    const struct fault *fault);

/* Whether real sockets would meet its limit too, if it met one. */
static inline bool poll_limit_is_emulated(const struct poll_result *poll)
{
    return poll->limit == CAUSE_NONE || cause_has(poll->limit, IS_EMULATED);
}
