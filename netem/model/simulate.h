/* The simulated transport: it carries clients' requests to a site, in process and in order. */
#pragma once

#include "netem/model/reception.h"
#include "protocols/http/site.h"

/*
 * Runs syncs until each is over; those on one origin share its connections. It adds to `ledger`
 * and to `trace`, whose options it and the site follow. A sync that fails is no error here: it says
 * so when it is finished.
 */
bool simulate_http(struct site *site, struct sync_set syncs, struct ledger *ledger,
                   struct trace *trace, struct error *err);
