/* Whether a protocol suffices for a kind of client: can it start, does it keep up, and up to what
 * size. */
#pragma once

#include "sim/actors/cycle.h"

enum cold_start { COLD_START_OK, COLD_START_FALLBACK, COLD_START_FAILED };

/* Each member holds the worst over all kinds of client. Start it as `{deadline_s}`, 0 for none. */
struct verdict {
    double deadline_s;
    enum cold_start cold_start;
    double cold_start_ms;
    struct error cold_start_reason;
    double cycle_ms;
    double used; /* of the poll interval or deadline, as a share */
    /* The largest share of any limit that is used, and that limit's name */
    double strain;
    const char *strained;
    double object_strain; /* apart, since objects do not grow as the rest does */
};

void verdict_add_cold_start(struct verdict *verdict, const struct client *client,
                            const struct cycle *cycle, double duration_ms);
void verdict_add_cycle(struct verdict *verdict, const struct client *client,
                       const struct cycle *cycle, double duration_ms);
void verdict_add_rrdp_file(struct verdict *verdict, const struct client *client, uint64_t bytes);
/* The record borrows from the verdict. */
void verdict_record(const struct verdict *verdict, struct record *record);
