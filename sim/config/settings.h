/* The values of the options, as a user gave them and as defaults complete them. */
#pragma once

#include "corpus/crypto/suite.h"
#include "sim/config/option.h"
#include "sim/input/input.h"
#include "sim/record/format_names.h"
#include "sim/record/tables.h"

/* Where warnings go; `warn` may be NULL. */
struct warner {
    void (*warn)(void *context, const char *message);
    void *context;
};

struct setting {
    ARRAY(struct value) values;
    size_t offered;          /* values so far, with those that came twice */
    const char *config_path; /* NULL unless a config gave it */
    size_t config_line;      /* in that, or 0 */
    bool is_given;
    bool is_all;     /* given as "all", whose meaning depends on the repository */
    bool is_undated; /* given by a name that stands for the newest of several, as "global" does */
};

/* Start it as `{.command = ...}`. It owns all of its text. */
struct settings {
    enum command command;
    struct setting of[OPTION_COUNT];
    const char *input_hash;      /* of the files that a saved config was run on; or NULL */
    const char *input_hash_path; /* of that config */
    ARRAY(const struct suite *) own_suites;
    ARRAY(const struct shape *) shapes; /* those of files, once resolved */
    ARRAY(const char *) overrides;      /* each --set, as it was given */
    /* Their values one by one, as KEY=VALUE in its plain spelling, and in the order given */
    ARRAY(const char *) override_choices;
    bool takes_zero_for_none;          /* while a config of version 1 is read */
    ARRAY(const char *) old_zero_keys; /* of the overrides in which it then did */
    struct input_plan states;          /* what --from comes to, once resolved */
    struct arena arena;
};

/*
 * Adds the values in `text`: for an axis, a list with commas between, in which a number
 * may be a range. On failure, the message
 * quotes the value, and leaves it to the caller to name the option.
 */
bool settings_add(struct settings *settings, enum option_id id, struct span text,
                  struct error *err);
/* The default that the other options call for, as a user would write it; NULL if there is none. */
const char *settings_fallback(const struct settings *settings, enum option_id id);
/* Whether a command can take one of an option's choices at all. */
bool settings_offer(enum command command, enum option_id id, const char *choice);
/* Fills in the defaults, and checks that the options make sense together. */
bool settings_resolve(struct settings *settings, struct error *err);
/* The part of that which reads the files that --shape names. */
bool settings_read_shapes(struct settings *settings, struct error *err);
/* Puts before a message where an option was given: its flag, or its file, line and key. False. */
bool settings_blame(const struct settings *settings, enum option_id id, struct error *err);
void settings_free(struct settings *settings);

/* An option's first value; null if it has none. */
struct value settings_value(const struct settings *settings, enum option_id id);
/* The same for text; NULL if it has none. */
const char *settings_text(const struct settings *settings, enum option_id id);
/* The value of an option that is a date; 0 if it is null. */
int64_t settings_time_s(struct value value);
/* The longest --duration with the longest --warm-up; 0 if all of a history is needed. */
int64_t settings_history_s(const struct settings *settings);
bool settings_include(const struct settings *settings, enum option_id id, const char *text);

/*
 * Whether any client is other than the ideal one, so that HTTP and compression have no one default.
 */
bool settings_follow_profiles(const struct settings *settings);
static inline bool settings_vary_each(const struct settings *settings)
{
    return settings_include(settings, OPTION_VARY, VARY_EACH);
}

static inline bool settings_search(const struct settings *settings)
{
    return settings_include(settings, OPTION_VARY, VARY_GREEDY);
}

enum format settings_format(const struct settings *settings);
/* The one that --by chooses. */
enum table settings_table(const struct settings *settings);
/* How many threads --jobs allows. */
size_t settings_threads(const struct settings *settings);
/* A built-in suite, or the user's own; NULL if there is none of that name. */
const struct suite *settings_suite(const struct settings *settings, const char *name);
/* One that --shape names, or a simple one; NULL for any other name. */
const struct shape *settings_shape(const struct settings *settings, const char *name);
/* The position of a value among an option's choices, which is its enum's value too. */
size_t choice_index(enum option_id id, struct value value);
