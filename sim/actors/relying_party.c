/* When a relying party starts each sync. task.c says what it does once one has ended. */
#include "sim/actors/relying_party.h"

#include <math.h>

#include "sim/actors/task.h"

static struct engine *engine_of(const struct relying_party *party)
{
    return party->access.engine;
}

static bool is_pending(const struct task_list *tasks, size_t source)
{
    return source < tasks->count && tasks->items[source].state != TASK_DONE;
}

static bool takes_all_at_once(const struct relying_party *party, const struct published *published)
{
    return party->setup->backend.is_real || published->setup.protocol->covers == COVERS_ALL_HOSTS;
}

static bool needs_slot(const struct published *published)
{
    return !protocol_is_http(published->setup.protocol);
}

/* Takes a slot, if the protocol needs one, and says why the server refuses instead. */
static bool connect_to(struct relying_party *party, const struct published *published,
                       struct server *server, enum limit *refusal, struct error *err)
{
    const struct poll_setup *setup = party->setup;
    const double slots = floor(server->free_slots + 1e-6);
    if (published->setup.protocol->has_sessions && setup->events != NULL &&
        events_under_way(setup->events, EVENT_RRDP_OUTAGE, engine_of(party)->now_ns / NS_PER_S))
        *refusal = LIMIT_OUTAGE;
    if (!needs_slot(published) || *refusal != LIMIT_NONE)
        return true;
    if (slots > 0 && slots < party->access.weight - 1e-6 && setup->observer.on_few_slots != NULL &&
        !setup->observer.on_few_slots(party, slots, err))
        return false;
    *refusal = server_take_slots(server, party->access.weight) ? LIMIT_NONE : LIMIT_RSYNC_SLOTS;
    return true;
}

static bool end_transfer(struct transfer *transfer, struct error *err);

static bool start_sync(struct relying_party *party, enum route route,
                       const struct sync_source *sources, size_t count, struct error *err)
{
    const struct poll_setup *setup = party->setup;
    const struct offer *offer = &setup->publishers->offers[route];
    const struct protocol *protocol = offer->published->setup.protocol;
    struct task_list *tasks = &party->tasks[route];
    struct sync_request request = {
        .client = setup->client, .sources = sources, .source_count = count, .link = setup->link};
    /* Neither the fallback nor a second relay has faults. */
    const uint32_t attempts = tasks->items[sources[0].index].attempts;
    if (route == ROUTE_USUAL && setup->fault.kind != FAULT_NONE &&
        (attempts == 0 || protocol->second_host == NULL)) {
        request.fault = setup->fault;
        request.fault.attempt = attempts;
    }
    struct transfer_setup replay = {
        .published = offer->published,
        .settings = client_settings(setup->client, protocol),
        .access = &party->access,
        .server = &setup->servers->items[offer->published->sources[sources[0].index].server],
        .on_end = end_transfer};
    if (!connect_to(party, offer->published, replay.server, &replay.refusal, err))
        return false;
    replay.sync = replay.refusal != LIMIT_NONE
                      ? sync_new_refused(offer->published, &request, err)
                      : sync_memo_get(offer->memo, &setup->backend, &request, err);
    struct transfer *transfer = replay.sync != NULL ? transfer_start(&replay, err) : NULL;
    sync_release(replay.sync);
    if (transfer == NULL)
        return false;
    LIST_INSERT_HEAD(&party->transfers, transfer, siblings);
    for (size_t i = 0; i < count; i++) {
        struct task *task = &tasks->items[sources[i].index];
        const uint32_t parent = offer->published->parents[sources[i].index];
        if (task->state == TASK_QUEUED && parent < tasks->count && count == 1)
            task->round_trips = MAX_OF(task->round_trips, tasks->items[parent].round_trips);
        task_set_state(tasks, task, TASK_RUNNING);
    }
    return true;
}

