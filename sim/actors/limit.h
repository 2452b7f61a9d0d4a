/* Words for what stopped a sync. */
#pragma once

#include "sim/actors/wave.h"

/* As `--set` and the options spell it; NULL for none. */
const char *limit_name(enum limit limit);
/* For an attempt that met one. */
void limit_explain(const struct wave *wave, size_t source, const struct client *client,
                   struct error *reason);
