/* When a relying party starts each sync. task.c says what it does once one has ended. */
#include "sim/actors/relying_party.h"

#include <math.h>

#include "base/rng.h"
#include "sim/actors/habits.h"
#include "sim/actors/task.h"

static struct engine *engine_of(const struct relying_party *rp)
{
    return rp->access.engine;
}

static bool is_pending(const struct task_list *tasks, size_t source)
{
    return source < tasks->count && tasks->items[source].state != TASK_DONE;
}

static bool takes_all_at_once(const struct relying_party *rp, const struct published *published)
{
    return rp->setup->backend.is_real || published->setup.protocol->covers == COVERS_ALL_HOSTS;
}

/* What keeps a server from serving a protocol now, if anything. */
static enum cause outage_of(const struct relying_party *rp, const struct protocol *protocol,
                            size_t server)
{
    const struct poll_setup *setup = rp->setup;
    if (setup->conditions == NULL)
        return CAUSE_NONE;
    return conditions_outage(&setup->conditions[server], protocol->family, setup->event_kinds,
                             engine_of(rp)->now_ns / NS_PER_S);
}

/* A client without any timeout waits until the server's hang is over. */
static int64_t hang_limit_s(const struct relying_party *rp, const struct protocol *protocol,
                            size_t server)
{
    const int64_t timeout_s = client_settings(rp->setup->client, protocol)->hang_s;
    if (timeout_s > 0)
        return timeout_s;
    const int64_t now_s = engine_of(rp)->now_ns / NS_PER_S;
    const struct event_at *hang =
        conditions_event(&rp->setup->conditions[server], EVENTS_OF(EVENT_HANG), now_s);
    return MAX_OF(hang->start_s + hang->span_s - now_s, 0);
}

static int64_t hang_wait_s(const struct relying_party *rp, const struct protocol *protocol,
                           size_t server)
{
    const int64_t left_ns = tasks_deadline_ns(rp) - MAX_OF(engine_of(rp)->now_ns, 0);
    return MIN_OF(hang_limit_s(rp, protocol, server), (left_ns - 1) / NS_PER_S + 1);
}

/* A CDN's edges are as far away for one host as for another. */
static const struct link *link_to(const struct poll_setup *setup, const struct protocol *protocol,
                                  size_t server)
{
    if (setup->link == NULL || setup->conditions == NULL ||
        (setup->cdn != NULL && protocol_is_http(protocol)))
        return setup->link;
    return &setup->conditions[server].link;
}

/* Takes a slot, if the protocol needs one. Gives why the server does not serve, if it does not. */
static enum cause connect_to(struct relying_party *rp, const struct published *published,
                             size_t index)
{
    const struct poll_setup *setup = rp->setup;
    struct flow_server *server = &setup->servers->items[index];
    const double slots = floor(server->free_slots + 1e-6);
    const enum cause outage = outage_of(rp, published->setup.protocol, index);
    if (outage != CAUSE_NONE)
        return outage;
    if (!published->setup.protocol->takes_slot)
        return CAUSE_NONE;
    if (slots > 0 && slots < rp->access.weight - 1e-6 && setup->observer.on_few_slots != NULL)
        setup->observer.on_few_slots(rp, slots);
    return server_take_slots(server, rp->access.weight) ? CAUSE_NONE : CAUSE_RSYNC_SLOTS;
}

static void pass_cdn(struct relying_party *rp, struct transfer_setup *replay)
{
    struct cdn *cdn = rp->setup->cdn;
    if (cdn == NULL || replay->sync->trace.cache_notes.count == 0)
        return;
    cdn_check_sizes(cdn, replay->sync);
    rp->visit.clients = rp->access.weight;
    rp->visit.now_ns = engine_of(rp)->now_ns;
    rp->visit.depth = replay->published->step->depth;
    if (!rp->setup->is_trial || rp->setup->warms_cdn)
        replay->passage = cdn_serve(cdn, &rp->visit, replay->published, replay->sync);
}

static bool end_transfer(struct transfer *transfer, struct error *err);