/* Starts the syncs of a route that are due, and lowers `wake_ns` to when a sleeping one will be. */
static bool start_due(struct relying_party *party, enum route route, int64_t *wake_ns,
                      struct error *err)
{
    struct task_list *tasks = &party->tasks[route];
    if (tasks->waiting == 0)
        return true;
    if (route == ROUTE_FALLBACK && !publishers_open_fallback(party->setup->publishers, err))
        return false;
    const struct published *published = party->setup->publishers->offers[route].published;
    const uint32_t at_once =
        client_settings(party->setup->client, published->setup.protocol)->syncs_at_once;
    const bool is_joint = takes_all_at_once(party, published);
    ARRAY(struct sync_source) joint = {0};
    bool ok = true;
    for (size_t i = 0, unseen = tasks->waiting; ok && unseen > 0; i++) {
        const struct task *task = &tasks->items[i];
        if (task->state != TASK_QUEUED && task->state != TASK_SLEEPING)
            continue;
        unseen--;
        if (task->state == TASK_SLEEPING && task->wake_ns > engine_of(party)->now_ns) {
            *wake_ns = MIN_OF(*wake_ns, task->wake_ns);
            continue;
        }
        const struct sync_source source = {i, party->caches.of[route].items[i].cache};
        if (is_joint)
            ok = ARRAY_PUSH(&joint, source) || fail_memory(err);
        else if (task->state == TASK_SLEEPING || ((at_once == 0 || tasks->busy < at_once) &&
                                                  !is_pending(tasks, published->parents[i])))
            ok = start_sync(party, route, &source, 1, err);
    }
    ok = ok && (joint.count == 0 || start_sync(party, route, joint.items, joint.count, err));
    ARRAY_FREE(&joint);
    return ok;
}

/* Checks whose time is unknown are left out. */
static void check_signatures(struct relying_party *party)
{
    const struct client *client = party->setup->client;
    const struct published *published = publishers_usual(party->setup->publishers);
    const double verify_ms =
        client_verify_ms(client, client->profile.revalidates ? &published->inventory
                                                             : &party->result.contents.needed);
    party->result.transfer_ms =
        (double)(engine_of(party)->now_ns - party->poll_start_ns) / NS_PER_MS;
    party->is_polling = false;
    timer_set(engine_of(party), &party->check_timer,
              isnan(verify_ms) ? 0 : verify_ms * NS_PER_MS / MAX_OF(client->profile.threads, 1));
}

static bool end_poll(struct timer *timer, struct error *err)
{
    struct relying_party *party = OWNER_OF(timer, struct relying_party, check_timer);
    party->result.cycle_ms = (double)(engine_of(party)->now_ns - party->poll_start_ns) / NS_PER_MS;
    return party->setup->observer.on_end(party, err);
}

static bool go_on(struct timer *timer, struct error *err)
{
    struct relying_party *party = OWNER_OF(timer, struct relying_party, wake_timer);
    int64_t wake_ns = INT64_MAX;
    if (!start_due(party, ROUTE_USUAL, &wake_ns, err) ||
        !start_due(party, ROUTE_FALLBACK, &wake_ns, err))
        return false;
    if (wake_ns < INT64_MAX)
        timer_set(engine_of(party), timer, (double)(wake_ns - engine_of(party)->now_ns));
    else if (LIST_EMPTY(&party->transfers))
        check_signatures(party);
    return true;
}

static void drop_transfer(struct transfer *transfer)
{
    if (needs_slot(transfer->setup.published) && transfer->setup.refusal == LIMIT_NONE)
        server_return_slots(transfer->setup.server, transfer->setup.access->weight);
    LIST_REMOVE(transfer, siblings);
    transfer_free(transfer);
}

static bool end_transfer(struct transfer *transfer, struct error *err)
{
    struct relying_party *party = OWNER_OF(transfer->setup.access, struct relying_party, access);
    const bool ok = tasks_conclude(party, transfer, err);
    drop_transfer(transfer);
    timer_set(engine_of(party), &party->wake_timer, 0);
    return ok;
}

/*
 * Works the sources out before their turns come: real bytes for speed, and a single scenario's
 * estimates so that the link, which orders the turns, cannot change them.
 */
static bool prepare_syncs(struct relying_party *party, struct error *err)
{
    const struct poll_setup *setup = party->setup;
    const struct offer *offer = &setup->publishers->offers[ROUTE_USUAL];
    const size_t count = party->tasks[ROUTE_USUAL].count;
    const struct published_setup *published = &offer->published->setup;
    if (count < 2 || (published->is_estimated && published->is_timeline) ||
        takes_all_at_once(party, offer->published))
        return true;
    struct sync_source *sources = calloc(count, sizeof *sources);
    for (size_t i = 0; sources != NULL && i < count; i++)
        sources[i] = (struct sync_source){i, party->caches.of[ROUTE_USUAL].items[i].cache};
    const bool ok = sources != NULL
                        ? sync_memo_prepare(offer->memo, &setup->backend,
                                            &(struct sync_request){.client = setup->client,
                                                                   .sources = sources,
                                                                   .source_count = count},
                                            err)
                        : fail_memory(err);
    free(sources);
    return ok;
}

