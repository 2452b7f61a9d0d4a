/* What every kind of run shares: the network, and the servers' thread. */
#pragma once

#include <pthread.h>

#include "netem/io/server_group.h"
#include "netem/testbed/testbed.h"

struct stage {
    const struct testbed *testbed;
    struct network network;
    struct endpoint endpoint; /* the servers' address */
    struct event_base *loop;
    struct server_group servers;
    pthread_t thread;
    _Atomic int64_t give_up_ns; /* 0 until the client is done */
    struct visit total;
    struct visit_sink observer; /* may be set before stage_visits, to be told of everything too */
    struct arena arena;
};

/* Leaves the thread where the servers are to listen. */
bool stage_open(struct stage *stage, const struct testbed *testbed, struct error *err);
/* For its servers, to add their connections to its total. */
struct visit_sink stage_visits(struct stage *stage);
/* Starts to serve, and leaves the thread where the client is to run. */
bool stage_start(struct stage *stage, struct error *err);
/* Frees the servers, and completes a measurement that has its time. */
bool stage_close(struct stage *stage, int64_t client_cpu_ns, struct ledger *ledger,
                 struct measurement *measurement, struct error *err);
