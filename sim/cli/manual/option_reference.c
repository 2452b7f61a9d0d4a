#include "sim/cli/manual/manual.h"

#include "base/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/manual/option_words.h"
#include "sim/config/shape_keys.h"

/* A flag, or a word that Markdown would take for its own marks, is set as code. */
static void add_word(struct buf *out, struct span word)
{
    const bool opens = span_starts_with(word, SPAN("("));
    buf_add(out, span_take(&word, opens));
    size_t len = word.len;
    while (len > 0 && strchr(".,;:)", word.data[len - 1]) != NULL)
        len--;
    bool is_code = span_starts_with(word, SPAN("--"));
    for (size_t i = 0; i < len; i++)
        is_code |= strchr("_*<[{@=", word.data[i]) != NULL;
    const struct span bare = span_take(&word, len);
    buf_printf(out, is_code ? "`%.*s`" : "%.*s", SPAN_ARGS(bare));
    buf_add(out, word);
}

static void add_cell_of_words(struct buf *out, void (*add)(struct buf *out, enum option_id id),
                              enum option_id id)
{
    SCOPED(buf_free) struct buf text = {0};
    add(&text, id);
    for (struct span rest = buf_span(&text); rest.len > 0;) {
        buf_add_byte(out, ' ');
        add_word(out, span_take_until(&rest, ' '));
    }
    buf_add_text(out, " |");
}

static struct short_text format_bound(enum quantity quantity, double value)
{
    if (quantity == QUANTITY_COUNT || quantity == QUANTITY_MONEY)
        return quantity_format(quantity, value);
    return quantity_format_exact(quantity, value);
}

static void add_range(struct buf *out, enum quantity quantity, double least, double most)
{
    if (least > 0)
        buf_printf(out, "%s to ", format_bound(quantity, least).text);
    else
        buf_add_text(out, "up to ");
    buf_add_text(out, format_bound(quantity, most).text);
}

static void add_option(struct buf *out, enum option_id id)
{
    const struct option *option = option_of(id);
    buf_printf(out, "| `--%s", option->name);
    if (option->placeholder != NULL)
        buf_printf(out, " %s", option->placeholder);
    buf_add_text(out, "` |");
    add_cell_of_words(out, option_add_meaning, id);
    buf_add_byte(out, ' ');
    if (option->kind == OPTION_IS_NUMBER)
        add_range(out, option->quantity, option->least, option->most);
    buf_add_text(out, " |");
    add_cell_of_words(out, option_add_uses, id);
    buf_add_byte(out, '\n');
}

void reference_add_options(struct buf *out)
{
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        buf_printf(out, "\n### %s\n\n", help_heading(group));
        buf_add_text(out, "| option | meaning | range | commands and defaults |\n"
                          "| --- | --- | --- | --- |\n");
        for (enum option_id id = 0; id < OPTION_COUNT; id++) {
            if (option_of(id)->group == group && option_of(id)->commands != 0)
                add_option(out, id);
        }
    }
}

/* The start of a row: the key, its meaning and its values. */
static void add_key(struct buf *out, const char *name, const struct profile_field *field)
{
    buf_printf(out, "| `%s` | %s | ", name, field->help);
    if (field->most > 0)
        add_range(out, field->quantity, field->least, field->most);
    for (struct span rest = span_of_text(field->choices ? field->choices : ""); rest.len > 0;) {
        const struct span choice = span_take_until(&rest, ' ');
        buf_printf(out, "`%.*s`%s", SPAN_ARGS(choice), rest.len > 0 ? ", " : "");
    }
    buf_add_text(out, " |");
}

struct value_search {
    const char *key;
    bool is_at_key;
    struct buf *out;
};

static bool take_value(void *context, struct span text, struct error *err)
{
    (void)err;
    const struct value_search *search = context;
    if (search->is_at_key && text.len > 0)
        buf_printf(search->out, " `%.*s`", SPAN_ARGS(text));
    return true;
}

static bool read_entry(struct config_reader *reader, void *context, struct error *err)
{
    struct value_search *search = context;
    search->is_at_key = text_is_spelling_of(config_scalar(reader), search->key);
    return config_read_sourced(reader, search->key, take_value, search, err);
}

/* The keys of one kind of file, with their values in the built-in profile `base`, if any. */
static void add_keys(struct buf *out, const char *kind, const char *base)
{
    buf_add_text(out, "| key | meaning | values |");
    if (base != NULL)
        buf_printf(out, " in `%s` |\n| --- ", base);
    else
        buf_add_byte(out, '\n');
    buf_add_text(out, "| --- | --- | --- |\n");
    for (size_t i = 0; profile_field_at(i).key != NULL; i++) {
        const struct profile_field field = profile_field_at(i);
        if (!span_starts_with(span_of_text(field.key), span_of_text(kind)))
            continue;
        struct value_search search = {.key = strchr(field.key, '.') + 1, .out = out};
        add_key(out, search.key, &field);
        if (base != NULL) {
            struct error err;
            if (!profile_read(kind, base, (struct config_entries){read_entry, &search, ""}, &err))
                buf_add_text(out, err.message);
            buf_add_text(out, " |");
        }
        buf_add_byte(out, '\n');
    }
}

void reference_add_profile_keys(struct buf *out)
{
    buf_add_text(out, "### Clients\n\n");
    add_keys(out, "client", CLIENT_IDEAL);
    buf_add_text(out, "\n### Publishers\n\n");
    add_keys(out, "publisher", PUBLISHER_BCP);
    buf_add_text(out, "\n### CDNs\n\n");
    add_keys(out, "cdn", CDN_GENERIC);
}

void reference_add_workload_keys(struct buf *out)
{
    add_keys(out, "workload", NULL);
}

void reference_add_protocol_keys(struct buf *out)
{
    buf_add_text(out, "| key | meaning | values | default |\n| --- | --- | --- | --- |\n");
    for (size_t i = 0; profile_field_at(i).key != NULL; i++) {
        const struct profile_field field = profile_field_at(i);
        if (field.parameter == NULL)
            continue;
        add_key(out, field.key, &field);
        buf_printf(out, " %s |\n", format_bound(field.quantity, field.parameter->usual).text);
    }
}

void reference_add_host_keys(struct buf *out)
{
    const struct shape_mapping host = shape_host_mapping(&(struct host_setup){0}, NULL);
    buf_add_text(out, "| key | meaning | values |\n| --- | --- | --- |\n");
    for (size_t i = 0; i < host.key_count; i++) {
        add_key(out, host.keys[i].field.key, &host.keys[i].field);
        buf_add_byte(out, '\n');
    }
}
