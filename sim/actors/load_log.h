/* What all servers together carried over each transport, minute by minute. */
#pragma once

#include "protocols/protocol.h"

struct transport_load {
    double bytes; /* sent */
    double requests;
    double connection_s; /* for how long each was open, summed */
    double refusals;
};

struct minute_load {
    struct transport_load of[PROTOCOL_FAMILY_COUNT];
};

/* `{0}` is an empty one; free it with ARRAY_FREE. */
struct load_log {
    ARRAY_MEMBERS(struct minute_load);
    int64_t spread_ns; /* over which the members of a class really start */
};

/* Spreads a sync's load evenly over its time. */
void load_log_add(struct load_log *log, enum protocol_family family, struct transport_load load,
                  int64_t start_ns, int64_t end_ns);
