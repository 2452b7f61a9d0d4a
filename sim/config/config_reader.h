/* YAML that users write (configs, profiles and workloads) as a run of events, each with its line.
 */
#pragma once

#include <yaml.h>

#include "base/error.h"
#include "base/span.h"

struct config_reader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct span text; /* borrowed */
    size_t line;
    uint64_t version; /* of the format; 0 until the file has stated it */
};

/* What to do with each entry of a mapping. */
struct config_entries {
    /* It is called at the key, which is a scalar, and stops at the last event of the value. */
    bool (*read)(struct config_reader *reader, void *context, struct error *err);
    void *context;
    const char *expected; /* for messages, as in "options and their values, such as 'seed: 2'" */
};

/* These two read a document that is one mapping. A message starts with the name and the line. */
bool config_read_file(const char *path, struct config_entries entries, struct error *err);
bool config_read_text(const char *name, struct span text, struct config_entries entries,
                      struct error *err);
/* Reads the mapping that starts at the present event, and stops at its end. */
bool config_read_mapping(struct config_reader *reader, struct config_entries entries,
                         struct error *err);
/*
 * The same for a list. `items.read` is called at the first event of each, and stops at its last.
 * `items.expected` is the whole message for what is no list.
 */
bool config_read_list(struct config_reader *reader, struct config_entries items, struct error *err);

/*
 * Reads the one value that follows a key, and gives it to `take`. It may stand in a mapping that
 * says where it comes from, such as {value: 9h, measured: "55 CAs"}.
 */
bool config_read_sourced(struct config_reader *reader, const char *key,
                         bool (*take)(void *context, struct span text, struct error *err),
                         void *context, struct error *err);
/* The same for the value that starts at the present event, as in a list. */
bool config_take_sourced(struct config_reader *reader, const char *key,
                         bool (*take)(void *context, struct span text, struct error *err),
                         void *context, struct error *err);

/* Moves to the next event. */
bool config_next(struct config_reader *reader, struct error *err);
/* The text of the present event, which must be a scalar; good until the next. */
struct span config_scalar(const struct config_reader *reader);
/* Reads the next event as the version of a format, and refuses one that is later than `latest`. */
bool config_read_version(struct config_reader *reader, uint64_t latest, struct error *err);
