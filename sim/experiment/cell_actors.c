#include "sim/experiment/cell_actors.h"

/* Bodies for real sockets are encoded before the clock starts; small ones, up to this much. */
#define EMULATED_BODY_BYTES (UINT64_C(4) << 30)

bool cell_actors_open(struct cell_actors *actors, const struct cell *cell, struct corpus *corpus,
                      struct body_cache *bodies, struct error *err)
{
    *actors =
        (struct cell_actors){.model = cell_is_estimated(cell) ? sizes_backend() : bytes_backend()};
    if (!workload_open(&actors->workload, cell, corpus, err) ||
        !cell_clients(cell, &actors->clients, err) || !cell_fault(cell, &actors->fault, err))
        return false;
    if (cell_uses_sockets(cell)) {
        actors->own_bodies =
            body_cache_new((struct body_cache_limits){EMULATED_BODY_BYTES, KEEP_ALL});
        bodies = actors->own_bodies;
    }
    const struct published_setup setup = {.protocol = cell->protocol,
                                          .corpus = corpus,
                                          .bodies = bodies,
                                          .is_estimated = cell_is_estimated(cell),
                                          .is_timeline = cell_is_timeline(cell),
                                          .retentions = actors->workload.retentions.items,
                                          .parameters = cell_parameters(cell),
                                          .expected_fault = actors->fault.kind};
    const bool has_relay = setup.protocol->upstream != NULL && !setup.is_timeline &&
                           cell->has.shape && cell->shape->scales;
    actors->publishers = publishers_new(&setup, err);
    if (actors->publishers == NULL)
        return false;
    if (!has_relay)
        return true;
    actors->relay = relay_new(publishers_usual(actors->publishers), actors->clients.items,
                              cell->scenario == SCENARIO_INITIAL, err);
    return actors->relay != NULL;
}

void cell_actors_free(struct cell_actors *actors)
{
    relay_free(actors->relay);
    body_cache_free(actors->own_bodies);
    publishers_free(actors->publishers);
    workload_free(&actors->workload);
}

struct poll_setup cell_actors_poll(const struct cell_actors *actors, const struct link *link)
{
    return (struct poll_setup){.client = actors->clients.items,
                               .link = link,
                               .publishers = actors->publishers,
                               .backend = actors->model,
                               .fault = actors->fault};
}

struct sync_backend cell_backend(const struct cell *cell)
{
    if (!cell_is_emulated(cell))
        return cell_is_estimated(cell) ? sizes_backend() : bytes_backend();
    return sockets_backend(cell->shaper, cell->repeat);
}

bool cell_sync_from_empty(const struct cell *cell, struct corpus *corpus, struct body_cache *bodies,
                          struct caches *caches, struct error *err)
{
    struct client_kind client;
    struct poll_result result;
    struct poll_setup setup = {.client = &client, .backend = bytes_backend()};
    if (!client_ideal(&client, COMPRESSION_NONE, err))
        return false;
    setup.publishers =
        publishers_new(&(struct published_setup){.protocol = cell->protocol,
                                                 .corpus = corpus,
                                                 .bodies = bodies,
                                                 .parameters = cell_parameters(cell)},
                       err);
    if (setup.publishers == NULL)
        return false;
    const bool ok = poll_alone(&setup, 0, NULL, caches, &result, err);
    publishers_free(setup.publishers);
    return ok;
}
