/* Real rsync's part of an emulated sync: it works on folders, where a party has stores. */
#pragma once

#include "sim/sync/emulate.h"

/* Writes both trees into the testbed's folder, syncs, and reads the result into `after`. */
bool emulate_rsync(const struct emulation *emulation, const struct testbed *testbed,
                   struct store_set *after, struct emulated *result, struct error *err);
