#include "sim/experiment/timeline_run.h"

#include "base/utc.h"
#include "sim/experiment/timeline_load.h"

static struct poll_limits limits_of(const struct protocol_run *protocol,
                                    const struct client_kind *client)
{
    return (struct poll_limits){client_settings(client, protocol->cell->protocol)->poll_s,
                                protocol->cell->deadline_s};
}

/* Whether a relay that answers a poll is out of date. A dead host has no news to miss. */
static bool is_relay_behind(const struct protocol_run *protocol, int64_t time_s, int64_t poll_s)
{
    const struct timeline_run *run = protocol->run;
    const int64_t lag_s = protocol->cell->relay_lag_s;
    if (!has_relay(protocol))
        return false;
    if (lag_s > poll_s)
        return true;
    for (size_t i = 0; i < run->timeline->corpus->hosts.count; i++) {
        const struct server_conditions *host = &run->conditions.items[i];
        if (!host->is_dead && conditions_event(host, EVENTS_OF_WHOLE_HOST, time_s - lag_s) != NULL)
            return true;
    }
    return false;
}

static void add_to_script(struct timeline_run *run, enum poll_role role, int64_t start_ns,
                          const struct poll_result *model)
{
    const struct cell_actors *actors = &run->protocols->actors;
    const int64_t since_baseline_ns = actors->workload.warm_up_s * NS_PER_S + start_ns;
    const struct scripted_poll poll = {
        .role = role,
        .date_s = run->timeline->corpus->baseline->time_s + since_baseline_ns / NS_PER_S,
        .start_ns = start_ns,
        .fault = role == POLL_COUNTS ? actors->fault : (struct fault){0},
        .model = *model};
    ARRAY_PUSH(&run->script.polls, poll);
}

static void take_poll(void *context, const struct ended_poll *poll)
{
    struct profile_run *kind = context;
    struct timeline_run *run = kind->protocol->run;
    const struct poll_limits limits = limits_of(kind->protocol, poll->client);
    totals_add(&run->totals, poll, limits, run->settings.duration_s);
    if (run->kind_count > 1)
        totals_add(&kind->totals, poll, limits, run->settings.duration_s);
    if (!poll->result->failed &&
        is_relay_behind(kind->protocol, poll->start_ns / NS_PER_S, limits.poll_s)) {
        run->totals.stale_polls += poll->weight;
        kind->totals.stale_polls += poll->weight;
    }
    if (run->load != NULL)
        load_figures_add(run->load, poll, engine_slowdown(&run->engine));
    series_log_add(&run->series, poll);
    if (run->timeline->cell->is_external)
        add_to_script(run, POLL_COUNTS, poll->start_ns, poll->result);
    poll_log_add(&run->polls, kind->protocol->cell->protocol, poll);
}

static void take_delay(void *context, size_t host, int64_t step_s, double delay_s, double objects)
{
    const struct protocol_run *protocol = ((const struct profile_run *)context)->protocol;
    const struct server_conditions *conditions = &protocol->run->conditions.items[host];
    size_t wait_s = protocol->waits_s.items[host];
    /* What a relay catches up on was issued at any time while the host was out. */
    if (has_relay(protocol))
        wait_s += (size_t)conditions_out_for_s(conditions, EVENTS_OF_WHOLE_HOST, step_s);
    delays_add(&protocol->run->totals.delays, delay_s + (double)protocol->hidden_lag_s, wait_s,
               objects);
}

struct poll_setup timeline_poll_setup(const struct protocol_run *protocol,
                                      const struct client_kind *client)
{
    struct timeline_run *run = protocol->run;
    struct poll_setup setup = cell_actors_poll(&protocol->actors, &run->link);
    setup.client = client;
    setup.conditions = run->conditions.items;
    setup.cdn = run->cdn.profile.edges > 0 ? &run->cdn : NULL;
    return setup;
}

