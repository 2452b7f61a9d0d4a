/*
 * The choices in a protocol's design that --set can vary. Each protocol lists its own in a table.
 * All other code passes their values on in one block, which it does not look into.
 */
#pragma once

#include "base/units.h"

struct parameter {
    const char *key; /* as --set spells it */
    enum quantity quantity;
    bool shapes_cache;   /* what a client holds after a sync from an empty cache depends on it */
    bool needs_prefetch; /* it means nothing to a client that does not prefetch */
    const char *help;    /* whole sentences, in Markdown */
    double usual;
    double least;
    double most;
};

enum { MOST_PARAMETERS = 16 };

/* The values that have been set, of any protocols' parameters. It owns nothing. */
struct parameters {
    size_t count;
    struct parameter_value {
        const struct parameter *parameter;
        double value;
    } items[MOST_PARAMETERS];
};

#define USUAL_PARAMETERS ((struct parameters){0})

struct parameter_table {
    const char *owner; /* the protocol's name, for people */
    const struct parameter *items;
    size_t count;
    bool (*is_nonstandard)(const struct parameters *values);
    const char *nonstandard_warning; /* for a user who serves it to other clients */
};

/* Fails if the block is full. */
bool parameters_set(struct parameters *values, const struct parameter *parameter, double value,
                    struct error *err);
double parameters_get(const struct parameters *values, const struct parameter *parameter);
/*
 * The values that shape a client's first cache. Two results have the same bytes exactly if those
 * agree. `table` may be NULL.
 */
struct parameters parameters_of_cache(const struct parameters *values,
                                      const struct parameter_table *table);
