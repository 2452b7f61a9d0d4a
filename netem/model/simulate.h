/* The simulated transport: it carries clients' requests to a site, in process and in order. */
#pragma once

#include "netem/model/http_cost.h"

/*
 * Runs syncs until each is over; those on one origin share its connections. It adds to `ledger`
 * and to `trace`, whose options it and the site follow. A sync that fails is no error here: it says
 * so when it is finished.
 */
bool simulate_http(struct site *site, struct sync_set syncs, struct ledger *ledger,
                   struct trace *trace, struct error *err);

/* What answers in place of a site. */
struct responder {
    /* Sets the reception's status and counts of bytes, and has the meter charge the exchange. */
    bool (*answer)(void *context, struct reception *reception, struct http_meter *meter,
                   struct exchange *exchange, struct error *err);
    void *context;
};

/* The same, in the same order and over the same connections, without bodies or faults. */
bool simulate_responses(struct responder responder, struct sync_set syncs, struct ledger *ledger,
                        struct trace *trace, struct error *err);
