/* Follows one CA through the evidence. */
#pragma once

#include "sim/tools/fit/history.h"

/* Adds the CA to a history whose basis, baseline and span are set. It sorts the CA's issues. */
bool ca_history_add(const struct evidence *evidence, struct seen_ca *ca, struct history *history,
                    struct error *err);
