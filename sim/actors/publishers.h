/* What a cell's clients sync from: its own protocol, and the one that they may fall back on. */
#pragma once

#include "sim/sync/memo.h"

enum route { ROUTE_USUAL, ROUTE_FALLBACK, ROUTE_COUNT };

struct offer {
    struct published *published;
    struct sync_memo *memo;
};

struct publishers {
    struct offer offers[ROUTE_COUNT];
    /* Few cells need the fallback, so it is opened, and shown this step, only when one does. */
    const struct step *fallback_step;
};

/* With the baseline published. NULL on failure. */
struct publishers *publishers_new(const struct published_setup *setup, struct error *err);
/* NULL is allowed. */
void publishers_free(struct publishers *publishers);

static inline struct published *publishers_usual(const struct publishers *publishers)
{
    return publishers->offers[ROUTE_USUAL].published;
}

/* Shows clients a step over each route, at a time that does not go back. */
bool publishers_show(struct publishers *publishers, const struct step *step,
                     const struct step *fallback_step, int64_t now_s, struct error *err);
/* Brings the fallback's offer up to date. The protocol must have one. */
bool publishers_open_fallback(struct publishers *publishers, struct error *err);
