/* The event engine and its flows, against queueing theory and against water-filling. */
#include "tests/support/support.h"

#include <math.h>

#include "base/rng.h"
#include "netem/model/flow.h"

/* One server, with customers who arrive as a Poisson process. */
struct queue {
    struct engine engine;
    struct flow_server server;
    struct timer arrival;
    struct rng rng;
    double arrivals_per_s;
    double client_rate;
    double mean_bytes;
    bool has_equal_sizes;
    size_t to_come;
    size_t served;
    size_t refused;
    double total_delay_s;
};

struct customer {
    struct queue *queue;
    struct access_link link;
    struct flow flow;
    int64_t arrived_ns;
};

static double exponential(struct rng *rng, double mean)
{
    return -mean * log(1 - rng_fraction(rng));
}

static bool depart(struct flow *flow, struct error *err)
{
    (void)err;
    struct customer *customer = OWNER_OF(flow, struct customer, flow);
    struct queue *queue = customer->queue;
    queue->served++;
    queue->total_delay_s += (double)(queue->engine.now_ns - customer->arrived_ns) / NS_PER_S;
    server_return_slots(&queue->server, 1);
    flow_close(flow);
    access_link_free(&customer->link);
    free(customer);
    return true;
}

static bool arrive(struct timer *timer, struct error *err)
{
    (void)err;
    struct queue *queue = OWNER_OF(timer, struct queue, arrival);
    if (--queue->to_come > 0)
        timer_set(&queue->engine, timer,
                  exponential(&queue->rng, NS_PER_S / queue->arrivals_per_s));
    if (!server_take_slots(&queue->server, 1)) {
        queue->refused++;
        return true;
    }
    struct customer *customer = malloc(sizeof *customer);
    CHECK(customer != NULL, "out of memory");
    *customer = (struct customer){.queue = queue, .arrived_ns = queue->engine.now_ns};
    access_link_init(&customer->link, &queue->engine, queue->client_rate, 1);
    flow_open(
        &customer->flow,
        &(struct flow_setup){.link = &customer->link, .server = &queue->server, .on_sent = depart});
    flow_send(&customer->flow,
              queue->has_equal_sizes ? queue->mean_bytes
                                     : exponential(&queue->rng, queue->mean_bytes),
              0);
    return true;
}

static void run_queue(struct queue *queue, double rate, double slots)
{
    queue->rng = rng_for(1, "queue", 0, 0);
    queue->to_come = 500000;
    queue->arrival = (struct timer){.rank = RANK_USUAL, .fire = arrive};
    server_init(&queue->server, &queue->engine, rate, slots);
    timer_set(&queue->engine, &queue->arrival, 0);
    MUST(engine_run(&queue->engine, ERR));
    server_free(&queue->server);
    engine_free(&queue->engine);
}

/* It is the service time over (1 - load), whatever the sizes; a FIFO's depends on them. */
TEST(a_shared_server_has_the_mean_delay_of_processor_sharing)
{
    static const double loads[] = {0.3, 0.6, 0.8};
    for (size_t i = 0; i < 2 * COUNT_OF(loads); i++) {
        struct queue queue = {.arrivals_per_s = loads[i / 2],
                              .client_rate = 1e9,
                              .mean_bytes = 1e6,
                              .has_equal_sizes = i % 2};
        run_queue(&queue, 1e6, INFINITY);
        check_near(text("load %g", loads[i / 2]), queue.total_delay_s / (double)queue.served,
                   1 / (1 - loads[i / 2]), 0.03, 0);
    }
}

static double erlang_b(unsigned slots, double erlangs)
{
    double blocking = 1;
    for (unsigned n = 1; n <= slots; n++)
        blocking = erlangs * blocking / (n + erlangs * blocking);
    return blocking;
}

TEST(slots_refuse_as_erlang_b_says)
{
    static const unsigned cases[][2] = {{1, 1}, {10, 8}, {50, 55}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const unsigned *slots_and_load = cases[i / 2];
        const unsigned slots = slots_and_load[0];
        const double erlangs = slots_and_load[1];
        struct queue queue = {.arrivals_per_s = erlangs,
                              .client_rate = 1e6,
                              .mean_bytes = 1e6,
                              .has_equal_sizes = i % 2};
        run_queue(&queue, INFINITY, slots);
        check_near(text("%u slots", slots),
                   (double)queue.refused / (double)(queue.refused + queue.served),
                   erlang_b(slots, erlangs), 0.025, 0);
    }
}

enum { LINKS = 4, SERVERS = 3, FLOWS = 12 };

struct timed_flow {
    struct flow flow;
    size_t link;
    size_t server;
    double bytes;
    double pace;
    double ended_s;
};

struct network {
    struct access_link links[LINKS];
    struct flow_server servers[SERVERS];
    struct timed_flow flows[FLOWS];
};

