/* Real rsync's part of a sync over sockets. It works on folders, where a client has stores. */
#pragma once

#include "netem/testbed/testbed.h"
#include "protocols/common/sync_result.h"
#include "sim/sync/store_set.h"

/*
 * Writes both trees into the testbed's folder, syncs, and reads the result back into `stores`. A
 * fault breaks a connection where it did in `rehearsal`, the trace of the same sync in process.
 */
bool sync_over_real_rsync(struct store_set *stores, const struct origin *origin,
                          const struct testbed *testbed, const struct trace *rehearsal,
                          struct sync_result *result, struct measurement *measurement,
                          struct error *err);