static struct transfer_setup replay_of(struct relying_party *rp, const struct published *published,
                                       size_t server)
{
    const struct poll_setup *setup = rp->setup;
    return (struct transfer_setup){
        .published = published,
        .settings = client_settings(setup->client, published->setup.protocol),
        .access = &rp->access,
        .server = &setup->servers->items[server],
        .account = &setup->servers->accounts[server],
        .is_dead = setup->conditions != NULL && setup->conditions[server].is_dead,
        .deadline_ns = tasks_deadline_ns(rp),
        .on_end = end_transfer};
}

/* Its time has passed already, so its transfer takes none. */
void relying_party_end_live_sync(struct relying_party *rp, struct sync *sync, enum cause failure)
{
    const struct published *published = publishers_usual(rp->setup->publishers);
    struct transfer_setup replay =
        replay_of(rp, published, published->sources[sync->scopes->from.index].server);
    replay.sync = sync;
    replay.refusal = failure;
    sync->trace.lists_objects = false;
    sync->scopes->ending = failure == CAUSE_NONE ? SYNC_SUCCEEDED : SYNC_GAVE_UP;
    ARRAY_PUSH(&sync->pace.points, (struct pace_point){0});
    rp->live_syncs--;
    struct transfer *transfer = transfer_start(&replay);
    LIST_INSERT_HEAD(&rp->transfers, transfer, siblings);
}

static bool start_sync(struct relying_party *rp, enum route route,
                       const struct sync_source *sources, size_t count, struct error *err)
{
    const struct poll_setup *setup = rp->setup;
    const struct route_service *service = &setup->publishers->services[route];
    const struct protocol *protocol = service->published->setup.protocol;
    struct task_list *tasks = &rp->tasks[route];
    const size_t server = protocol->upstream != NULL
                              ? servers_relay(setup->servers)
                              : service->published->sources[sources[0].index].server;
    struct sync_request request = {
        .client = setup->client,
        .sources = sources,
        .source_count = count,
        .link = link_to(setup, protocol, server),
        .own_snapshot_cause =
            route == ROUTE_USUAL ? habits_snapshot_cause(rp, sources[0].index) : CAUSE_NONE};
    rp->result.went_by_clock |= request.own_snapshot_cause == CAUSE_AT_RANDOM ||
                                request.own_snapshot_cause == CAUSE_AT_INTERVAL;
    /* Neither the fallback nor a second relay has faults. */
    const uint32_t attempts = tasks->items[sources[0].index].attempts;
    if (route == ROUTE_USUAL && setup->fault.kind != FAULT_NONE &&
        (attempts == 0 || protocol->second_host == NULL)) {
        request.fault = setup->fault;
        request.fault.attempt = attempts;
    }
    if (setup->live != NULL) {
        rp->live_syncs++;
        task_set_state(tasks, &tasks->items[sources[0].index], TASK_RUNNING);
        return setup->live->start(setup->live, rp, sync_new(protocol, &request), err);
    }
    struct transfer_setup replay = replay_of(rp, service->published, server);
    replay.refusal = connect_to(rp, service->published, server);
    if (replay.refusal == CAUSE_NONE && route == ROUTE_USUAL &&
        habits_has_lost(rp, sources[0].index))
        replay.refusal = CAUSE_REPOSITORY_LOST;
    if (replay.refusal == CAUSE_NONE)
        replay.sync = sync_memo_get(service->memo, &setup->backend, &request, err);
    else if (replay.refusal == CAUSE_REPOSITORY_LOST)
        replay.sync = sync_new_unmodified(service->published, &request, err);
    else if (replay.refusal == CAUSE_HANG)
        replay.sync =
            sync_new_unanswered(service->published, &request, hang_wait_s(rp, protocol, server));
    else
        replay.sync =
            sync_new_refused(service->published, &request, replay.refusal == CAUSE_RSYNC_SLOTS);
    if (replay.sync == NULL)
        return false;
    pass_cdn(rp, &replay);
    struct transfer *transfer = transfer_start(&replay);
    sync_release(replay.sync);
    LIST_INSERT_HEAD(&rp->transfers, transfer, siblings);
    for (size_t i = 0; i < count; i++) {
        struct task *task = &tasks->items[sources[i].index];
        const uint32_t parent = service->published->parents[sources[i].index];
        if (task->state == TASK_QUEUED && parent < tasks->count && count == 1)
            task->round_trips = MAX_OF(task->round_trips, tasks->items[parent].round_trips);
        task_set_state(tasks, task, TASK_RUNNING);
    }
    return true;
}

