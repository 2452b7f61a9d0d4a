/* The one table of options, which drives flags, help, validation and the experiment's matrix. */
#pragma once

#include "sim/record/record.h"

enum command {
    COMMAND_RUN = 1 << 0,
    COMMAND_MODEL = 1 << 1,
    COMMAND_CORPUS = 1 << 2,
    COMMAND_INSPECT = 1 << 3,
    COMMAND_SERVE = 1 << 4,
    COMMAND_SYNC = 1 << 5,
    COMMAND_REPORT = 1 << 6,
    COMMAND_SUITES = 1 << 7,
    COMMAND_FIT = 1 << 8,
    COMMAND_MEASURE = 1 << 9,
    COMMAND_COMPARE = 1 << 10,
    /* Those that run a matrix of cells */
    COMMANDS_EXPERIMENT = COMMAND_RUN | COMMAND_MEASURE,
};

/* Axes nest in this order, the first outermost. Whether one applies depends on those before it. */
enum option_id {
    OPTION_FROM,
    OPTION_NOW,
    OPTION_SHAPE,
    OPTION_ROAS,
    OPTION_CAS,
    OPTION_SCALE,
    OPTION_SEED,
    OPTION_SUITE,
    OPTION_TA_SUITE,
    OPTION_CA_SUITE,
    OPTION_EE_SUITE,
    OPTION_MIGRATION,
    OPTION_MIGRATED,
    OPTION_SIGN,
    OPTION_AGGREGATE_ROAS,
    OPTION_MAX_CA_OBJECTS,
    OPTION_SCENARIO,
    OPTION_WORKLOAD,
    OPTION_CHURN,
    OPTION_CHURN_KIND,
    OPTION_CHURN_SPREAD,
    OPTION_TARGET_CA,
    OPTION_NEW_SUITE,
    OPTION_REISSUE_SHARE,
    OPTION_DURATION,
    OPTION_WARM_UP,
    OPTION_ROA_RATE,
    OPTION_PUBLISHER,
    OPTION_REISSUE,
    OPTION_EVENT,
    OPTION_FAULT,
    OPTION_SET,
    OPTION_STEP,
    OPTION_CLIENT_MIX,
    OPTION_CLIENT,
    OPTION_POLL,
    OPTION_CLIENTS,
    OPTION_CLIENT_CLASSES,
    OPTION_COLD_STARTS,
    OPTION_DEADLINE,
    OPTION_RELAY_LAG,
    OPTION_CDN,
    OPTION_SERVER_RATE,
    OPTION_RSYNC_SLOTS,
    OPTION_PRICE_PER_GB,
    OPTION_PRICE_PER_MILLION_REQUESTS,
    OPTION_FIDELITY,
    OPTION_COMPRESSION,
    OPTION_HTTP,
    OPTION_CONCURRENCY,
    OPTION_MODE,
    OPTION_TLS_SUITE,
    OPTION_TLS_KEX,
    OPTION_LINK,
    OPTION_RTT,
    OPTION_RATE,
    OPTION_LOSS,
    OPTION_JITTER,
    OPTION_QUEUE,
    OPTION_TCP_WINDOW,
    OPTION_SEND_BUFFER,
    OPTION_SHAPER,
    OPTION_REPEAT,
    OPTION_PROTOCOL_MIX,
    OPTION_PROTOCOL,

    OPTION_COMMAND,
    OPTION_PAYLOADS,
    OPTION_TIMEOUT,
    OPTION_MAX_INCREASE,
    OPTION_BASE_URL,
    OPTION_RSYNC_HOST,
    OPTION_LISTEN,
    OPTION_PORT,
    OPTION_RSYNC_PORT,
    OPTION_INTERVAL,
    OPTION_CACHE,
    OPTION_CA_FILE,
    OPTION_TABLE,
    OPTION_BENCH,
    OPTION_VARY,
    OPTION_JOBS,
    OPTION_FORMAT,
    OPTION_OUT,
    OPTION_FORCE,
    OPTION_RESUME,
    OPTION_SHARD,
    OPTION_DRY_RUN,

    OPTION_COUNT
};

enum option_kind {
    OPTION_IS_CHOICE,
    OPTION_IS_SUITE, /* a choice, any composite, or a user's own */
    OPTION_IS_NUMBER,
    OPTION_IS_TEXT,
    OPTION_IS_TIME,      /* kept as utc_iso writes it */
    OPTION_IS_PHRASE,    /* text that holds commas, so only a config can list several */
    OPTION_IS_OVERRIDES, /* given once for each key */
    OPTION_IS_PATHS,     /* given once for each; together they are one value */
    OPTION_IS_WORDS,     /* the same, and a word may be empty */
    OPTION_IS_SWITCH,
};

/* What an axis changes. Cells that differ only in later stages share the work of earlier ones. */
enum stage { STAGE_NONE, STAGE_CORPUS, STAGE_HISTORY, STAGE_SYNC, STAGE_RECORD };

struct option {
    const char *name;
    unsigned commands; /* none for an axis that users do not set */
    enum option_kind kind;
    enum stage stage;       /* STAGE_NONE unless it is an axis */
    enum field field;       /* of an axis */
    enum quantity quantity; /* of a number */
    bool is_saved;          /* in an experiment's config, though it is no axis */
    bool takes_files;       /* beside its choices */
    const char *placeholder;
    const char *help;
    const char *fallback; /* the default, as a user would write it; NULL if there is none */

    /* A default that depends on the axes before it, in place of that one. It may give NULL. */
    const char *(*fallback_in)(const struct value *cell, size_t state_count);

    const char *(*choice_at)(size_t index);   /* NULL past the last */
    bool (*is_left_out_of_all)(size_t index); /* NULL if no choice is */
    double least;
    double most;

    /* Given the axes before it; NULL if it always does. `applies_to` says so in words. */
    bool (*applies)(const struct value *cell);
    const char *applies_to;
};

/* The value that leaves an axis as if it were not given, so that a list can hold that case too. */
#define VALUE_DEFAULT "default"
#define VARY_EACH "each"
#define MODE_EXTERNAL "external"
#define TIMELINE_LINK "continental"
enum { MOST_DURATION_S = 31 * 86400 };

/* Whether all that is given for it makes one value. */
static inline bool option_gathers(const struct option *option)
{
    return option->kind == OPTION_IS_PATHS || option->kind == OPTION_IS_WORDS;
}

const struct option *option_of(enum option_id id);
/*
 * Takes any spelling that text_is_spelling_of allows. On failure, the message gives the nearest
 * name. `dashes` is how the caller writes one.
 */
bool option_find(struct span name, enum command command, const char *dashes, enum option_id *id,
                 struct error *err);