static void add_kind(struct protocol_run *protocol, const struct client_kind *client)
{
    struct timeline_run *run = protocol->run;
    const struct cell_actors *actors = &protocol->actors;
    struct profile_run *kind = &protocol->kinds[client->index];
    struct population_setup setup = {
        .poll = timeline_poll_setup(protocol, client),
        .model = actors->model,
        .timeline = &run->settings,
        .past_s = actors->workload.warm_up_s,
        .has_closing_poll =
            cell_has_real_history(protocol->cell) && actors->workload.warm_up_s == 0,
        .start_date_s = run->timeline->corpus->baseline->time_s + actors->workload.warm_up_s,
        .kind_index = (size_t)(protocol - run->protocols) * actors->clients.count + client->index,
        .kind_count = run->kind_count,
        .observer = {take_poll, take_delay, kind}};
    setup.poll.backend = cell_backend(protocol->cell);
    setup.poll.event_kinds = EVENTS_ALL;
    setup.poll.servers = run->servers;
    setup.poll.live = run->live;
    kind->protocol = protocol;
    kind->population = population_new(&setup);
}

/*
 * A real step is one moment. A generated one holds what CAs did during a tick, or a host's batch.
 */
static void find_waits(struct protocol_run *protocol)
{
    const struct workload *workload = &protocol->actors.workload;
    const enum transport transport = protocol->cell->protocol->transport;
    for (size_t i = 0; i < workload->hosts.count; i++) {
        const int64_t wait_s = batching_holds_back(workload, i, transport)
                                   ? workload_interval_s(workload, i, transport)
                                   : workload_tick_s(workload);
        ARRAY_PUSH(&protocol->waits_s, cell_has_real_history(protocol->cell) ? 0 : (size_t)wait_s);
    }
}

static bool start_protocol(struct protocol_run *protocol, struct error *err)
{
    const struct timeline *timeline = protocol->run->timeline;
    const bool syncs_first = timeline->start == NULL && !cell_is_estimated(protocol->cell);
    struct caches synced = {0};
    find_waits(protocol);
    for (size_t i = 0; i < protocol->actors.clients.count; i++)
        add_kind(protocol, &protocol->actors.clients.items[i]);
    bool ok = true;
    if (syncs_first)
        ok = cell_sync_from_empty(protocol->cell, timeline->corpus, timeline->bodies, &synced, err);
    if (ok)
        ok = timeline_warm_up(protocol, syncs_first ? &synced : timeline->start, err);
    if (ok && protocol->run->load == NULL)
        ok = timeline_start_trials(protocol, err);
    caches_free(&synced);
    return ok;
}

/*
 * A lag only shifts the history, so clients are shown the same stretch at any lag. Events must
 * reach them late, though, and then the shift is made for as much of the lag as the past covers.
 */
static int64_t hidden_lag_s(const struct protocol_run *protocol)
{
    const int64_t lag_s = has_relay(protocol) ? protocol->cell->relay_lag_s : 0;
    if (protocol->run->settings.events.count == 0)
        return lag_s;
    return MAX_OF(lag_s - protocol->actors.workload.warm_up_s, 0);
}

static bool open_protocol(struct timeline_run *run, size_t index, struct error *err)
{
    const struct protocol_part *part = &run->parts.items[index];
    struct protocol_run *protocol = &run->protocols[index];
    struct clients *clients = &protocol->actors.clients;
    struct cdn_profile cdn;
    protocol->run = run;
    protocol->cell = &part->cell;
    if (!cell_cdn(&part->cell, &cdn, err) ||
        !cell_actors_open(&protocol->actors, &part->cell, run->timeline->corpus,
                          run->timeline->bodies, err))
        return false;
    protocol->hidden_lag_s = hidden_lag_s(protocol);
    if (cdn.edges > 0)
        run->cdn = cdn_of(&cdn);
    for (size_t i = 0; i < clients->count; i++)
        clients->items[i].share *= part->share;
    run->kind_count += clients->count;
    return true;
}

bool timeline_open(struct timeline_run *run, struct error *err)
{
    const struct timeline *timeline = run->timeline;
    const struct timeline_settings *settings = &run->settings;
    cell_link(timeline->cell, &run->link);
    if (!cell_timeline(timeline->cell, &run->settings, err) ||
        !timeline_find_hosts(&run->settings, &timeline->corpus->hosts, err) ||
        !cell_protocol_parts(timeline->cell, &run->parts, err))
        return false;
    for (size_t i = 0; i < run->parts.count; i++) {
        if (!open_protocol(run, i, err))
            return false;
    }
    if (!timeline_settle_duration(&run->settings, timeline->history.over[0],
                                  run->protocols->actors.workload.warm_up_s, err))
        return false;
    run->conditions = conditions_of(settings, &timeline->corpus->hosts);
    if (run->is_calm)
        timeline_forget_events(run);
    run->servers = servers_new(&run->engine, timeline->corpus->hosts.count, run->conditions.items);
    servers_meter_periods(run->servers, settings->duration_s);
    run->polls = poll_log_for(settings->duration_s);
    for (size_t i = 0; i < run->parts.count; i++) {
        if (!start_protocol(&run->protocols[i], err))
            return false;
    }
    return true;
}

