/* A sync between a protocol's real client and its real publisher, within this process. */
#pragma once

#include "netem/model/simulate.h"
#include "protocols/common/sync_result.h"
#include "sim/sync/store_set.h"

/* Carries the requests of syncs that have just begun, until all are over. */
struct http_transport {
    bool (*run)(void *context, struct sync_set syncs, struct ledger *ledger, struct error *err);
    void *context;
    bool serves_all_at_once; /* and not one origin after another */
};

/* Syncs every host over a transport, and marks `result` if a client fails. It checks no cache. */
bool sync_over_http(struct store_set *stores, struct origin *origin,
                    struct http_transport transport, struct sync_result *result, struct error *err);

/*
 * Syncs in process with the options in `trace`, and compares the caches with what is published.
 * `result` must start as `{0}`. A sync that fails is a result; false means that it could not be
 * run.
 */
bool sync_in_process(struct store_set *stores, struct origin *origin, struct trace *trace,
                     struct sync_result *result, struct error *err);
