/* Fills in a record from what a poll, or a timeline of them, came to. */
#pragma once

#include "corpus/real/stand_in_count.h"
#include "sim/actors/relay.h"

/* Whether the cell pairs a real validator with a protocol that none ships. */
bool poll_is_hypothetical(const struct cell *cell, const struct client_kind *client);

/* A cell's axes, its link unless that is NULL, and how its figures are got. */
struct record poll_record_start(const struct cell *cell, const struct clients *clients,
                                const struct link *link);
/* The outcome, the contents and the costs. The record borrows from `reason`, which this writes. */
void poll_record_result(struct record *record, const struct poll_result *poll,
                        const struct client_kind *client, struct error *reason);
/* What the relay fetched; nothing if it is NULL. */
void poll_record_relay(struct record *record, const struct ledger *ledger);
void poll_record_unsupported(struct record *record, const char *reason);

/* Two parts of poll_record_result. `time_ms` may hold waits beside what the sockets showed. */
void poll_record_contents(struct record *record, const struct poll_result *poll);
void poll_record_measured(struct record *record, const struct measured *measured, double time_ms);

/* Marks a record that is otherwise complete. Without stand-ins, an unmarked one stays as it is. */
void poll_record_stand_ins(struct record *record, struct stand_in_count count);