/*
 * Whether a queued source is known of, and has a place or has waited long enough for one. If it is
 * to wait on, this lowers `wake_ns` to the end of that.
 */
static bool takes_turn(const struct relying_party *rp, struct task_list *tasks,
                       const struct published *published, size_t source, int64_t *wake_ns)
{
    const struct client_kind *client = rp->setup->client;
    struct task *task = &tasks->items[source];
    if (is_pending(tasks, published->parents[source]))
        return false;
    if (sync_limits_allow(client_settings(client, published->setup.protocol)->limits, tasks->busy,
                          tasks->items[task->anchor].busy_under))
        return true;
    if (client->profile.slot_wait_s == 0 || rp->setup->link == NULL)
        return false;
    if (task->wake_ns == 0)
        task->wake_ns = engine_of(rp)->now_ns + client->profile.slot_wait_s * NS_PER_S;
    task->has_no_place = task->wake_ns <= engine_of(rp)->now_ns;
    if (!task->has_no_place)
        *wake_ns = MIN_OF(*wake_ns, task->wake_ns);
    return task->has_no_place;
}

/* An rsync-only repository is known of once its parent is done. It takes none of RRDP's places. */
static bool start_rsync_only(struct relying_party *rp, size_t source, int64_t *wake_ns,
                             struct error *err)
{
    struct task_list *tasks = &rp->tasks[ROUTE_USUAL];
    const uint32_t parent = publishers_usual(rp->setup->publishers)->parents[source];
    if (is_pending(tasks, parent))
        return true;
    if (parent < tasks->count)
        tasks->items[source].round_trips = tasks->items[parent].round_trips;
    if (!task_queue_modules(rp, source, err))
        return false;
    if (!is_pending(tasks, source))
        *wake_ns = engine_of(rp)->now_ns;
    return true;
}

/* Starts the syncs of a route that are due, and lowers `wake_ns` to when a sleeping one will be. */
static bool start_due(struct relying_party *rp, enum route route, int64_t *wake_ns,
                      struct error *err)
{
    struct task_list *tasks = &rp->tasks[route];
    if (tasks->waiting == 0)
        return true;
    if (route == ROUTE_FALLBACK && !publishers_open_fallback(rp->setup->publishers, err))
        return false;
    const struct published *published = rp->setup->publishers->services[route].published;
    const bool is_joint = takes_all_at_once(rp, published);
    ARRAY(struct sync_source) joint = {0};
    bool ok = true;
    for (size_t i = 0, unseen = tasks->waiting; ok && unseen > 0; i++) {
        const struct task *task = &tasks->items[i];
        if (task->state != TASK_QUEUED && task->state != TASK_SLEEPING)
            continue;
        unseen--;
        if (task->state == TASK_SLEEPING && task->wake_ns > engine_of(rp)->now_ns) {
            *wake_ns = MIN_OF(*wake_ns, task->wake_ns);
            continue;
        }
        const struct sync_source source = {i, rp->caches.of[route].items[i].cache};
        if (location_is_rsync_only(published_location(published, i)))
            ok = start_rsync_only(rp, i, wake_ns, err);
        else if (is_joint && (route != ROUTE_USUAL || habits_snapshot_cause(rp, i) == CAUSE_NONE))
            ARRAY_PUSH(&joint, source);
        else if (is_joint || task->state == TASK_SLEEPING ||
                 takes_turn(rp, tasks, published, i, wake_ns))
            ok = start_sync(rp, route, &source, 1, err);
    }
    if (ok && joint.count > 0)
        ok = start_sync(rp, route, joint.items, joint.count, err);
    ARRAY_FREE(&joint);
    return ok;
}

