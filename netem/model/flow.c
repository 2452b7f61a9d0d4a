/*
 * A link caps its flows, given their servers' shares; a server finds its share, given its flows'
 * caps. Each tells the other when it changes, and that settles on the max-min fair rates. The flows
 * that a server holds all move at one rate, so a single counter and a single timer serve them all,
 * however many thousands they are.
 */
#include "netem/model/flow.h"

#include <math.h>
#include <string.h>

/* Rates within this share of each other are equal, so that rounding starts no further exchange. */
#define TOLERANCE 1e-9

/* The bits of numbers that are not negative are in the same order as the numbers. */
static void put_by(struct flow_server *server, struct heap *heap, struct heap_node *node,
                   double number, int sign)
{
    memcpy(&node->key, &number, sizeof node->key);
    node->key *= sign;
    node->tie = server->engine->timers_set++;
    heap_put(heap, node);
}

/* Brings a server's meter and counter up to now. It must precede any change to its flows. */
static void catch_up(struct flow_server *server)
{
    const int64_t passed_ns = server->engine->now_ns - server->meter.until_ns;
    if (passed_ns == 0)
        return;
    struct load load = server->free_load;
    if (server->held_by_end.count > 0) {
        server->served += server->share * (double)passed_ns / NS_PER_S;
        load.bytes_per_s += server->share * server->held_load.bytes_per_s;
        load.requests_per_s += server->share * server->held_load.requests_per_s;
    }
    load_meter_add(&server->meter, load, server->engine->now_ns);
}

static double bytes_left(const struct flow *flow)
{
    const struct flow_server *server = flow->setup.server;
    const int64_t now_ns = server->engine->now_ns;
    const double left =
        flow->state == FLOW_HELD
            ? flow->served_end - server->served -
                  server->share * (double)(now_ns - server->meter.until_ns) / NS_PER_S
            : flow->bytes_left - flow->cap * (double)(now_ns - flow->since_ns) / NS_PER_S;
    return MAX_OF(left, 0);
}

static void count_load(struct load *load, const struct flow *flow, double rate)
{
    load->bytes_per_s += flow->setup.link->weight * rate;
    load->requests_per_s += flow->setup.link->weight * rate * flow->setup.requests_per_byte;
}

static void leave_server(struct flow *flow)
{
    struct flow_server *server = flow->setup.server;
    flow->bytes_left = bytes_left(flow);
    flow->since_ns = server->engine->now_ns;
    if (flow->state == FLOW_FREE) {
        count_load(&server->free_load, flow, -flow->cap);
        heap_remove(&server->free_by_cap, &flow->by_cap);
        timer_cancel(server->engine, &flow->timer);
        return;
    }
    count_load(&server->held_load, flow, -1);
    heap_remove(&server->held_by_cap, &flow->by_cap);
    heap_remove(&server->held_by_end, &flow->by_end);
    if (server->held_by_end.count == 0) {
        server->held_load = (struct load){0};
        server->served = 0;
    }
}

static void join_server(struct flow *flow, bool is_held)
{
    struct flow_server *server = flow->setup.server;
    flow->state = is_held ? FLOW_HELD : FLOW_FREE;
    if (is_held) {
        count_load(&server->held_load, flow, 1);
        flow->served_end = server->served + flow->bytes_left;
        put_by(server, &server->held_by_cap, &flow->by_cap, flow->cap, 1);
        put_by(server, &server->held_by_end, &flow->by_end, flow->served_end, 1);
        return;
    }
    count_load(&server->free_load, flow, flow->cap);
    if (isfinite(server->rate))
        put_by(server, &server->free_by_cap, &flow->by_cap, flow->cap, -1);
    timer_set(server->engine, &flow->timer, flow->bytes_left / flow->cap * NS_PER_S);
}

/* Finds the server's share, and gives a flow that is on the wrong side of it; NULL if none is. */
static struct flow *find_share(struct flow_server *server)
{
    const double spare = server->rate - server->free_load.bytes_per_s;
    struct flow *fastest = NULL;
    if (server->free_by_cap.count > 0)
        fastest = OWNER_OF(heap_first(&server->free_by_cap), struct flow, by_cap);
    if (server->held_by_end.count == 0) {
        server->share = INFINITY;
        return spare < -TOLERANCE * server->rate ? fastest : NULL;
    }
    server->share = spare / server->held_load.bytes_per_s;
    if (fastest != NULL && fastest->cap * (1 - TOLERANCE) > server->share)
        return fastest;
    struct flow *held = OWNER_OF(heap_first(&server->held_by_cap), struct flow, by_cap);
    return held->cap * (1 + TOLERANCE) < server->share ? held : NULL;
}

