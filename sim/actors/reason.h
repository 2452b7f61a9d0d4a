/* The reason that a record gives for what stopped a sync, or sent it a longer way. */
#pragma once

#include "sim/sync/sync.h"

/* For the scope of a sync that met the cause. */
void explain_scope(enum cause cause, const struct published *published,
                   const struct client_kind *client, const struct sync *sync, size_t scope,
                   struct error *reason);