/* Checks whose time is unknown are left out. */
static void check_signatures(struct relying_party *rp)
{
    const struct client_kind *client = rp->setup->client;
    const struct published *published = publishers_usual(rp->setup->publishers);
    const double verify_ms = client_verify_ms(
        client, client->profile.revalidates ? &published->inventory : &rp->result.contents.needed);
    rp->result.transfer_ms = (double)(engine_of(rp)->now_ns - rp->syncs_start_ns) / NS_PER_MS;
    rp->is_polling = false;
    timer_set(engine_of(rp), &rp->check_timer,
              isnan(verify_ms) ? 0 : verify_ms * NS_PER_MS / MAX_OF(client->profile.threads, 1));
}

static bool end_checks(struct timer *timer, struct error *err)
{
    (void)err;
    struct relying_party *rp = OWNER_OF(timer, struct relying_party, check_timer);
    rp->result.cycle_ms = (double)(engine_of(rp)->now_ns - rp->poll_start_ns) / NS_PER_MS;
    if (rp->setup->observer.on_end != NULL)
        rp->setup->observer.on_end(rp);
    return true;
}

/* Runs whenever a sync ends or a retry falls due: starts what can start, or else ends the poll. */
static bool advance_poll(struct timer *timer, struct error *err)
{
    struct relying_party *rp = OWNER_OF(timer, struct relying_party, wake_timer);
    const int64_t now_ns = engine_of(rp)->now_ns;
    int64_t wake_ns = INT64_MAX;
    if (now_ns < rp->syncs_start_ns) {
        timer_set(engine_of(rp), timer, (double)(rp->syncs_start_ns - now_ns));
        return true;
    }
    if (now_ns >= tasks_deadline_ns(rp))
        tasks_give_up(rp);
    if (!start_due(rp, ROUTE_USUAL, &wake_ns, err) || !start_due(rp, ROUTE_FALLBACK, &wake_ns, err))
        return false;
    if (wake_ns < INT64_MAX)
        timer_set(engine_of(rp), timer, (double)(MIN_OF(wake_ns, tasks_deadline_ns(rp)) - now_ns));
    else if (LIST_EMPTY(&rp->transfers) && rp->live_syncs == 0)
        check_signatures(rp);
    return true;
}

static void drop_transfer(struct transfer *transfer)
{
    if (transfer->setup.published->setup.protocol->takes_slot &&
        transfer->setup.refusal == CAUSE_NONE)
        server_return_slots(transfer->setup.server, transfer->setup.access->weight);
    LIST_REMOVE(transfer, siblings);
    transfer_free(transfer);
}

static struct server_usage usage_of(const struct relying_party *rp, const struct ledger *ledger)
{
    return (struct server_usage){rp->access.weight * (double)traffic_wire_bytes(&ledger->down),
                                 rp->access.weight * (double)ledger->requests};
}

static void charge_server(const struct relying_party *rp, const struct transfer *transfer)
{
    const struct protocol *protocol = transfer->setup.published->setup.protocol;
    const struct ledger ledger = transfer_ledger(transfer);
    const struct server_usage usage = usage_of(rp, &ledger);
    const int64_t now_ns = engine_of(rp)->now_ns;
    const struct transport_load load = {
        .bytes = usage.bytes,
        .requests = usage.requests,
        .connection_s = rp->access.weight * transfer_connections(transfer) *
                        (double)(now_ns - transfer->started_ns) / NS_PER_S,
        .refusals = rp->access.weight * transfer_is_refused(transfer)};
    struct server_account *account = transfer->setup.account;
    server_account_add(account, protocol->transport, usage);
    account->refusals[protocol->transport] += load.refusals;
    if (transfer->setup.refusal == CAUSE_RSYNC_SLOTS)
        account->slot_refusals += load.refusals;
    load_log_add(&rp->setup->servers->load, protocol->family, load, transfer->started_ns, now_ns);
    if (rp->setup->cdn == NULL)
        return;
    double origin_bytes = transfer->setup.passage.missed_bytes;
    if (!protocol_is_http(protocol)) {
        cdn_bypass(rp->setup->cdn, &ledger, rp->access.weight);
        origin_bytes = usage.bytes;
    }
    server_account_add_origin(account, protocol->transport, origin_bytes, transfer->started_ns,
                              now_ns);
}