static void share_server(struct flow_server *server)
{
    if (!isfinite(server->rate))
        return;
    const double old_share = server->share;
    for (struct flow *flow; (flow = find_share(server)) != NULL;) {
        const bool was_held = flow->state == FLOW_HELD;
        leave_server(flow);
        join_server(flow, !was_held);
    }
    if (server->held_by_end.count > 0)
        timer_set(server->engine, &server->timer,
                  bytes_left(OWNER_OF(heap_first(&server->held_by_end), struct flow, by_end)) /
                      server->share * NS_PER_S);
    else
        timer_cancel(server->engine, &server->timer);
    for (struct flow *flow = LIST_FIRST(&server->on_crowded_links);
         flow != NULL && server->share != old_share; flow = LIST_NEXT(flow, on_server)) {
        if (server->share < flow->least_share || server->share > flow->most_share)
            timer_set(server->engine, &flow->setup.link->timer, 0);
    }
}

static void set_listed(struct flow *flow, bool is_listed)
{
    if (is_listed && !flow->is_listed)
        LIST_INSERT_HEAD(&flow->setup.server->on_crowded_links, flow, on_server);
    else if (!is_listed && flow->is_listed)
        LIST_REMOVE(flow, on_server);
    flow->is_listed = is_listed;
}

/* What a flow could have if its link were no limit. */
static double demand_of(const struct flow *flow)
{
    return MIN_OF(flow->pace, flow->setup.server->share);
}

/* The fair share of a link, or INFINITY if all its flows fit; each could then have `spare` more. */
static double find_link_share(const struct access_link *link, double *spare)
{
    double share = 0;
    for (size_t wanting = SIZE_MAX, before = 0; wanting != before;) {
        double left = link->rate;
        size_t count = 0;
        before = wanting;
        wanting = 0;
        for (const struct flow *flow = LIST_FIRST(&link->flows); flow != NULL;
             flow = LIST_NEXT(flow, on_link), count++) {
            const double demand = demand_of(flow);
            wanting += demand > share;
            left -= demand > share ? 0 : demand;
        }
        if (wanting == 0) {
            *spare = MAX_OF(left, 0) / (double)MAX_OF(count, 1);
            return INFINITY;
        }
        share = MAX_OF(share, left / (double)wanting);
    }
    return share;
}

static bool share_link(struct timer *timer, struct error *err)
{
    (void)err;
    struct access_link *link = OWNER_OF(timer, struct access_link, timer);
    double spare = 0;
    const double share = find_link_share(link, &spare);
    link->is_crowded = link->pace_sum > link->rate * (1 + TOLERANCE);
    struct flow *flow;
    LIST_FOREACH(flow, &link->flows, on_link)
    {
        const double demand = demand_of(flow);
        const double cap = MIN_OF(flow->pace, share);
        flow->least_share = isfinite(share) ? MIN_OF(demand, cap) * (1 - TOLERANCE) : 0;
        flow->most_share = demand < cap ? (demand + spare) * (1 + TOLERANCE) : INFINITY;
        set_listed(flow, link->is_crowded && isfinite(flow->setup.server->rate));
    }
    LIST_FOREACH(flow, &link->flows, on_link)
    {
        const double cap = MIN_OF(flow->pace, share);
        if (fabs(cap - flow->cap) <= TOLERANCE * cap)
            continue;
        catch_up(flow->setup.server);
        leave_server(flow);
        flow->cap = cap;
        join_server(flow, cap > flow->setup.server->share);
        share_server(flow->setup.server);
    }
    return true;
}

static void add_pace(struct access_link *link, double pace)
{
    link->pace_sum = LIST_EMPTY(&link->flows) ? 0 : link->pace_sum + pace;
    if ((link->is_crowded || link->pace_sum > link->rate * (1 + TOLERANCE)) &&
        link->timer.node.place == 0)
        timer_set(link->engine, &link->timer, 0);
}