/* Every flow must close before the servers go, and the publishers outlast them all. */
void timeline_free(struct timeline_run *run)
{
    for (size_t i = 0; i < run->parts.count; i++) {
        for (size_t j = 0; j < MOST_CLIENT_KINDS; j++)
            population_free(run->protocols[i].kinds[j].population);
        publication_schedule_free(run->protocols[i].schedule);
    }
    servers_free(run->servers);
    conditions_free(&run->conditions);
    cdn_free(&run->cdn);
    engine_free(&run->engine);
    ARRAY_FREE(&run->totals.delays);
    ARRAY_FREE(&run->series);
    poll_log_free(&run->polls);
    ARRAY_FREE(&run->script.polls);
    for (size_t i = 0; i < run->parts.count; i++) {
        ARRAY_FREE(&run->protocols[i].waits_s);
        cell_actors_free(&run->protocols[i].actors);
    }
    free(run);
}

static bool play(struct timeline_run *run, struct error *err)
{
    if (!timeline_open(run, err))
        return false;
    run->first_step = publishers_usual(run->protocols->actors.publishers)->step;
    run->script = (struct script){.publishers = run->protocols->actors.publishers,
                                  .conditions = run->conditions.items};
    add_to_script(run, POLL_FILLS, population_last_synced_ns(run->protocols->kinds->population),
                  &(struct poll_result){0});
    if (run->relay_cost == NULL)
        return engine_run(&run->engine, err);
    return relay_cost_start(run, run->relay_cost, err) && engine_run(&run->engine, err) &&
           relay_cost_finish(run, run->relay_cost, err);
}

/* The ideal client polls as often as the profile does, and so needs a run of its own. */
static bool measure_beside_ideal(const struct timeline_run *run, struct timeline_result *result,
                                 struct error *err)
{
    struct cell cell = *run->timeline->cell;
    struct timeline timeline = *run->timeline;
    const int64_t poll_s = limits_of(run->protocols, run->protocols->actors.clients.items).poll_s;
    cell_set(&cell, OPTION_CLIENT, (struct value){0});
    cell_set(&cell, OPTION_POLL_S, value_integer((uint64_t)poll_s));
    timeline.cell = &cell;
    struct timeline_run *ideal = xcalloc(1, sizeof *ideal);
    ideal->timeline = &timeline;
    const bool ok = play(ideal, err) && timeline_measure(run, ideal, result, err);
    timeline_free(ideal);
    return ok;
}

bool timeline_run_outside(const struct timeline *timeline, struct timeline_result *result,
                          struct error *err)
{
    struct cell cell = *timeline->cell;
    struct timeline of_one = *timeline;
    cell_set(&cell, OPTION_CLIENTS, value_integer(1));
    of_one.cell = &cell;
    struct timeline_run *run = xcalloc(1, sizeof *run);
    run->timeline = &of_one;
    bool ok = play(run, err);
    if (ok && cell.has.client)
        ok = measure_beside_ideal(run, result, err);
    else if (ok)
        ok = timeline_measure(run, run, result, err);
    timeline_free(run);
    return ok;
}

bool timeline_run(const struct timeline *timeline, struct timeline_result *result,
                  struct error *err)
{
    struct timeline_run *run = xcalloc(1, sizeof *run);
    struct relay_cost own_cost = {.lock = PTHREAD_MUTEX_INITIALIZER};
    run->timeline = timeline;
    run->relay_cost = timeline->relay_cost != NULL ? timeline->relay_cost : &own_cost;
    bool ok = play(run, err);
    if (ok && timeline_needs_calm_twin(run)) {
        run->calm = xcalloc(1, sizeof *run->calm);
        run->calm->timeline = timeline;
        run->calm->is_calm = true;
        ok = play(run->calm, err);
    }
    if (ok)
        timeline_record(run, result);
    if (run->calm != NULL)
        timeline_free(run->calm);
    timeline_free(run);
    return ok;
}

void timeline_result_free(struct timeline_result *result)
{
    buf_free(&result->series);
    child_rows_free(&result->children);
    measured_cell_free(&result->measured);
}