static void charge_trial(const struct relying_party *rp, const struct transfer *transfer)
{
    const struct ledger ledger = transfer_ledger(transfer);
    server_account_add(
        &rp->setup->trial_accounts[transfer->setup.account - rp->setup->servers->accounts],
        transfer->setup.published->setup.protocol->transport, usage_of(rp, &ledger));
}

static bool end_transfer(struct transfer *transfer, struct error *err)
{
    struct relying_party *rp = OWNER_OF(transfer->setup.access, struct relying_party, access);
    const bool ok = tasks_conclude(rp, transfer, err);
    if (!rp->setup->is_trial)
        charge_server(rp, transfer);
    else if (rp->setup->trial_accounts != NULL)
        charge_trial(rp, transfer);
    drop_transfer(transfer);
    timer_set(engine_of(rp), &rp->wake_timer, 0);
    return ok;
}

/*
 * Works the sources out before their turns come: real bytes for speed, and a single scenario's
 * estimates so that the link, which orders the turns, cannot change them.
 */
static bool prepare_syncs(struct relying_party *rp, struct error *err)
{
    const struct poll_setup *setup = rp->setup;
    const struct route_service *service = &setup->publishers->services[ROUTE_USUAL];
    const size_t count = rp->tasks[ROUTE_USUAL].count;
    const struct published_setup *published = &service->published->setup;
    if (count < 2 || setup->live != NULL || (published->is_estimated && published->is_timeline) ||
        takes_all_at_once(rp, service->published))
        return true;
    struct sync_source *sources = xcalloc(count, sizeof *sources);
    for (size_t i = 0; i < count; i++)
        sources[i] = (struct sync_source){i, rp->caches.of[ROUTE_USUAL].items[i].cache};
    const struct sync_request request = {
        .client = setup->client, .sources = sources, .source_count = count};
    const bool ok = sync_memo_prepare(service->memo, &setup->backend, &request, err);
    free(sources);
    return ok;
}

static void find_edges(struct relying_party *rp)
{
    const struct poll_setup *setup = rp->setup;
    const uint64_t seed = publishers_usual(setup->publishers)->setup.corpus->seed;
    const struct cdn_clients clients = {
        .class_id = rng_for(seed, "class", setup->client->index, rp->number).state,
        .class_size = rp->class_size,
        .count = rp->access.weight,
        .poll_ns = rp->poll_start_ns};
    cdn_find_edges(setup->cdn, &clients, &rp->visit);
}

