/* How long a sync takes on a link. It moves no bytes, so one trace serves any number of links. */
#pragma once

#include "netem/model/link.h"
#include "protocols/common/trace.h"

/*
 * From the first connection's start to the last response's end. With
 * loss or jitter it is the median of several seeded draws, unless one is asked for.
 */
bool time_model_ms(const struct trace *trace, const struct link *link, uint64_t seed,
                   bool is_one_draw, double *time_ms, struct error *err);
