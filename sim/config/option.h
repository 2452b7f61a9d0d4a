/* The table of options, made from the rows of sim/record/options.def. */
#pragma once

#include "sim/config/need.h"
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
    COMMAND_LOAD = 1 << 11,
    /* Those that run a matrix of cells */
    COMMANDS_EXPERIMENT = COMMAND_RUN | COMMAND_MEASURE,
    /* Those whose cells have clients, a protocol and a link */
    COMMANDS_POLLING = COMMANDS_EXPERIMENT | COMMAND_LOAD,
    COMMANDS_ALL = 2 * COMMAND_LOAD - 1,
};

/* The axes come first, so that an axis's id is below AXIS_COUNT. */
enum option_id {
#define AXIS(id, ...) OPTION_##id,
#define SETTING(...)
#include "sim/record/options.def"
    AXIS_COUNT,
    OPTION_LAST_AXIS = AXIS_COUNT - 1,
#define AXIS(...)
#define SETTING(id, ...) OPTION_##id,
#include "sim/record/names.h"
#include "sim/record/options.def"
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
enum stage { STAGE_NONE, STAGE_CORPUS, STAGE_HISTORY, STAGE_SYNC, STAGE_RECORD, STAGE_BILL };

/* Under which heading the help lists an option. */
enum option_group {
    GROUP_REPOSITORY,
    GROUP_ALGORITHMS,
    GROUP_MIGRATION,
    GROUP_CHANGES,
    GROUP_TIMELINES,
    GROUP_FAULTS,
    GROUP_CLIENTS,
    GROUP_SERVERS,
    GROUP_BILL,
    GROUP_REMEDIES,
    GROUP_SYNC,
    GROUP_LINK,
    GROUP_COMMAND,
    GROUP_EXPERIMENT,
    GROUP_COUNT
};

struct option {
    const char *name;
    unsigned commands;  /* none for an axis that users do not set */
    unsigned common_in; /* those of its commands whose help shows it first */
    enum option_kind kind;
    enum stage stage;       /* STAGE_NONE unless it is an axis */
    enum field field;       /* of an axis */
    enum quantity quantity; /* of a number */
    enum option_group group;
    enum need needs[MOST_NEEDS];
    bool is_saved;        /* in an experiment's config, though it is no axis */
    bool takes_files;     /* in place of the names that are built in */
    bool names_bytes;     /* in its flag, so that a size needs no unit */
    bool is_never_a_knob; /* under --vary each, every case has all of its values */
    const char *placeholder;
    const char *help;
    const char *fallback; /* the default, as a user would write it; NULL if there is none */

    /* A default that depends on the axes before it, in place of that one. It may give NULL. */
    const char *(*fallback_in)(const struct cell *cell);

    /* Its choices are a list or a function, and end with NULL. Text only starts with one. */
    const char *const *choices;
    const char *(*choice_at)(size_t index);
    bool (*is_left_out_of_all)(size_t index);        /* NULL if no choice is */
    const char *(*choice_means)(const char *choice); /* NULL if none stands for another */
    double least;
    double most;
};

#define VARY_EACH "each"
#define VARY_GREEDY "greedy"
#define TIMELINE_LINK "continental"
enum { MOST_DURATION_S = 31 * 86400 };

/* Whether all that is given for it makes one value. */
static inline bool option_gathers(const struct option *option)
{
    return option->kind == OPTION_IS_PATHS || option->kind == OPTION_IS_WORDS;
}

/* NULL past the last, and so at once for an option without choices. */
static inline const char *option_choice(const struct option *option, size_t index)
{
    if (option->choices != NULL)
        return option->choices[index];
    return option->choice_at != NULL ? option->choice_at(index) : NULL;
}

const struct option *option_of(enum option_id id);
/*
 * Takes any spelling that text_is_spelling_of allows. On failure, the message gives the nearest
 * name. `dashes` is how the caller writes one.
 */
bool option_find(struct span name, enum command command, const char *dashes, enum option_id *id,
                 struct error *err);
