/*
 * What an Erik relay fetches from the repositories. It follows them as the ideal client would, from
 * sizes alone, and over a link that takes no time.
 */
#pragma once

#include "sim/actors/relying_party.h"

struct relay;

/* For the relay that serves `published`, compressing if its `client` does. NULL on failure. */
struct relay *relay_new(const struct published *published, const struct client_kind *client,
                        bool starts_empty, struct error *err);
/* Puts it in sync with the repositories, at no cost. */
void relay_catch_up(struct relay *relay);
/* A host's repositories start new sessions when they next publish. */
void relay_restart(struct relay *relay, size_t host);

/* In the rest, NULL is a protocol that has no relay. */
void relay_free(struct relay *relay);
/* The repositories publish a step. */
bool relay_follow(struct relay *relay, const struct step *step, int64_t now_s, struct error *err);
/* It fetches from the hosts that are up at this time. Without `conditions`, all are. */
bool relay_poll(struct relay *relay, const struct server_conditions *conditions, int64_t time_s,
                struct error *err);
/* All that it has fetched; NULL for none. */
const struct ledger *relay_ledger(const struct relay *relay);
