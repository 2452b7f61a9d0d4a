#include "sim/tools/compare/meaning.h"

#include <ctype.h>

#include "protocols/common/fault.h"
#include "sim/config/cell.h"
#include "sim/config/event.h"
#include "sim/config/mix.h"
#include "sim/config/profile.h"

/* The parts of a value, whose order means nothing. */
struct parts {
    ARRAY_MEMBERS(const char *);
    struct arena *arena;
};

/* Each of these is false if it cannot read the text, as that of another release. */
typedef bool part_reader(const struct value *row, struct span text, struct parts *parts);

static const char *in_small_letters(struct span text, struct arena *arena)
{
    char *copy = arena_text(arena, text);
    for (char *at = copy; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

/* A profile in a user's file may have changed since the run, so only those built in are asked. */
static bool is_profiles_own(const struct value *row, const struct profile_field *field,
                            const struct profiles *overridden)
{
    static const enum field kinds[] = {FIELD_CLIENT, FIELD_PUBLISHER, FIELD_CDN};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *kind = record_column(kinds[i])->name;
        const struct value name = row[kinds[i]];
        struct profiles own = {0};
        if (strncmp(field->key, kind, strlen(kind)) != 0 || name.kind != VALUE_TEXT ||
            profile_is_path(span_of_text(name.text)))
            continue;
        if (!profile_load(&own, kind, name.text, &(struct error){0}))
            return false;
        return memcmp((const char *)&own + field->offset, (const char *)overridden + field->offset,
                      field->size) == 0;
    }
    return false;
}

static bool read_override(const struct value *row, struct span text, struct parts *parts)
{
    struct profiles overridden = {0};
    if (!profiles_override(&overridden, arena_text(parts->arena, text), &(struct error){0}))
        return false;
    const struct span key = span_take_until(&text, '=');
    const struct profile_field field = profile_field_find(key);
    const struct parameter_value *set = &overridden.parameters.items[0];
    const bool changes_nothing = field.parameter == NULL ? is_profiles_own(row, &field, &overridden)
                                                         : set->value == set->parameter->usual;
    if (changes_nothing)
        return true;
    const char *spelling = in_small_letters(text, parts->arena);
    double number = 0;
    if (field.choices == NULL && quantity_parse(field.quantity, text, &number, &(struct error){0}))
        spelling =
            arena_printf(parts->arena, "%s", quantity_format_exact(field.quantity, number).text);
    ARRAY_PUSH(parts, arena_printf(parts->arena, "%.*s=%s", SPAN_ARGS(key), spelling));
    return true;
}

static bool read_overrides(const struct value *row, struct span text, struct parts *parts)
{
    while (text.len > 0) {
        const struct span word = span_take_until(&text, ' ');
        if (word.len > 0 && !read_override(row, word, parts))
            return false;
    }
    return true;
}

static bool read_events(const struct value *row, struct span text, struct parts *parts)
{
    (void)row;
    struct events events;
    if (!events_parse(text, &events, &(struct error){0}))
        return false;
    for (size_t i = 0; i < events.count; i++) {
        const struct event_at *event = &events.items[i];
        SCOPED(buf_free) struct buf part = {0};
        buf_printf(&part, "%s@%s", event_kind_name(event->kind),
                   quantity_format_exact(QUANTITY_PERIOD, (double)event->start_s).text);
        if (event->span_s > 0)
            buf_printf(&part, "+%s",
                       quantity_format_exact(QUANTITY_PERIOD, (double)event->span_s).text);
        if (event->host_name.len > 0)
            buf_printf(&part, ":%s", in_small_letters(event->host_name, parts->arena));
        ARRAY_PUSH(parts, arena_text(parts->arena, buf_span(&part)));
    }
    return true;
}

static bool read_fault(const struct value *row, struct span text, struct parts *parts)
{
    (void)row;
    struct fault fault = {0};
    if (!fault_parse(text, &fault, &(struct error){0}))
        return false;
    if (fault.kind != FAULT_NONE && fault.rate > 0)
        ARRAY_PUSH(parts, arena_printf(parts->arena, "%s:%s", fault_kind_name(fault.kind),
                                       quantity_format_exact(QUANTITY_SHARE, fault.rate).text));
    return true;
}

static bool read_mix(const struct value *row, struct span text, struct parts *parts)
{
    (void)row;
    struct mix mix;
    if (!mix_parse(text, "names", "", &mix, &(struct error){0}))
        return false;
    for (size_t i = 0; i < mix.count; i++) {
        const struct span typed = mix.names[i];
        const char *name = profile_is_path(typed) ? arena_text(parts->arena, typed)
                                                  : in_small_letters(typed, parts->arena);
        ARRAY_PUSH(parts, arena_printf(parts->arena, "%s:%g", name, 100 * mix.shares[i]));
    }
    return true;
}

/* Of an axis whose choice `none` is the same as leaving it out. */
static bool read_choice(const struct value *row, struct span text, struct parts *parts)
{
    (void)row;
    if (!span_equal(text, SPAN("none")))
        ARRAY_PUSH(parts, arena_text(parts->arena, text));
    return true;
}

static int compare_parts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct value join(struct parts *parts, const char *separator)
{
    SCOPED(buf_free) struct buf text = {0};
    ARRAY_SORT(parts, compare_parts);
    for (size_t i = 0; i < parts->count; i++)
        buf_printf(&text, "%s%s", i > 0 ? separator : "", parts->items[i]);
    return value_text(text.len > 0 ? arena_text(parts->arena, buf_span(&text)) : NULL);
}

void axes_respell(struct value *row, struct arena *arena)
{
    static const struct {
        enum field field;
        part_reader *read;
        const char *separator;
    } axes[] = {{FIELD_SET, read_overrides, " "},    {FIELD_EVENT, read_events, " "},
                {FIELD_FAULT, read_fault, ""},       {FIELD_CLIENT_MIX, read_mix, ","},
                {FIELD_PROTOCOL_MIX, read_mix, ","}, {FIELD_CDN, read_choice, ""},
                {FIELD_MIGRATION, read_choice, ""},  {FIELD_AGGREGATE_ROAS, read_choice, ""}};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        struct value *value = &row[axes[i].field];
        SCOPED_MEMORY struct parts parts = {.arena = arena};
        if (value->kind == VALUE_TEXT && axes[i].read(row, span_of_text(value->text), &parts))
            *value = join(&parts, axes[i].separator);
    }
}

static bool is_filled_in(const struct value *row, enum field axis)
{
    if (axis == FIELD_OBJECTS)
        return value_is(row[axis], standard_design.name);
    if (!value_is(row[FIELD_CLIENT], CLIENT_IDEAL))
        return false;
    if (axis == FIELD_CONCURRENCY)
        return row[axis].integer ==
               cell_transfer_options(&(struct cell){0}, (struct transfer_options){0}).concurrency;
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        const struct option *option = option_of(id);
        if (option->field == axis && option->fallback != NULL)
            return value_is(row[axis], option->fallback);
    }
    return false;
}

bool axis_means_same(const struct value *a, const struct value *b, enum field axis)
{
    if (value_equal(a[axis], b[axis]))
        return true;
    if (a[axis].kind == VALUE_NULL)
        return is_filled_in(b, axis);
    return b[axis].kind == VALUE_NULL && is_filled_in(a, axis);
}
