#include "netem/testbed/testbed_stage.h"

#include <stdatomic.h>

#include "base/clock.h"

enum { TICK_US = 10000, GOODBYE_NS = 3 * (int64_t)NS_PER_S / 2 };

static void add_visit(void *context, const struct visit *visit)
{
    struct stage *stage = context;
    struct visit *total = &stage->total;
    if (stage->observer.take != NULL)
        stage->observer.take(stage->observer.context, visit);
    total->wire.sent_bytes += visit->wire.sent_bytes;
    total->wire.received_bytes += visit->wire.received_bytes;
    total->plain.sent_bytes += visit->plain.sent_bytes;
    total->plain.received_bytes += visit->plain.received_bytes;
    total->cpu_ns += visit->cpu_ns;
    total->wire.least_rtt_us = MAX_OF(total->wire.least_rtt_us, visit->wire.least_rtt_us);
}

static void pass_request(void *context, const struct visit *visit,
                         const struct served_request *request)
{
    const struct stage *stage = context;
    stage->observer.take_request(stage->observer.context, visit, request);
}

struct visit_sink stage_visits(struct stage *stage)
{
    return (struct visit_sink){add_visit, stage,
                               stage->observer.take_request != NULL ? pass_request : NULL};
}

bool stage_open(struct stage *stage, const struct testbed *testbed, struct error *err)
{
    *stage = (struct stage){.testbed = testbed, .endpoint = {LOOPBACK_ADDRESS, 0}};
    if (testbed->link != NULL) {
        stage->endpoint = (struct endpoint){NETWORK_SERVER_ADDRESS, 0};
        if (!network_open(&stage->network, testbed->link, testbed->shaper, testbed->seed, err) ||
            !network_enter(&stage->network, PLACE_SERVER, err))
            return false;
    }
    stage->loop = event_base_new();
    return stage->loop != NULL || fail(err, "cannot start the event loop");
}

/* Serves until the client is done, and its goodbyes have crossed the link. */
static void *serve(void *context)
{
    struct stage *stage = context;
    for (bool is_over = false; !is_over;) {
        event_base_loopexit(stage->loop, &(struct timeval){.tv_usec = TICK_US});
        event_base_dispatch(stage->loop);
        const size_t open = server_group_connections(&stage->servers);
        const int64_t give_up_ns = atomic_load(&stage->give_up_ns);
        is_over = give_up_ns != 0 && (open == 0 || clock_ns(CLOCK_MONOTONIC) > give_up_ns);
    }
    server_group_free(&stage->servers);
    stage->total.cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID);
    return NULL;
}

bool stage_start(struct stage *stage, struct error *err)
{
    if (pthread_create(&stage->thread, NULL, serve, stage) != 0)
        return fail(err, "cannot start the server's thread");
    return stage->testbed->link == NULL || network_enter(&stage->network, PLACE_CLIENT, err);
}

bool stage_close(struct stage *stage, int64_t client_cpu_ns, struct ledger *ledger,
                 struct measurement *measurement, struct error *err)
{
    const struct link *link = stage->testbed->link;
    const int64_t rtt_ns = link != NULL ? (int64_t)(link->rtt_ms * NS_PER_MS) : 0;
    atomic_store(&stage->give_up_ns, clock_ns(CLOCK_MONOTONIC) + GOODBYE_NS + 4 * rtt_ns);
    pthread_join(stage->thread, NULL);
    event_base_free(stage->loop);
    arena_free(&stage->arena);
    measurement->least_rtt_us = stage->total.wire.least_rtt_us;
    measurement->shaper = stage->network.kind;
    if (link != NULL && !network_finish(&stage->network, &measurement->network, err))
        return false;

    const struct visit *total = &stage->total;
    const struct shaper_load *shaper = &measurement->network.shaper;
    const int64_t busier_end_ns = MAX_OF(client_cpu_ns, total->cpu_ns);
    measurement->is_cpu_limited = link == NULL || shaper->missed_packets > 0 ||
                                  MAX_OF(busier_end_ns, shaper->cpu_ns) > measurement->time_ns / 2;
    ledger->up.tls = total->wire.received_bytes - total->plain.received_bytes;
    ledger->down.tls =
        total->wire.sent_bytes - MIN_OF(total->plain.sent_bytes, total->wire.sent_bytes);
    return true;
}
