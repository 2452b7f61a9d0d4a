/* What an experiment makes go wrong on the serving side, and when. docs/sync.md explains each. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum fault_kind {
    FAULT_NONE,
    /* These strike one HTTP request, or one rsync connection. */
    FAULT_CUT,
    FAULT_CORRUPT,
    FAULT_NOT_FOUND,
    FAULT_UNAVAILABLE,
    FAULT_STALL,
    FAULT_DROP,
    /* These strike one sync of one repository. */
    FAULT_STALE,
    FAULT_EARLY_DELTA,
    FAULT_CHANGED_DELTA,
    FAULT_SERIAL_BACK,
    FAULT_MID_PUBLISH,
    FAULT_TOUCH,
    FAULT_KIND_COUNT
};

/* `{0}` never strikes. */
struct fault {
    enum fault_kind kind;
    double rate;
    uint64_t seed;
    uint64_t attempt; /* a retry draws afresh */
};

/* NULL past the last. */
const char *fault_kind_name(size_t kind);
/* Reads KIND or KIND:RATE into the first two members. */
bool fault_parse(struct span text, struct fault *fault, struct error *err);

/* The same for the same arguments, whatever else happens and in whichever order. */
bool fault_strikes(const struct fault *fault, int64_t now_s, struct span target);

/* Whether it ends an rsync connection partway. */
static inline bool fault_breaks_off(enum fault_kind kind)
{
    return kind == FAULT_CUT || kind == FAULT_DROP || kind == FAULT_STALL;
}

/* Whether it turns an rsync client away, which is then no request. */
static inline bool fault_refuses(enum fault_kind kind)
{
    return kind == FAULT_NOT_FOUND || kind == FAULT_UNAVAILABLE;
}

/* Whether it changes what an rsync client meets. */
static inline bool fault_strikes_rsync(enum fault_kind kind)
{
    return (kind != FAULT_NONE && kind <= FAULT_DROP) || kind == FAULT_MID_PUBLISH ||
           kind == FAULT_TOUCH;
}

/* Whether a real rsync daemon can show it to any client, connection by connection. */
static inline bool fault_suits_daemon(enum fault_kind kind)
{
    return fault_breaks_off(kind) || fault_refuses(kind);
}

/* Whether the server shows something that it published earlier. */
static inline bool fault_shows_the_past(enum fault_kind kind)
{
    return kind == FAULT_STALE || kind == FAULT_SERIAL_BACK || kind == FAULT_MID_PUBLISH;
}

/* Whether it undoes something that the client must have seen first. */
static inline bool fault_follows_a_sync(enum fault_kind kind)
{
    return kind == FAULT_CHANGED_DELTA || kind == FAULT_SERIAL_BACK;
}
