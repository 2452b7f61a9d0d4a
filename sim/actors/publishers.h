/* What a cell's clients sync from: its own protocol, and the one that they may fall back on. */
#pragma once

#include "sim/sync/memo.h"

/* The way by which a client gets a source's objects: the cell's protocol, or rsync after a failure.
 */
enum route { ROUTE_USUAL, ROUTE_FALLBACK, ROUTE_COUNT };

/* What the servers show over one protocol, and the syncs that were worked out against that. */
struct route_service {
    struct published *published;
    struct sync_memo *memo;
};

/* What clients were shown from a date on; or, without steps, that a host's sessions end then. */
struct showing {
    int64_t date_s;
    const struct step *step;
    const struct step *fallback_step;
    size_t restarted_host;
};

struct publishers {
    struct route_service services[ROUTE_COUNT];
    /* Few cells need the fallback, so it is opened, and shown this step, only when one does. */
    const struct step *fallback_step;
    ARRAY(struct showing) shown; /* so far, for an outside client to be shown in turn */
};

/* With the baseline published. NULL on failure. */
struct publishers *publishers_new(const struct published_setup *setup, struct error *err);
/* NULL is allowed. */
void publishers_free(struct publishers *publishers);

static inline struct published *publishers_usual(const struct publishers *publishers)
{
    return publishers->services[ROUTE_USUAL].published;
}

/* Shows clients a step over each route, at a time that does not go back. */
bool publishers_show(struct publishers *publishers, const struct step *step,
                     const struct step *fallback_step, int64_t now_s, struct error *err);
/* A host starts new sessions when it is next shown, which is at this date. */
void publishers_restart(struct publishers *publishers, size_t host, int64_t date_s);
/* Brings the fallback's service up to date. The protocol must have one. */
bool publishers_open_fallback(struct publishers *publishers, struct error *err);
