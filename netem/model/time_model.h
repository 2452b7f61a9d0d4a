/*
 * How a sync unfolds alone on a link, packet by packet. It moves no bytes, so one trace serves any
 * number of links. Each connection is modelled as if it had the link to itself; the engine holds
 * their sum to the link's rate.
 */
#pragma once

#include "netem/model/link.h"
#include "netem/model/pace.h"
#include "protocols/common/trace.h"

/* How many draws of a lossy link give a steady median. It is odd, so that one draw is that. */
enum { TIME_MODEL_DRAWS = 31 };

struct time_model_setup {
    const struct link *link;
    uint64_t seed;
    size_t draws;        /* with loss or jitter, the pace is that of the median; 0 is one */
    uint64_t down_bytes; /* the sync's exact count; 0 to take the model's own */
};

/*
 * From the first connection's start to the last response's end. An exchange without any bytes is
 * over already. The caller frees the pace.
 */
struct pace time_model_run(const struct trace *trace, const struct time_model_setup *setup);
