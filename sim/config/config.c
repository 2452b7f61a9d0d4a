#include "sim/config/config.h"

#include <sys/stat.h>

#include "base/text.h"
#include "sim/config/config_values.h"
#include "sim/config/profile.h"

struct config_reading {
    struct settings *settings;
    const char *path;
    /* Takes the values that flags override, so that those are checked too. */
    struct settings overridden;
    size_t key_lines[OPTION_COUNT + 1]; /* the last is the version's */
};

static bool is_given_elsewhere(const struct config_reading *reading, enum option_id id)
{
    const struct setting *setting = &reading->settings->of[id];
    return setting->is_given && setting->config_path != reading->path;
}

/* The two prices of egress are one tariff, so a price of the user's replaces a config's example. */
static bool is_overridden(const struct config_reading *reading, enum option_id id)
{
    if (id != OPTION_PRICE_PER_GB && id != OPTION_PRICE_PER_MBIT)
        return reading->settings->of[id].is_given;
    return is_given_elsewhere(reading, OPTION_PRICE_PER_GB) ||
           is_given_elsewhere(reading, OPTION_PRICE_PER_MBIT);
}

static bool read_values(struct config_reader *reader, struct config_reading *reading,
                        enum option_id id, struct error *err)
{
    if (id == OPTION_COUNT)
        return config_read_version(reader, CONFIG_VERSION, err);
    struct settings *into = is_overridden(reading, id) ? &reading->overridden : reading->settings;
    into->of[id].config_path = reading->path;
    into->of[id].config_line = reader->line;
    into->takes_zero_for_none = reader->version < VERSION_OF_TRUE_ZERO;
    const bool ok = config_next(reader, err) && config_read_values(reader, into, id, err);
    into->takes_zero_for_none = false;
    return ok;
}

static bool read_input_hash(struct config_reader *reader, const struct config_reading *reading,
                            struct error *err)
{
    struct settings *settings = reading->settings;
    if (!config_next(reader, err))
        return false;
    if (reader->event.type != YAML_SCALAR_EVENT)
        return fail(err, CONFIG_INPUT_KEY ": expected a hash");
    settings->input_hash_path = reading->path;
    settings->input_hash = arena_text(&settings->arena, config_scalar(reader));
    return true;
}

static bool read_entry(struct config_reader *reader, void *context, struct error *err)
{
    struct config_reading *reading = context;
    const enum command keys =
        reading->settings->command == COMMAND_MEASURE ? COMMAND_MEASURE : COMMAND_RUN;
    enum option_id id = OPTION_COUNT;
    if (text_is_spelling_of(config_scalar(reader), CONFIG_INPUT_KEY))
        return read_input_hash(reader, reading, err);
    if (!text_is_spelling_of(config_scalar(reader), CONFIG_VERSION_KEY) &&
        !option_find(config_scalar(reader), keys, "", &id, err))
        return false;
    const char *name = id < OPTION_COUNT ? option_of(id)->name : CONFIG_VERSION_KEY;
    if (reading->key_lines[id] != 0)
        return fail(err, "%s is repeated; it is on line %zu too", name, reading->key_lines[id]);
    reading->key_lines[id] = reader->line;
    return read_values(reader, reading, id, err) || fail_in(err, "%s", name);
}

static const char *kind_of(enum command command)
{
    return command == COMMAND_MEASURE ? "measure" : "config";
}

const char *config_built_in(enum command command, size_t index)
{
    return profile_built_in(kind_of(command), index);
}

void config_add_built_in(struct buf *out, enum command command)
{
    for (size_t i = 0; config_built_in(command, i) != NULL; i++)
        buf_printf(out, "%s%s", i > 0 ? ", " : "", config_built_in(command, i));
}

static bool is_built_in(enum command command, const char *name)
{
    for (size_t i = 0; config_built_in(command, i) != NULL; i++) {
        if (strcmp(config_built_in(command, i), name) == 0)
            return true;
    }
    return false;
}

static bool read_named(enum command command, const char *name, struct config_entries entries,
                       struct error *err)
{
    struct stat status;
    const bool exists = stat(name, &status) == 0;
    if (is_built_in(command, name)) {
        /* A folder is no rival: it may well be the --out of an earlier run. */
        if (exists && !S_ISDIR(status.st_mode))
            return fail(err,
                        "%s is both a built-in config and a file here; write ./%s for the file, or "
                        "rename that",
                        name, name);
        return profile_read(kind_of(command), name, entries, err);
    }
    if (exists || strchr(name, '/') != NULL)
        return config_read_file(name, entries, err);
    SCOPED(buf_free) struct buf names = {0};
    config_add_built_in(&names, command);
    return fail(err, "%s: No such file, nor a built-in config; those are %s", name,
                buf_text(&names));
}

bool config_read(const char *name, struct settings *settings, struct error *err)
{
    struct config_reading reading = {.settings = settings};
    reading.path = arena_text(&settings->arena, span_of_text(name));
    const bool ok =
        read_named(settings->command, name,
                   (struct config_entries){read_entry, &reading,
                                           "options and their values, such as 'suite: ml-dsa-65'"},
                   err);
    settings_free(&reading.overridden);
    return ok;
}
