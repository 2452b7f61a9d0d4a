#include "sim/config/config.h"

#include "base/text.h"
#include "sim/config/config_values.h"
#include "sim/config/profile.h"

#define VERSION_KEY "config-version"
enum { CONFIG_VERSION = 1 };

struct reading {
    struct settings *settings;
    /* Takes the values that flags override, so that those are checked too. */
    struct settings overridden;
    size_t key_lines[OPTION_COUNT + 1]; /* the last is the version's */
};

static bool read_values(struct config_reader *reader, struct reading *reading, enum option_id id,
                        struct error *err)
{
    if (id == OPTION_COUNT)
        return config_read_version(reader, CONFIG_VERSION, err);
    struct settings *into =
        reading->settings->of[id].is_given ? &reading->overridden : reading->settings;
    into->of[id].config_line = reader->line;
    return config_next(reader, err) && config_read_values(reader, into, id, err);
}

static bool read_entry(struct config_reader *reader, void *context, struct error *err)
{
    struct reading *reading = context;
    enum option_id id = OPTION_COUNT;
    if (!text_is_spelling_of(config_scalar(reader), VERSION_KEY) &&
        !option_find(config_scalar(reader), COMMAND_RUN, "", &id, err))
        return false;
    const char *name = id < OPTION_COUNT ? option_of(id)->name : VERSION_KEY;
    if (reading->key_lines[id] != 0)
        return fail(err, "%s is repeated; it is on line %zu too", name, reading->key_lines[id]);
    reading->key_lines[id] = reader->line;
    return read_values(reader, reading, id, err) || fail_in(err, "%s", name);
}

bool config_read(const char *path, struct settings *settings, struct error *err)
{
    struct reading reading = {.settings = settings};
    settings->config_path = path;
    const bool ok = config_read_file(
        path,
        (struct config_entries){read_entry, &reading,
                                "options and their values, such as 'suite: ml-dsa-65'"},
        err);
    settings_free(&reading.overridden);
    return ok;
}

static void add_suite(struct buf *out, const struct suite *suite, const char *name)
{
    if (suite == NULL || !suite->is_users_own) {
        /* Other readers of YAML would take a bare null for no value. */
        buf_add_text(out, strcmp(name, SUITE_NULL) == 0 ? "\"" SUITE_NULL "\"" : name);
        return;
    }
    buf_add_text(out, "{name: ");
    value_add_json_text(out, name);
    buf_printf(out, ", key-bytes: %u, signature-bytes: %u}", suite->key_bytes,
               suite->signature_bytes);
}

static void add_value(struct buf *out, const struct settings *settings, const struct option *option,
                      struct value value)
{
    static const char *const units[] = {
        [QUANTITY_COUNT] = "",   [QUANTITY_SHARE] = "%", [QUANTITY_DURATION] = "ms",
        [QUANTITY_RATE] = "bit", [QUANTITY_SIZE] = "B",  [QUANTITY_FACTOR] = "",
        [QUANTITY_PERIOD] = "s"};
    if (option->kind == OPTION_IS_CHOICE && !profile_is_path(span_of_text(value.text)))
        buf_add_text(out, value.text);
    else if (option->kind == OPTION_IS_SUITE)
        add_suite(out, settings_suite(settings, value.text), value.text);
    else if (value.kind == VALUE_TEXT)
        value_add_json_text(out, value.text); /* which is YAML too */
    else
        buf_printf(out, "%s%s",
                   format_real(round_significant(value_number(value) *
                                                     (option->quantity == QUANTITY_SHARE ? 100 : 1),
                                                 15))
                       .text,
                   units[option->quantity]);
}

static void add_overrides(struct buf *out, const struct settings *settings)
{
    for (size_t i = 0; i < settings->overrides.count; i++) {
        buf_add_text(out, i > 0 ? ", " : "set: [");
        value_add_json_text(out, settings->overrides.items[i]);
    }
    buf_add_text(out, "]\n");
}

/* The default that an option took in every timeline; null if they took different ones. */
static struct value common_default(const struct matrix *matrix, enum option_id id)
{
    const struct value *common = NULL;
    for (const struct cell *cell = matrix->cells.items;
         cell < matrix->cells.items + matrix->cells.count; cell++) {
        if (!option_of(id)->applies(cell->of))
            continue;
        if (common != NULL && !value_equal(*common, cell->of[id]))
            return (struct value){0};
        common = &cell->of[id];
    }
    return common != NULL ? *common : (struct value){0};
}

/* A rate implies the uniform workload, so by default only one of the two is written. */
static bool is_implied(const struct settings *settings, const struct matrix *matrix,
                       enum option_id id)
{
    if ((id != OPTION_WORKLOAD && id != OPTION_ROA_RATE) || settings->of[OPTION_WORKLOAD].is_given)
        return false;
    return value_is(common_default(matrix, OPTION_WORKLOAD), WORKLOAD_UNIFORM)
               ? id == OPTION_WORKLOAD
               : id == OPTION_ROA_RATE && !settings->of[id].is_given;
}

void config_add(struct buf *out, const struct settings *settings, const struct matrix *matrix)
{
    buf_printf(out, VERSION_KEY ": %d\n", CONFIG_VERSION);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_of(id);
        const struct setting *setting = &settings->of[id];
        if (option->commands == 0 || !matrix_uses(matrix, id) || is_implied(settings, matrix, id))
            continue;
        if (setting->values.count == 0) {
            const struct value common = common_default(matrix, id);
            if (common.kind == VALUE_TEXT)
                buf_printf(out, "%s: %s\n", option->name, common.text);
            continue;
        }
        if (id == OPTION_SET) {
            add_overrides(out, settings);
            continue;
        }
        buf_printf(out, "%s: %s", option->name, setting->values.count > 1 ? "[" : "");
        for (size_t i = 0; i < setting->values.count; i++) {
            buf_add_text(out, i > 0 ? ", " : "");
            add_value(out, settings, option, setting->values.items[i]);
        }
        buf_add_text(out, setting->values.count > 1 ? "]\n" : "\n");
    }
}
