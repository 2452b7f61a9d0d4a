/* What an Erik relay fetches from the repositories: estimated, as the ideal client of their RRDP.
 */
#pragma once

#include "sim/actors/cycle.h"

/* `{0}` is one that fetches nothing. */
struct upstream {
    struct provider provider;
    struct client client;
    struct caches caches;
    struct ledger ledger;
};

/* For the relay that `relay` stands for. It is freed whatever the outcome. */
bool upstream_open(struct upstream *upstream, const struct provider *relay,
                   const struct client *client, bool starts_empty, struct error *err);
/* Shows it a step, and adds to its ledger if it polls. */
bool upstream_follow(struct upstream *upstream, const struct step *step, int64_t now_s, bool polls,
                     struct error *err);
void upstream_record(const struct upstream *upstream, struct record *record);
void upstream_free(struct upstream *upstream);
