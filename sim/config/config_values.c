#include "sim/config/config_values.h"

#include "base/text.h"

static bool expect_scalar(const struct config_reader *reader, struct error *err)
{
    return reader->event.type == YAML_SCALAR_EVENT ||
           fail(err, "expected a value, or a list of values; this nests deeper than the limit");
}

static bool add_scalar(const struct config_reader *reader, struct buf *out, struct error *err)
{
    if (!expect_scalar(reader, err))
        return false;
    buf_add(out, config_scalar(reader));
    return true;
}

/* Turns {name: N, key-bytes: K, signature-bytes: S, verify: T} into what a flag would say. */
static bool read_own_suite(struct config_reader *reader, struct settings *into, enum option_id id,
                           struct error *err)
{
    static const char *const keys[] = {"name", "key-bytes", "signature-bytes", "verify"};
    static const char *const field_names[] = {"suite", "key_bytes", "signature_bytes", "verify"};
    const char *parts[COUNT_OF(keys)] = {NULL};
    if (!config_next(reader, err))
        return false;
    while (reader->event.type == YAML_SCALAR_EVENT) {
        size_t at = 0;
        while (at < COUNT_OF(keys) &&
               !text_equal_fold(config_scalar(reader), span_of_text(keys[at])) &&
               !text_equal_fold(config_scalar(reader), span_of_text(field_names[at])))
            at++;
        if (at == COUNT_OF(keys) || parts[at] != NULL)
            break;
        if (!config_next(reader, err))
            return false;
        if (reader->event.type != YAML_SCALAR_EVENT)
            break;
        parts[at] = arena_text(&into->arena, config_scalar(reader));
        if (!config_next(reader, err))
            return false;
    }
    if (reader->event.type != YAML_MAPPING_END_EVENT || !parts[0] || !parts[1] || !parts[2])
        return fail(err, "your own suite has a name, key-bytes and signature-bytes, once each, and "
                         "may have verify");
    if (strpbrk(parts[0], ",:") != NULL)
        return fail(err, "a suite's name cannot hold a comma or a colon");
    const char *definition = arena_printf(&into->arena, "%s:%s:%s", parts[0], parts[1], parts[2]);
    if (parts[3] != NULL)
        definition = arena_printf(&into->arena, "%s:%s", definition, parts[3]);
    return settings_add(into, id, span_of_text(definition), err);
}

/* Turns {routinator: 70, fort: 30} into routinator:70,fort:30. */
static bool add_mix(struct config_reader *reader, bool is_in_list, struct buf *mix,
                    struct error *err)
{
    for (size_t count = 0; config_next(reader, err); count++) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return count != 1 || !is_in_list ||
                   fail(err,
                        "each item of a list is a whole mix; for one mix, leave out the dashes, "
                        "as in {routinator: 70, fort: 30}");
        buf_add_text(mix, count > 0 ? "," : "");
        if (!add_scalar(reader, mix, err) || !config_next(reader, err))
            return false;
        buf_add_byte(mix, ':');
        if (!add_scalar(reader, mix, err))
            return false;
    }
    return false;
}

static bool read_mix(struct config_reader *reader, struct settings *into, enum option_id id,
                     bool is_in_list, struct error *err)
{
    struct buf mix = {0};
    const bool ok =
        add_mix(reader, is_in_list, &mix, err) && settings_add(into, id, buf_span(&mix), err);
    buf_free(&mix);
    return ok;
}

/* Appends a value, or those of a list with commas between. */
static bool add_joined(struct config_reader *reader, struct buf *out, struct error *err)
{
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return add_scalar(reader, out, err);
    for (size_t count = 0; config_next(reader, err); count++) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        buf_add_text(out, count > 0 ? "," : "");
        if (!add_scalar(reader, out, err))
            return false;
    }
    return false;
}

/* Turns {client.poll: [1h, 2h]}, or {client: {poll: [1h, 2h]}}, into client.poll=1h,2h. */
static bool add_overrides(struct config_reader *reader, struct settings *into, struct buf *text,
                          struct error *err)
{
    size_t group_len = 0; /* of "client.", while within its mapping */
    while (config_next(reader, err)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            if (group_len == 0)
                return true;
            group_len = 0;
            continue;
        }
        text->len = group_len;
        if (!add_scalar(reader, text, err) || !config_next(reader, err))
            return false;
        if (reader->event.type == YAML_MAPPING_START_EVENT && group_len == 0) {
            buf_add_byte(text, '.');
            group_len = text->len;
            continue;
        }
        buf_add_byte(text, '=');
        if (!add_joined(reader, text, err) || !settings_add(into, OPTION_SET, buf_span(text), err))
            return false;
    }
    return false;
}

static bool read_overrides(struct config_reader *reader, struct settings *into, struct error *err)
{
    struct buf text = {0};
    const bool ok = add_overrides(reader, into, &text, err);
    buf_free(&text);
    return ok;
}

/*
 * A flag has only commas to make a list, but YAML has brackets. So here 1,200 and 0,5% are more
 * likely to be one number than two.
 */
static bool check_commas(struct span text, enum quantity quantity, struct error *err)
{
    uint64_t number = 0;
    struct span rest = text;
    const struct span first = span_take_until(&rest, ',');
    if (rest.len == 0 || !text_to_uint(first, &number))
        return true;
    const bool is_decimal =
        quantity != QUANTITY_COUNT && memchr(rest.data, ',', rest.len) == NULL &&
        memchr(rest.data, '.', rest.len) == NULL && text_to_uint(span_of(rest.data, 1), &number);
    bool is_grouped = first.len <= 3;
    while (is_grouped && rest.len > 0) {
        const struct span group = span_take_until(&rest, ',');
        is_grouped = group.len == 3 && text_to_uint(group, &number);
    }
    return !(is_decimal || is_grouped) || fail(err,
                                               "'%.*s': the comma is ambiguous; write a number as "
                                               "1200 or 0.5, and a list as [1, 200]",
                                               SPAN_ARGS(text));
}

static bool read_value(struct config_reader *reader, struct settings *into, enum option_id id,
                       bool is_in_list, struct error *err)
{
    const struct option *option = option_of(id);
    if (reader->event.type == YAML_MAPPING_START_EVENT) {
        if (option->kind == OPTION_IS_SUITE)
            return read_own_suite(reader, into, id, err);
        if (id == OPTION_COMMAND || id == OPTION_PAYLOADS)
            return fail(err, "YAML takes a bare brace for a mapping; put quotes around a "
                             "placeholder, as in \"{cache}\"");
        if (id == OPTION_SET)
            return read_overrides(reader, into, err);
        if (option->kind == OPTION_IS_PHRASE)
            return read_mix(reader, into, id, is_in_list, err);
    }
    if (!expect_scalar(reader, err))
        return false;
    if (option->kind == OPTION_IS_NUMBER &&
        !check_commas(config_scalar(reader), option->quantity, err))
        return false;
    return settings_add(into, id, config_scalar(reader), err);
}

bool config_read_values(struct config_reader *reader, struct settings *into, enum option_id id,
                        struct error *err)
{
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return read_value(reader, into, id, false, err);
    for (size_t count = 0; config_next(reader, err); count++) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return count > 0 || fail(err, "the list is empty");
        if (!read_value(reader, into, id, true, err))
            return false;
    }
    return false;
}
