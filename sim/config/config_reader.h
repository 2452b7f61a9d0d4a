/* A config's YAML as a run of events, with the line of each. For config.c and config_values.c. */
#pragma once

#include <yaml.h>

#include "sim/config/settings.h"

struct config_reader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct span text; /* borrowed */
    size_t line;
};

/* Moves to the next event. */
bool config_next(struct config_reader *reader, struct error *err);
/* The text of the present event, which must be a scalar; good until the next. */
struct span config_scalar(const struct config_reader *reader);
/* Reads the value or list that starts at the present event, and stops at its last event. */
bool config_read_values(struct config_reader *reader, struct settings *into, enum option_id id,
                        struct error *err);
