/*
 * Flows of bytes from servers to clients, on the engine's clock. A flow has a pace of its own,
 * which it never exceeds. It also crosses its client's link and its server, and both are shared
 * max-min fairly: no flow can be made faster without slowing one that is already no faster than it.
 *
 * One link may stand for many clients that act alike. Its weight then counts against each server.
 * Rates are in bytes a second. Nothing here may move while it is in use.
 */
#pragma once

#include <sys/queue.h>

#include "netem/model/engine.h"
#include "netem/model/load_meter.h"

LIST_HEAD(flow_list, flow);

/* A server's rate, its slots, and the record of its load. */
struct flow_server {
    struct engine *engine;
    double rate;
    double free_slots;
    struct load_meter meter;

    /* The rest is private. A flow runs at its own cap, or is held to the server's fair share. */
    double share;  /* of one client's flow; infinite while none is held */
    double served; /* the bytes that a flow would have had, if held since the first one was */
    struct heap free_by_cap, held_by_cap, held_by_end;
    struct load free_load;
    struct load held_load; /* for a share of one byte a second */
    struct flow_list on_crowded_links;
    struct timer timer;
};

struct access_link {
    struct engine *engine;
    double rate;
    double weight; /* it may change only while no flow is open */

    /*
     * The rest is private. A link is crowded while its flows' paces add up to more than its rate.
     */
    struct flow_list flows;
    double pace_sum;
    bool is_crowded;
    struct timer timer;
};

struct flow_setup {
    struct access_link *link;
    struct flow_server *server;
    double connections;             /* that each client has open for it */
    struct connection_gauge *gauge; /* counts those, as the server does; may be NULL */
    double requests_per_byte;
    /* Called when what flow_send gave has come. It may send more, or close and free the flow. */
    bool (*on_sent)(struct flow *flow, struct error *err);
};

/* All of it is private. */
struct flow {
    struct flow_setup setup;
    enum { FLOW_IDLE, FLOW_WAITING, FLOW_FREE, FLOW_HELD } state;
    double bytes, bytes_left; /* as of `since_ns` */
    int64_t since_ns;
    double pace;
    double cap;        /* its pace, or less if its link is shared */
    double served_end; /* while it is held: the server's `served` at which it ends */
    /* While the server's share stays within these, its link need not be shared out again. */
    double least_share, most_share;
    bool is_listed;
    LIST_ENTRY(flow) on_link, on_server;
    struct heap_node by_cap, by_end;
    struct timer timer;
};

/* In these two, INFINITY is no limit. */
void server_init(struct flow_server *server, struct engine *engine, double rate, double slots);
void access_link_init(struct access_link *link, struct engine *engine, double rate, double weight);
/* These two come after all their flows are closed. */
void server_free(struct flow_server *server);
void access_link_free(struct access_link *link);

/* Takes so many slots if they are all free. */
bool server_take_slots(struct flow_server *server, double count);
void server_return_slots(struct flow_server *server, double count);

void flow_open(struct flow *flow, const struct flow_setup *setup);
/* Sends bytes that would take `alone_ns` if nothing held them up. Without any, it only waits. */
void flow_send(struct flow *flow, double bytes, double alone_ns);
/* The share of that which is done. */
double flow_progress(const struct flow *flow);
/* Drops whatever has not come yet. */
void flow_close(struct flow *flow);
