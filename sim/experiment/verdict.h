/* Whether a protocol suffices for its clients: can they start, do they keep up, and up to what
 * size. */
#pragma once

#include "sim/actors/poll_result.h"
#include "sim/record/record.h"

enum cold_start { COLD_START_OK, COLD_START_FALLBACK, COLD_START_FAILED };

/* What a cycle must fit. */
struct poll_limits {
    int64_t poll_s;
    int64_t deadline_s; /* 0 for none */
};

/* Each member holds the worst so far. `{0}` has seen no poll. */
struct verdict {
    enum cold_start cold_start;
    double cold_start_ms;
    struct error cold_start_reason;
    double cycle_ms;
    double cycle_utilisation; /* of the poll interval or deadline */
    /* The largest share of any limit that is used, and that limit's name */
    double utilisation;
    const char *nearest_limit;
    double object_utilisation; /* apart, since objects do not grow as the rest does */
    enum cause object_limit;
};

void verdict_add_cold_start(struct verdict *verdict, const struct client_kind *client,
                            const struct poll_result *poll);
void verdict_add_cycle(struct verdict *verdict, const struct poll_result *poll,
                       struct poll_limits limits);
void verdict_add_rrdp_file(struct verdict *verdict, const struct client_kind *client,
                           uint64_t bytes);
/* The record has its counts of polls. It borrows from `reason`, which this writes. */
void verdict_record(const struct verdict *verdict, struct record *record, struct error *reason);
/* Makes each part of a row's verdict the worse of two seeds'. It borrows the other's text. */
void verdict_take_worse(struct value *row, const struct value *other);
