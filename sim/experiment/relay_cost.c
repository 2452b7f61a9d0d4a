#include "sim/experiment/relay_cost.h"

#include "sim/experiment/timeline_run.h"

struct cell relay_cost_cell(const struct cell *cell)
{
    static const enum option_id downstream[] = {
        OPTION_POLL_S,     OPTION_CLIENTS, OPTION_CLIENT_CLASSES, OPTION_COLD_STARTS,
        OPTION_DEADLINE_S, OPTION_CDN,     OPTION_RSYNC_SLOTS,    OPTION_SERVER_RATE_BPS};
    struct cell upstream = *cell;
    for (size_t i = 0; i < COUNT_OF(downstream); i++)
        cell_set(&upstream, downstream[i], (struct value){0});
    cell_set(&upstream, OPTION_PROTOCOL, value_text(cell->protocol->upstream));
    return upstream;
}

static bool work_out(const struct protocol_run *protocol, struct relay_cost *cost,
                     struct error *err)
{
    const struct cell_actors *actors = &protocol->actors;
    struct relay *relay =
        relay_new(publishers_usual(actors->publishers), actors->clients.items, true, err);
    cost->is_known = relay != NULL && publication_schedule_relay(protocol->schedule, relay, err);
    if (cost->is_known)
        cost->ledger = *relay_ledger(relay);
    relay_free(relay);
    return cost->is_known;
}

static bool work_out_and_unlock(const struct timeline_run *run, struct relay_cost *cost,
                                struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && !cost->is_known && i < run->parts.count; i++) {
        if (has_relay(&run->protocols[i]))
            ok = work_out(&run->protocols[i], cost, err);
    }
    pthread_mutex_unlock(&cost->lock);
    return ok;
}

bool relay_cost_start(const struct timeline_run *run, struct relay_cost *cost, struct error *err)
{
    return pthread_mutex_trylock(&cost->lock) != 0 || work_out_and_unlock(run, cost, err);
}

bool relay_cost_finish(const struct timeline_run *run, struct relay_cost *cost, struct error *err)
{
    pthread_mutex_lock(&cost->lock);
    return work_out_and_unlock(run, cost, err);
}