/* It fetches them side by side, and only where it is to sync the anchor's own source. */
static bool fetch_anchors(struct relying_party *rp, struct error *err)
{
    const struct poll_setup *setup = rp->setup;
    const struct published *published = publishers_usual(setup->publishers);
    const struct protocol *rrdp = protocol_find("rrdp");
    const struct protocol *rsync = protocol_find(rrdp->fallback);
    const struct task_list *tasks = &rp->tasks[ROUTE_USUAL];
    rp->syncs_start_ns = rp->poll_start_ns;
    if (setup->client->profile.anchor_request == ANCHOR_NONE)
        return true;
    anchors_find(&rp->anchors, published);
    for (size_t i = 0; i < rp->anchors.count; i++) {
        struct anchor *anchor = &rp->anchors.items[i];
        const size_t host = published_host(published, anchor->source);
        const bool uses_http =
            protocol_is_http(published->setup.protocol) && outage_of(rp, rrdp, host) == CAUSE_NONE;
        const struct protocol *protocol = uses_http ? rrdp : rsync;
        const bool is_held = !tasks->items[anchor->source].was_empty;
        /* A client that is slow to fall back makes do with the copy that it has. */
        const bool makes_do = is_held && !uses_http &&
                              protocol_is_http(published->setup.protocol) &&
                              setup->client->profile.fallback_after_s > 0;
        if (makes_do || !is_pending(tasks, anchor->source) ||
            outage_of(rp, protocol, host) != CAUSE_NONE)
            continue;
        const struct ledger *cost =
            anchor_cost(anchor, published, setup->client, protocol->transport, is_held, err);
        if (cost == NULL)
            return false;
        ledger_add(&rp->result.anchors, cost, 1);
        const struct link *link = link_to(setup, protocol, host);
        const double wait_ms = link != NULL ? (double)cost->round_trips * link->rtt_ms : 0;
        rp->syncs_start_ns =
            MAX_OF(rp->syncs_start_ns, rp->poll_start_ns + llround(wait_ms * NS_PER_MS));
    }
    return true;
}

bool relying_party_poll(struct relying_party *rp, struct error *err)
{
    struct task_list *tasks = &rp->tasks[ROUTE_USUAL];
    rp->result = (struct poll_result){0};
    rp->poll_start_ns = engine_of(rp)->now_ns;
    rp->is_polling = true;
    if (rp->setup->cdn != NULL)
        find_edges(rp);
    tasks->count = rp->tasks[ROUTE_FALLBACK].count = 0;
    tasks_extend(rp, ROUTE_USUAL);
    for (size_t i = 0; i < tasks->count; i++)
        task_set_state(tasks, &tasks->items[i], habits_is_due(rp, i) ? TASK_QUEUED : TASK_DONE);
    rp->result.went_by_clock = tasks->waiting < tasks->count;
    return fetch_anchors(rp, err) && prepare_syncs(rp, err) && advance_poll(&rp->wake_timer, err);
}

struct relying_party *relying_party_new(const struct poll_setup *setup, const struct caches *caches,
                                        double weight)
{
    struct relying_party *rp = xmalloc(sizeof *rp);
    *rp = (struct relying_party){.setup = setup,
                                 .caches = caches_clone(caches),
                                 .wake_timer = {.rank = RANK_USUAL, .fire = advance_poll},
                                 .check_timer = {.rank = RANK_USUAL, .fire = end_checks}};
    access_link_init(&rp->access, setup->servers->engine,
                     setup->link != NULL ? link_payload_rate(setup->link) : INFINITY, weight);
    return rp;
}

void relying_party_free(struct relying_party *rp)
{
    if (rp == NULL)
        return;
    for (struct transfer *transfer = LIST_FIRST(&rp->transfers), *next; transfer != NULL;
         transfer = next) {
        next = LIST_NEXT(transfer, siblings);
        drop_transfer(transfer);
    }
    timer_cancel(engine_of(rp), &rp->wake_timer);
    timer_cancel(engine_of(rp), &rp->check_timer);
    access_link_free(&rp->access);
    for (enum route route = 0; route < ROUTE_COUNT; route++)
        ARRAY_FREE(&rp->tasks[route]);
    ARRAY_FREE(&rp->anchors);
    caches_free(&rp->caches);
    free(rp);
}

static void copy_tasks(struct task_list *copy, const struct task_list *original)
{
    for (size_t i = 0; i < original->count; i++)
        ARRAY_PUSH(copy, original->items[i]);
    copy->waiting = original->waiting;
    copy->busy = original->busy;
}

