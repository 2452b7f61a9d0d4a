/* The clients, publishers and relay that a cell calls for, set up at the baseline. */
#pragma once

#include "sim/actors/relay.h"
#include "sim/config/workload.h"

struct cell_actors {
    struct clients clients;
    struct workload workload;
    struct publishers *publishers;
    struct relay *relay; /* only for Erik in a scenario of a measured shape; otherwise NULL */
    struct fault fault;
    struct sync_backend model; /* the simulating back end, of the cell's fidelity */
    struct body_cache *own_bodies;
};

/* `bodies` serves unless the cell uses sockets. The actors are freed whatever the outcome. */
bool cell_actors_open(struct cell_actors *actors, const struct cell *cell, struct corpus *corpus,
                      struct body_cache *bodies, struct error *err);
void cell_actors_free(struct cell_actors *actors);

/* For a poll by the cell's first client, with the cell's fault, on its simulating back end. */
struct poll_setup cell_actors_poll(const struct cell_actors *actors, const struct link *link);
/* The back end that the cell's records are to come from. */
struct sync_backend cell_backend(const struct cell *cell);

/* Fills `{0}` caches by a cold start over the cell's protocol, for other cells to start from. */
bool cell_sync_from_empty(const struct cell *cell, struct corpus *corpus, struct body_cache *bodies,
                          struct caches *caches, struct error *err);
