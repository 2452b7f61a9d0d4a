/*
 * The responses of one connection that are on their way. A server writes megabytes into a socket at
 * once, so a response ends only when the client has acknowledged its last byte.
 */
#pragma once

#include "base/array.h"
#include "netem/io/visit.h"

struct delivery {
    struct served_request request;
    uint64_t wire_end; /* how much the connection has sent, once this is all out */
};

/* `{0}` has none. Free it with ARRAY_FREE. */
struct deliveries {
    ARRAY_MEMBERS(struct delivery);
};

/* Adds a response whose last bytes are about to be sealed. */
void deliveries_add(struct deliveries *deliveries, const struct served_request *request);
/* Says where in the connection's bytes those that were added since the last call end. */
void deliveries_place(struct deliveries *deliveries, uint64_t wire_end);
/* Tells of those that have arrived; and of all, if the connection is over or the client has gone.
 */
void deliveries_settle(struct deliveries *deliveries, int fd, const struct visit *visit,
                       bool is_over, struct visit_sink sink);
