#include "sim/config/config_reader.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/encoding.h"
#include "base/fs.h"
#include "base/text.h"
#include "sim/config/yaml_writer.h"

enum { MAX_CONFIG_BYTES = 1 << 20 };

/* Puts its bytes in place of a scalar in base64. They take less room than the digits did. */
static bool decode_bytes(yaml_event_t *event, struct error *err)
{
    if (event->type != YAML_SCALAR_EVENT || event->data.scalar.tag == NULL ||
        strcmp((const char *)event->data.scalar.tag, YAML_TAG_OF_BYTES) != 0)
        return true;
    struct buf bytes = {0};
    const bool ok =
        base64_decode(&bytes, span_of(event->data.scalar.value, event->data.scalar.length)) &&
        bytes.len > 0;
    if (ok)
        memcpy(event->data.scalar.value, bytes.data, event->data.scalar.length = bytes.len);
    buf_free(&bytes);
    return ok || fail(err, "a value under !!binary is not in base64");
}

bool config_next(struct config_reader *reader, struct error *err)
{
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event)) {
        reader->line = reader->event.start_mark.line + 1;
        if (reader->event.type == YAML_ALIAS_EVENT)
            return fail(err, "aliases are not allowed (the limit is 0); write the value out");
        return decode_bytes(&reader->event, err);
    }
    if (parser->error == YAML_MEMORY_ERROR)
        memory_exhausted();
    reader->line = parser->problem_mark.line + 1;
    /* A bad character has an offset, but no line. */
    const bool is_encoding = parser->error == YAML_READER_ERROR;
    for (size_t i = 0; is_encoding && i < MIN_OF(parser->problem_offset, reader->text.len); i++)
        reader->line += reader->text.data[i] == '\n';
    return fail(err, "bad YAML: %s%s", parser->problem,
                is_encoding ? "; save the config as UTF-8 text" : "");
}

struct span config_scalar(const struct config_reader *reader)
{
    return span_of(reader->event.data.scalar.value, reader->event.data.scalar.length);
}

bool config_read_version(struct config_reader *reader, uint64_t latest, struct error *err)
{
    if (!config_next(reader, err))
        return false;
    uint64_t version = 0;
    if (reader->event.type != YAML_SCALAR_EVENT || !text_to_uint(config_scalar(reader), &version) ||
        version < 1 || version > latest)
        return fail(err, "this release of rpkisim reads up to version %" PRIu64, latest);
    reader->version = version;
    return true;
}

static bool expect(const struct config_reader *reader, yaml_event_type_t type,
                   struct config_entries entries, struct error *err)
{
    return reader->event.type == type ||
           fail(err, "expected %s, with a plain space after the colon", entries.expected);
}

bool config_read_mapping(struct config_reader *reader, struct config_entries entries,
                         struct error *err)
{
    if (!expect(reader, YAML_MAPPING_START_EVENT, entries, err))
        return false;
    while (config_next(reader, err)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!expect(reader, YAML_SCALAR_EVENT, entries, err) ||
            !entries.read(reader, entries.context, err))
            return false;
    }
    return false;
}

bool config_read_list(struct config_reader *reader, struct config_entries items, struct error *err)
{
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return fail(err, "%s", items.expected);
    while (config_next(reader, err)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!items.read(reader, items.context, err))
            return false;
    }
    return false;
}

struct sourced_reading {
    const char *key;
    bool (*take)(void *context, struct span text, struct error *err);
    void *context;
    bool has_value;
};

static bool take_scalar(const struct config_reader *reader, struct sourced_reading *reading,
                        struct error *err)
{
    reading->has_value = true;
    if (reader->event.type != YAML_SCALAR_EVENT)
        return fail(err, "%s: expected one value", reading->key);
    return reading->take(reading->context, text_trim_typed(config_scalar(reader)), err);
}

static bool read_value_or_source(struct config_reader *reader, void *context, struct error *err)
{
    const struct span key = config_scalar(reader);
    if (text_is_spelling_of(key, "value"))
        return config_next(reader, err) && take_scalar(reader, context, err);
    if (!text_is_spelling_of(key, "measured") && !text_is_spelling_of(key, "assumed"))
        return fail(err,
                    "'%.*s': expected value, and measured or assumed; put quotes around a sentence "
                    "that has a comma",
                    SPAN_ARGS(key));
    if (!config_next(reader, err))
        return false;
    return reader->event.type == YAML_SCALAR_EVENT || fail(err, "expected a sentence");
}

bool config_read_sourced(struct config_reader *reader, const char *key,
                         bool (*take)(void *context, struct span text, struct error *err),
                         void *context, struct error *err)
{
    return config_next(reader, err) && config_take_sourced(reader, key, take, context, err);
}

bool config_take_sourced(struct config_reader *reader, const char *key,
                         bool (*take)(void *context, struct span text, struct error *err),
                         void *context, struct error *err)
{
    struct sourced_reading reading = {.key = key, .take = take, .context = context};
    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return take_scalar(reader, &reading, err);
    const struct config_entries entries = {read_value_or_source, &reading,
                                           "a value and its source, such as 'value: 9h'"};
    if (!config_read_mapping(reader, entries, err))
        return false;
    return reading.has_value || fail(err, "%s has no value", key);
}

static bool read_document(struct config_reader *reader, struct config_entries entries,
                          struct error *err)
{
    static const yaml_event_type_t opening[] = {YAML_STREAM_START_EVENT, YAML_DOCUMENT_START_EVENT};
    for (size_t i = 0; i < COUNT_OF(opening); i++) {
        if (!config_next(reader, err) || !expect(reader, opening[i], entries, err))
            return false;
    }
    if (!config_next(reader, err) || !config_read_mapping(reader, entries, err))
        return false;
    if (!config_next(reader, err)) /* the document's end */
        return false;
    if (!config_next(reader, err))
        return false;
    return reader->event.type == YAML_STREAM_END_EVENT ||
           fail(err, "a config holds only one document");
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

bool config_read_text(const char *name, struct span text, struct config_entries entries,
                      struct error *err)
{
    struct config_reader reader = {.text = text};
    if (!yaml_parser_initialize(&reader.parser))
        memory_exhausted();
    yaml_parser_set_input_string(&reader.parser, text.data, text.len);
    const bool ok = read_document(&reader, entries, err);
    if (!ok) {
        error_prefix(err, "%s:%zu", name, reader.line);
        point_at_character(text, reader.line, err);
    }
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok;
}

bool config_read_file(const char *path, struct config_entries entries, struct error *err)
{
    struct buf text = {0};
    const bool ok = fs_read(path, (struct sink){take_config, &text}, err) &&
                    config_read_text(path, span_of(buf_text(&text), text.len), entries, err);
    buf_free(&text);
    return ok;
}
