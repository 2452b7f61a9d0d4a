/* The time before a timeline's window: publishers fill their lists, and clients poll uncounted. */
#include "sim/experiment/timeline_run.h"

/* An ideal client keeps up with the publishers, so that others can be given what it holds. */
struct follower {
    struct protocol_run *protocol;
    struct client_kind client;
    struct caches caches;
    uint64_t version;  /* of what it has synced */
    bool keeps_deltas; /* as dictionaries, so that even an estimate must follow each of them */
};

static bool follow(struct follower *follower, struct error *err)
{
    const struct cell_actors *actors = &follower->protocol->actors;
    const struct published *published = publishers_usual(actors->publishers);
    if (published->setup.is_estimated && !follower->keeps_deltas)
        return true;
    if (published->version == follower->version)
        return true;
    follower->version = published->version;
    const struct poll_setup setup = {
        .client = &follower->client, .publishers = actors->publishers, .backend = actors->model};
    struct poll_result result;
    return poll_alone(&setup, 0, NULL, &follower->caches, &result, err);
}

static bool rehearse(void *context, int64_t until_ns, struct error *err)
{
    struct follower *follower = context;
    const struct protocol_run *protocol = follower->protocol;
    if (!follow(follower, err))
        return false;
    struct caches in_sync = caches_in_sync(protocol->actors.publishers, &follower->caches);
    bool ok = true;
    for (size_t i = 0; ok && i < protocol->actors.clients.count; i++)
        ok = population_rehearse(protocol->kinds[i].population, &in_sync, until_ns, err);
    caches_free(&in_sync);
    return ok;
}

bool timeline_warm_up(struct protocol_run *protocol, const struct caches *baseline,
                      struct error *err)
{
    struct timeline_run *run = protocol->run;
    const struct cell_actors *actors = &protocol->actors;
    const struct published *published = publishers_usual(actors->publishers);
    struct follower follower = {.protocol = protocol, .version = published->version};
    struct schedule_setup schedule = {.engine = &run->engine,
                                      .publishers = actors->publishers,
                                      .workload = &actors->workload,
                                      .timeline = &run->settings,
                                      .conditions = run->conditions.items,
                                      .history = run->timeline->history,
                                      .observer = {.on_shown = rehearse, .context = &follower}};
    /* A relay keeps segments by their number, so a quiet host's reach a long way back. */
    if (has_relay(protocol) && !protocol->cell->has.warm_up_s)
        protocol->actors.workload.listed_s = actors->workload.warm_up_s;
    if (has_relay(protocol))
        schedule.lag_s = protocol->cell->relay_lag_s - protocol->hidden_lag_s;
    for (size_t i = 0; i < actors->clients.count; i++)
        schedule.observer.lead_s =
            MAX_OF(schedule.observer.lead_s, population_lead_s(protocol->kinds[i].population));
    const bool has_dictionaries =
        clients_use_dictionaries(&actors->clients, protocol->cell->protocol);
    follower.keeps_deltas = has_dictionaries && protocol->cell->protocol->has_sessions;
    if (follower.keeps_deltas)
        schedule.observer.lead_s = MAX_OF(schedule.observer.lead_s, actors->workload.listed_s);
    if (!client_ideal(&follower.client,
                      has_dictionaries ? COMPRESSION_DICTIONARY : COMPRESSION_NONE, err))
        return false;
    follower.client.index = MOST_CLIENT_KINDS; /* so that the memo keeps its syncs apart */
    follower.caches = caches_in_sync(actors->publishers, baseline);
    protocol->schedule = publication_schedule_new(&schedule, err);
    caches_free(&follower.caches);
    if (protocol->schedule == NULL)
        return false;
    for (size_t i = 0; i < actors->clients.count; i++)
        population_start(protocol->kinds[i].population);
    if (protocol == run->protocols)
        run->first_repo_bytes = published->inventory.bytes;
    return true;
}
