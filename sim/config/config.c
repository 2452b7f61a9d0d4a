#include "sim/config/config.h"

#include "base/fs.h"
#include "base/text.h"
#include "sim/config/config_reader.h"
#include "sim/config/format_names.h"

#define VERSION_KEY "config-version"
enum { CONFIG_VERSION = 1, MAX_CONFIG_BYTES = 1 << 20 };

struct reader {
    struct config_reader yaml;
    struct settings *settings;
    /* Takes the values that flags override, so that those are checked too. */
    struct settings overridden;
    size_t key_lines[OPTION_COUNT + 1]; /* the last is the version's */
};

static bool read_values(struct reader *reader, enum option_id id, struct error *err)
{
    uint64_t version = 0;
    if (id == OPTION_COUNT)
        return config_next(&reader->yaml, err) &&
               ((reader->yaml.event.type == YAML_SCALAR_EVENT &&
                 text_to_uint(config_scalar(&reader->yaml), &version) && version >= 1 &&
                 version <= CONFIG_VERSION) ||
                fail(err, "this release of rpkisim reads version %d", CONFIG_VERSION));
    struct settings *into =
        reader->settings->of[id].is_given ? &reader->overridden : reader->settings;
    into->of[id].config_line = reader->yaml.line;
    return config_next(&reader->yaml, err) && config_read_values(&reader->yaml, into, id, err);
}

static bool read_entry(struct reader *reader, struct error *err)
{
    enum option_id id = OPTION_COUNT;
    if (reader->yaml.event.type != YAML_SCALAR_EVENT)
        return fail(err, "expected the name of an option");
    if (!text_is_spelling_of(config_scalar(&reader->yaml), VERSION_KEY) &&
        !option_find(config_scalar(&reader->yaml), COMMAND_RUN, "", &id, err))
        return false;
    const char *name = id < OPTION_COUNT ? option_of(id)->name : VERSION_KEY;
    if (reader->key_lines[id] != 0)
        return fail(err, "%s is repeated; it is on line %zu too", name, reader->key_lines[id]);
    reader->key_lines[id] = reader->yaml.line;
    return read_values(reader, id, err) || fail_in(err, "%s", name);
}

static bool read_document(struct reader *reader, struct error *err)
{
    static const yaml_event_type_t opening[] = {YAML_STREAM_START_EVENT, YAML_DOCUMENT_START_EVENT,
                                                YAML_MAPPING_START_EVENT};
    for (size_t i = 0; i < COUNT_OF(opening); i++) {
        if (!config_next(&reader->yaml, err))
            return false;
        if (reader->yaml.event.type != opening[i])
            return fail(err, "expected options and their values, such as 'suite: ml-dsa-65', with "
                             "a plain space after the colon");
    }
    bool ok = config_next(&reader->yaml, err);
    while (ok && reader->yaml.event.type != YAML_MAPPING_END_EVENT)
        ok = read_entry(reader, err) && config_next(&reader->yaml, err);
    ok = ok && config_next(&reader->yaml, err); /* the document's end */
    return ok && config_next(&reader->yaml, err) &&
           (reader->yaml.event.type == YAML_STREAM_END_EVENT ||
            fail(err, "a config holds only one document"));
}

static bool take_config(void *text, struct span chunk, struct error *err)
{
    buf_add(text, chunk);
    return ((struct buf *)text)->len <= MAX_CONFIG_BYTES ||
           fail(err, "larger than the limit of 1 MiB for a config");
}

/* libyaml's message does not name these characters, and two of them cannot be seen. */
static void point_at_character(struct span text, size_t line, struct error *err)
{
    static const char *const hints[][2] = {{"\t", "the line holds a tab, where YAML wants spaces"},
                                           {"\u00a0", "the line holds a no-break space"},
                                           {"```", "the line holds a Markdown fence"}};
    for (; line > 1; line--)
        span_take_until(&text, '\n');
    text = span_take_until(&text, '\n');
    for (size_t i = 0; text.len > 0 && i < COUNT_OF(hints); i++) {
        if (memmem(text.data, text.len, hints[i][0], strlen(hints[i][0])) != NULL)
            error_set(err, "%s; %s", err->message, hints[i][1]);
    }
}

bool config_read(const char *path, struct settings *settings, struct error *err)
{
    struct reader reader = {.settings = settings};
    struct buf text = {0};
    settings->config_path = path;
    bool ok = fs_read(path, (struct sink){take_config, &text}, err) && buf_check(&text, err) &&
              (yaml_parser_initialize(&reader.yaml.parser) || fail_memory(err));
    if (ok) {
        reader.yaml.text = buf_span(&text);
        yaml_parser_set_input_string(&reader.yaml.parser, (const unsigned char *)buf_text(&text),
                                     text.len);
        ok = read_document(&reader, err) || fail_in(err, "%s:%zu", path, reader.yaml.line);
        if (!ok)
            point_at_character(buf_span(&text), reader.yaml.line, err);
        yaml_event_delete(&reader.yaml.event);
        yaml_parser_delete(&reader.yaml.parser);
    }
    settings_free(&reader.overridden);
    buf_free(&text);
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
    if (option->kind == OPTION_IS_CHOICE)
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

void config_add(struct buf *out, const struct settings *settings, const struct matrix *matrix)
{
    buf_printf(out, VERSION_KEY ": %d\n", CONFIG_VERSION);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_of(id);
        const struct setting *setting = &settings->of[id];
        if (option->commands == 0 || !matrix_uses(matrix, id))
            continue;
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
