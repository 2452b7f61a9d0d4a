/* Fills in a record from what a poll, or a timeline of them, came to. */
#pragma once

#include "sim/actors/cycle.h"
#include "sim/sync/emulate.h"

/* A cell's axes, its link unless that is NULL, and how its figures are got. */
struct record poll_record_start(const struct cell *cell, const struct clients *clients,
                                const struct link *link);
/* The outcome, the contents and the costs. The record borrows from `reason`, which this writes. */
void poll_record_cycle(struct record *record, const struct cycle *cycle,
                       const struct client *client, struct error *reason);
/* What a real run measured, after the above. `rsync_round_trips` are the simulation's. */
void poll_record_emulated(struct record *record, const struct emulated *result,
                          const struct protocol *protocol, uint64_t rsync_round_trips,
                          bool has_link);
void poll_record_unsupported(struct record *record, const char *reason);

/* What checking these signatures takes on one core; NAN if that is unknown. */
double client_verify_ms(const struct client *client, const struct inventory *inventory);