bool relying_party_poll(struct relying_party *party, struct error *err)
{
    struct task_list *tasks = &party->tasks[ROUTE_USUAL];
    party->result = (struct poll_result){0};
    party->poll_start_ns = engine_of(party)->now_ns;
    party->is_polling = true;
    tasks->count = party->tasks[ROUTE_FALLBACK].count = 0;
    if (!tasks_extend(party, ROUTE_USUAL, err))
        return false;
    for (size_t i = 0; i < tasks->count; i++)
        task_set_state(tasks, &tasks->items[i], TASK_QUEUED);
    return prepare_syncs(party, err) && go_on(&party->wake_timer, err);
}

struct relying_party *relying_party_new(const struct poll_setup *setup, const struct caches *caches,
                                        double weight, struct error *err)
{
    struct relying_party *party = malloc(sizeof *party);
    if (party == NULL) {
        error_set(err, "out of memory");
        return NULL;
    }
    *party = (struct relying_party){.setup = setup,
                                    .wake_timer = {.rank = RANK_USUAL, .fire = go_on},
                                    .check_timer = {.rank = RANK_USUAL, .fire = end_poll}};
    access_link_init(&party->access, setup->servers->engine,
                     setup->link != NULL ? link_payload_rate(setup->link) : INFINITY, weight);
    if (caches_clone(&party->caches, caches, err))
        return party;
    relying_party_free(party);
    return NULL;
}

void relying_party_free(struct relying_party *party)
{
    if (party == NULL)
        return;
    for (struct transfer *transfer = LIST_FIRST(&party->transfers), *next; transfer != NULL;
         transfer = next) {
        next = LIST_NEXT(transfer, siblings);
        drop_transfer(transfer);
    }
    timer_cancel(engine_of(party), &party->wake_timer);
    timer_cancel(engine_of(party), &party->check_timer);
    access_link_free(&party->access);
    for (enum route route = 0; route < ROUTE_COUNT; route++)
        ARRAY_FREE(&party->tasks[route]);
    caches_free(&party->caches);
    free(party);
}

static bool copy_tasks(struct task_list *copy, const struct task_list *original)
{
    bool ok = true;
    for (size_t i = 0; ok && i < original->count; i++)
        ok = ARRAY_PUSH(copy, original->items[i]);
    copy->waiting = original->waiting;
    copy->busy = original->busy;
    return ok;
}

struct relying_party *relying_party_split(struct relying_party *party, double weight,
                                          struct error *err)
{
    struct relying_party *part = relying_party_new(party->setup, &party->caches, weight, err);
    if (part == NULL)
        return NULL;
    part->poll_start_ns = party->poll_start_ns;
    part->result = party->result;
    part->is_polling = party->is_polling;
    bool ok = true;
    for (enum route route = 0; ok && party->is_polling && route < ROUTE_COUNT; route++)
        ok = copy_tasks(&part->tasks[route], &party->tasks[route]) || fail_memory(err);
    struct transfer *transfer;
    LIST_FOREACH(transfer, &party->transfers, siblings)
    transfer_pause(transfer);
    party->access.weight -= weight;
    LIST_FOREACH(transfer, &party->transfers, siblings)
    {
        struct transfer *copy = ok ? transfer_copy(transfer, &part->access, err) : NULL;
        transfer_resume(transfer);
        if ((ok = copy != NULL)) {
            LIST_INSERT_HEAD(&part->transfers, copy, siblings);
            transfer_resume(copy);
        }
    }
    if (party->is_polling)
        timer_set(engine_of(party), &part->wake_timer, 0);
    if (ok)
        return part;
    relying_party_free(part);
    return NULL;
}

static bool do_nothing(struct relying_party *party, struct error *err)
{
    (void)party, (void)err;
    return true;
}

bool poll_alone(const struct poll_setup *setup, int64_t start_ns, double server_rate_bps,
                struct caches *caches, struct poll_result *result, struct error *err)
{
    const struct corpus *corpus = publishers_usual(setup->publishers)->setup.corpus;
    struct engine engine = {.now_ns = start_ns};
    struct poll_setup alone = *setup;
    struct relying_party *party = NULL;
    alone.observer = (struct poll_observer){.on_end = do_nothing};
    const bool ok = (alone.servers = servers_new(&engine, corpus->hosts.count, server_rate_bps,
                                                 INFINITY, err)) != NULL &&
                    (party = relying_party_new(&alone, caches, 1, err)) != NULL &&
                    relying_party_poll(party, err) && engine_run(&engine, err);
    if (ok) {
        const struct caches before = *caches;
        *caches = party->caches;
        party->caches = before;
        *result = party->result;
    }
    relying_party_free(party);
    servers_free(alone.servers);
    engine_free(&engine);
    return ok;
}
