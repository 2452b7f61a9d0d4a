/* Turns a config's values, lists and mappings into what flags would say. */
#pragma once

#include "sim/config/config_reader.h"
#include "sim/config/settings.h"

/* Reads the value or list that starts at the present event, and stops at its last event. */
bool config_read_values(struct config_reader *reader, struct settings *into, enum option_id id,
                        struct error *err);