/* Raises all rates together, and holds each one once it fills its pace, link or server. */
static void fill_with_water(const struct network *net, const double *left, double *rates)
{
    memset(rates, 0, FLOWS * sizeof *rates);
    bool is_held[FLOWS];
    for (size_t i = 0; i < FLOWS; i++)
        is_held[i] = left[i] <= 0;
    for (size_t round = 0; round < FLOWS; round++) {
        double used[LINKS + SERVERS] = {0};
        double rising[LINKS + SERVERS] = {0};
        double room[FLOWS];
        double step = INFINITY;
        for (size_t i = 0; i < FLOWS; i++) {
            const struct timed_flow *flow = &net->flows[i];
            used[flow->link] += rates[i];
            rising[flow->link] += !is_held[i];
            used[LINKS + flow->server] += rates[i] * net->links[flow->link].weight;
            rising[LINKS + flow->server] += !is_held[i] * net->links[flow->link].weight;
        }
        for (size_t i = 0; i < FLOWS; i++) {
            const size_t link = net->flows[i].link;
            const size_t server = net->flows[i].server;
            room[i] = is_held[i] ? INFINITY
                                 : fmin(fmin(net->flows[i].pace - rates[i],
                                             (net->links[link].rate - used[link]) / rising[link]),
                                        (net->servers[server].rate - used[LINKS + server]) /
                                            rising[LINKS + server]);
            step = fmin(step, room[i]);
        }
        for (size_t i = 0; i < FLOWS; i++) {
            rates[i] += is_held[i] ? 0 : step;
            is_held[i] |= room[i] <= step + 1e-6;
        }
    }
}

static void check_ends(const struct network *net)
{
    double left[FLOWS];
    double rates[FLOWS];
    for (size_t i = 0; i < FLOWS; i++)
        left[i] = net->flows[i].bytes;
    double now_s = 0;
    for (size_t ended = 0; ended < FLOWS; ended++) {
        fill_with_water(net, left, rates);
        size_t next = FLOWS;
        for (size_t i = 0; i < FLOWS; i++) {
            if (left[i] > 0 && (next == FLOWS || left[i] / rates[i] < left[next] / rates[next]))
                next = i;
        }
        CHECK(next < FLOWS, "two flows ended at once");
        const double step_s = left[next] / rates[next];
        for (size_t i = 0; i < FLOWS; i++)
            left[i] = i == next ? 0 : left[i] - rates[i] * step_s;
        now_s += step_s;
        CHECK(fabs(net->flows[next].ended_s / now_s - 1) < 1e-5, "a flow ends at %g s, not %g",
              net->flows[next].ended_s, now_s);
    }
}

static bool note_end(struct flow *flow, struct error *err)
{
    (void)err;
    OWNER_OF(flow, struct timed_flow, flow)->ended_s =
        (double)flow->setup.link->engine->now_ns / NS_PER_S;
    flow_close(flow);
    return true;
}

TEST(links_and_servers_are_shared_max_min_fairly)
{
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct rng rng = rng_for(seed, "network", 0, 0);
        struct engine engine = {0};
        struct network net;
        for (size_t i = 0; i < LINKS; i++)
            access_link_init(&net.links[i], &engine, 1e5 + exponential(&rng, 1e6),
                             (double)(1 + rng_below(&rng, 5)));
        for (size_t i = 0; i < SERVERS; i++)
            server_init(&net.servers[i], &engine,
                        rng_below(&rng, 4) == 0 ? INFINITY : 1e5 + exponential(&rng, 3e6),
                        INFINITY);
        for (struct timed_flow *flow = net.flows; flow < net.flows + FLOWS; flow++) {
            flow->link = rng_below(&rng, LINKS);
            flow->server = rng_below(&rng, SERVERS);
            flow->bytes = 1e4 + exponential(&rng, 1e6);
            flow->pace = 1e4 + exponential(&rng, 1e6);
            flow_open(&flow->flow, &(struct flow_setup){.link = &net.links[flow->link],
                                                        .server = &net.servers[flow->server],
                                                        .on_sent = note_end});
            flow_send(&flow->flow, flow->bytes, flow->bytes / flow->pace * NS_PER_S);
        }
        MUST(engine_run(&engine, ERR));
        check_ends(&net);
        for (size_t i = 0; i < SERVERS; i++)
            server_free(&net.servers[i]);
        engine_free(&engine);
    }
}

struct named_timer {
    struct timer timer;
    char name;
    char *order;
};

static bool note_name(struct timer *timer, struct error *err)
{
    (void)err;
    const struct named_timer *named = OWNER_OF(timer, struct named_timer, timer);
    named->order[strlen(named->order)] = named->name;
    return true;
}

TEST(ties_go_by_rank_and_then_by_who_was_set_first)
{
    static const struct {
        enum event_rank rank;
        double delay_ns;
    } cases[] = {{RANK_SHARING, 5},     {RANK_USUAL, 5},   {RANK_USUAL, 5},
                 {RANK_PUBLICATION, 5}, {RANK_SHARING, 4}, {RANK_USUAL, 1}};
    struct engine engine = {0};
    struct named_timer timers[COUNT_OF(cases)];
    char order[COUNT_OF(cases) + 1] = "";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        timers[i] = (struct named_timer){.timer = {.rank = cases[i].rank, .fire = note_name},
                                         .name = (char)('a' + i),
                                         .order = order};
        timer_set(&engine, &timers[i].timer, cases[i].delay_ns);
    }
    timer_cancel(&engine, &timers[5].timer);
    MUST(engine_run(&engine, ERR));
    assert_string_equal(order, "edbca");
    engine_free(&engine);
}

RUN_TESTS(T(a_shared_server_has_the_mean_delay_of_processor_sharing),
          T(slots_refuse_as_erlang_b_says), T(links_and_servers_are_shared_max_min_fairly),
          T(ties_go_by_rank_and_then_by_who_was_set_first))