static void stop(struct flow *flow)
{
    struct flow_server *server = flow->setup.server;
    catch_up(server);
    if (flow->state == FLOW_FREE || flow->state == FLOW_HELD) {
        leave_server(flow);
        set_listed(flow, false);
        LIST_REMOVE(flow, on_link);
        add_pace(flow->setup.link, -flow->pace);
        share_server(server);
    }
    timer_cancel(server->engine, &flow->timer);
    flow->state = FLOW_IDLE;
}

static bool end_flow(struct flow *flow, struct error *err)
{
    stop(flow);
    return flow->setup.on_sent(flow, err);
}

static bool end_free_flow(struct timer *timer, struct error *err)
{
    return end_flow(OWNER_OF(timer, struct flow, timer), err);
}

static bool end_held_flow(struct timer *timer, struct error *err)
{
    const struct flow_server *server = OWNER_OF(timer, struct flow_server, timer);
    return end_flow(OWNER_OF(server->held_by_end.items[0], struct flow, by_end), err);
}

static void count_connections(const struct flow_setup *setup, double sign)
{
    const double count = sign * setup->link->weight * setup->connections;
    setup->server->free_load.connections += count;
    if (setup->gauge != NULL)
        connection_gauge_add(setup->gauge, count, setup->server->engine->now_ns);
}

void flow_open(struct flow *flow, const struct flow_setup *setup)
{
    *flow = (struct flow){.setup = *setup, .timer = {.rank = RANK_USUAL, .fire = end_free_flow}};
    catch_up(setup->server);
    count_connections(setup, 1);
}

void flow_send(struct flow *flow, double bytes, double alone_ns)
{
    struct access_link *link = flow->setup.link;
    struct flow_server *server = flow->setup.server;
    alone_ns *= engine_slowdown(link->engine);
    const double pace = alone_ns > 0 ? bytes / alone_ns * NS_PER_S : INFINITY;
    flow->since_ns = link->engine->now_ns;
    flow->cap = flow->pace = MIN_OF(pace, link->rate);
    if (bytes <= 0 || !isfinite(flow->pace)) {
        /* A wait counts its nanoseconds as a flow counts its bytes. */
        flow->state = FLOW_WAITING;
        flow->bytes = flow->bytes_left = alone_ns;
        flow->cap = NS_PER_S;
        timer_set(link->engine, &flow->timer, alone_ns);
        return;
    }
    flow->bytes = flow->bytes_left = bytes;
    LIST_INSERT_HEAD(&link->flows, flow, on_link);
    add_pace(link, flow->pace);
    catch_up(server);
    join_server(flow, flow->cap > server->share);
    share_server(server);
}

double flow_progress(const struct flow *flow)
{
    return flow->state != FLOW_IDLE && flow->bytes > 0 ? 1 - bytes_left(flow) / flow->bytes : 1;
}

void flow_close(struct flow *flow)
{
    stop(flow);
    count_connections(&flow->setup, -1);
}

void server_init(struct flow_server *server, struct engine *engine, double rate, double slots)
{
    *server = (struct flow_server){.engine = engine,
                                   .rate = rate / engine_slowdown(engine),
                                   .free_slots = slots,
                                   .share = INFINITY,
                                   .timer = {.rank = RANK_USUAL, .fire = end_held_flow}};
}

void server_free(struct flow_server *server)
{
    load_meter_free(&server->meter);
    ARRAY_FREE(&server->free_by_cap);
    ARRAY_FREE(&server->held_by_cap);
    ARRAY_FREE(&server->held_by_end);
}

bool server_take_slots(struct flow_server *server, double count)
{
    const bool has_room = count * (1 - TOLERANCE) <= server->free_slots;
    server->free_slots -= has_room ? count : 0;
    return has_room;
}

void server_return_slots(struct flow_server *server, double count)
{
    server->free_slots += count;
}

void access_link_init(struct access_link *link, struct engine *engine, double rate, double weight)
{
    *link = (struct access_link){.engine = engine,
                                 .rate = rate / engine_slowdown(engine),
                                 .weight = weight,
                                 .timer = {.rank = RANK_SHARING, .fire = share_link}};
}

void access_link_free(struct access_link *link)
{
    timer_cancel(link->engine, &link->timer);
}