struct relying_party *relying_party_split(struct relying_party *rp, double weight)
{
    struct relying_party *part = relying_party_new(rp->setup, &rp->caches, weight);
    part->number = rp->number;
    part->class_size = rp->class_size;
    part->poll_start_ns = rp->poll_start_ns;
    part->syncs_start_ns = rp->syncs_start_ns;
    for (size_t i = 0; i < rp->anchors.count; i++)
        ARRAY_PUSH(&part->anchors, rp->anchors.items[i]);
    part->result = rp->result;
    part->is_polling = rp->is_polling;
    for (enum route route = 0; rp->is_polling && route < ROUTE_COUNT; route++)
        copy_tasks(&part->tasks[route], &rp->tasks[route]);
    struct transfer *transfer;
    LIST_FOREACH(transfer, &rp->transfers, siblings)
    transfer_pause(transfer);
    rp->access.weight -= weight;
    LIST_FOREACH(transfer, &rp->transfers, siblings)
    {
        struct transfer *copy = transfer_copy(transfer, &part->access);
        transfer_resume(transfer);
        LIST_INSERT_HEAD(&part->transfers, copy, siblings);
        transfer_resume(copy);
    }
    if (rp->is_polling)
        timer_set(engine_of(rp), &part->wake_timer, 0);
    return part;
}

/* It polls as the members of `like` would, or else as one. */
static bool poll_apart(const struct poll_setup *setup, const struct relying_party *like,
                       int64_t start_ns, const struct server_conditions *limits,
                       struct caches *caches, struct poll_result *result, struct error *err)
{
    const struct corpus *corpus = publishers_usual(setup->publishers)->setup.corpus;
    struct engine engine = {.now_ns = start_ns};
    struct poll_setup alone = *setup;
    alone.is_trial = true;
    alone.live = NULL;
    alone.observer = (struct poll_observer){0};
    alone.servers = servers_new(&engine, corpus->hosts.count, limits);
    for (size_t i = 0; i < alone.servers->count; i++)
        alone.servers->items[i].free_slots = INFINITY;
    struct relying_party *rp =
        relying_party_new(&alone, caches, like != NULL ? like->access.weight : 1);
    if (like != NULL) {
        rp->number = like->number;
        rp->class_size = like->class_size;
    }
    const bool ok = relying_party_poll(rp, err) && engine_run(&engine, err);
    if (ok) {
        const struct caches before = *caches;
        *caches = rp->caches;
        rp->caches = before;
        *result = rp->result;
    }
    relying_party_free(rp);
    servers_free(alone.servers);
    engine_free(&engine);
    return ok;
}

bool poll_alone(const struct poll_setup *setup, int64_t start_ns,
                const struct server_conditions *limits, struct caches *caches,
                struct poll_result *result, struct error *err)
{
    return poll_apart(setup, NULL, start_ns, limits, caches, result, err);
}

bool relying_party_rehearse(struct relying_party *rp, const struct sync_backend *model,
                            int64_t start_ns, struct error *err)
{
    struct cdn *cdn = rp->setup->cdn;
    const struct poll_setup setup = {.client = rp->setup->client,
                                     .publishers = rp->setup->publishers,
                                     .backend = *model,
                                     .cdn = cdn,
                                     .warms_cdn = true,
                                     .polls_repeatedly = true};
    rp->poll_start_ns = start_ns;
    const bool ok = poll_apart(&setup, rp, start_ns, NULL, &rp->caches, &rp->result, err);
    if (cdn != NULL)
        cdn->load = (struct cdn_load){0};
    return ok;
}

bool relying_party_note_surplus(const struct relying_party *rp, const struct sync_backend *model,
                                double share, struct error *err)
{
    struct poll_setup setup = {
        .client = rp->setup->client, .publishers = rp->setup->publishers, .backend = *model};
    struct caches caches = caches_clone(&rp->caches);
    struct poll_result result;
    const int64_t now_ns = engine_of(rp)->now_ns;
    const struct relying_party like = {.access.weight = share * rp->access.weight,
                                       .number = rp->number,
                                       .class_size = rp->class_size};
    /* The first poll takes the news away. */
    bool ok = poll_apart(&setup, rp, now_ns, NULL, &caches, &result, err);
    setup.trial_accounts = rp->setup->servers->surplus;
    if (ok)
        ok = poll_apart(&setup, &like, now_ns, NULL, &caches, &result, err);
    caches_free(&caches);
    return ok;
}
