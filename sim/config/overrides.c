#include "sim/config/overrides.h"

#include "base/text.h"
#include "sim/config/profile.h"

enum { MOST_COMBINATIONS = 10000, MOST_VALUE_BYTES = 64 };

static bool share_key(const char *a, const char *b)
{
    return strncmp(a, b, strcspn(a, "=") + 1) == 0;
}

/* `earlier` counts the choices of the keys that were given before this one. */
static bool add_choice(struct settings *settings, size_t earlier, struct span key,
                       struct span value, struct error *err)
{
    if (value.len > MOST_VALUE_BYTES)
        return fail(err, "a value is longer than the limit of %d bytes", MOST_VALUE_BYTES);
    if (settings->override_choices.count >= MOST_COMBINATIONS)
        return fail(err, "more than the limit of %d combinations", MOST_COMBINATIONS);
    struct buf text = {0};
    if (!profile_add_override(&text, key, value, err))
        return false;
    const char *kept = arena_text(&settings->arena, buf_span(&text));
    buf_free(&text);
    for (size_t i = 0; i < earlier; i++) {
        if (share_key(kept, settings->override_choices.items[i]))
            return fail(err, "%.*s is set twice; for a list, put commas between its values",
                        SPAN_ARGS(key));
    }
    ARRAY_PUSH(&settings->override_choices, kept);
    return true;
}

/* The same override as today's configs spell it. It lies in the settings' arena. */
static struct span with_none_for_zero(struct settings *settings, struct span text)
{
    SCOPED(buf_free) struct buf out = {0};
    struct span values = text;
    const struct span key = span_take_until(&values, '=');
    const struct profile_field *field = profile_field_in(NULL, text_trim(key));
    bool has_zero = false;
    buf_add(&out, key);
    for (char before = '='; field != NULL && values.len > 0; before = ',') {
        const struct span value = span_take_until(&values, ',');
        const bool is_zero = profile_field_took_for_none(field, value);
        buf_printf(&out, "%c%.*s", before, SPAN_ARGS(is_zero ? SPAN("none") : value));
        has_zero |= is_zero;
    }
    if (!has_zero)
        return text;
    ARRAY_PUSH(&settings->old_zero_keys, field->key);
    return span_of_text(arena_text(&settings->arena, buf_span(&out)));
}

bool overrides_add(struct settings *settings, struct span text, struct error *err)
{
    if (settings->takes_zero_for_none)
        text = with_none_for_zero(settings, text);
    struct span values = text;
    const struct span key = text_trim(span_take_until(&values, '='));
    if (text_trim(values).len == 0)
        return fail(err, "expected KEY=VALUE, such as publisher.delta-retention=2h");
    ARRAY_PUSH(&settings->overrides, arena_text(&settings->arena, text));
    const size_t earlier = settings->override_choices.count;
    while (values.len > 0) {
        if (!add_choice(settings, earlier, key, text_trim_typed(span_take_until(&values, ',')),
                        err))
            return false;
    }
    return true;
}

static bool starts_key(const struct settings *settings, size_t choice)
{
    const char *const *choices = settings->override_choices.items;
    return choice == 0 || !share_key(choices[choice], choices[choice - 1]);
}

/* A key's choices, and the one that the combination in hand has. */
struct key_wheel {
    size_t first;
    size_t end;
    size_t chosen;
};

struct key_wheels {
    ARRAY_MEMBERS(struct key_wheel);
};

static struct value combination_of(const struct settings *settings, const struct key_wheels *wheels,
                                   struct arena *arena)
{
    SCOPED(buf_free) struct buf text = {0};
    for (size_t i = 0; i < wheels->count; i++) {
        const char *choice = settings->override_choices.items[wheels->items[i].chosen];
        if (!text_ends_with(choice, "=" VALUE_DEFAULT))
            buf_printf(&text, "%s%s", text.len > 0 ? " " : "", choice);
    }
    return value_text(text.len > 0 ? arena_text(arena, buf_span(&text)) : NULL);
}

/* These two move on to the next combination, and are false if there is none. */
static bool turn_as_odometer(const struct key_wheels *wheels)
{
    for (size_t i = wheels->count; i > 0; i--) {
        struct key_wheel *wheel = &wheels->items[i - 1];
        if (++wheel->chosen < wheel->end)
            return true;
        wheel->chosen = wheel->first;
    }
    return false;
}

static bool turn_each_alone(const struct key_wheels *wheels)
{
    size_t from = 0;
    for (size_t i = 0; i < wheels->count; i++)
        from = wheels->items[i].chosen > wheels->items[i].first ? i : from;
    for (size_t i = from; i < wheels->count; i++) {
        struct key_wheel *wheel = &wheels->items[i];
        if (++wheel->chosen < wheel->end)
            return true;
        wheel->chosen = wheel->first;
    }
    return false;
}

static bool is_among(const char *choice, const char *const *choices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(choice, choices[i]) == 0)
            return true;
    }
    return false;
}

/* Each stands at its first choice. */
static struct key_wheels wheels_of(const struct settings *settings)
{
    struct key_wheels wheels = {0};
    for (size_t i = 0; i < settings->override_choices.count; i++) {
        if (wheels.count == 0 || starts_key(settings, i))
            ARRAY_PUSH(&wheels, ((struct key_wheel){i, i + 1, i}));
        else
            wheels.items[wheels.count - 1].end++;
    }
    return wheels;
}

struct value overrides_with(const struct settings *settings, const char *const *choices,
                            size_t count, struct arena *arena)
{
    SCOPED_MEMORY struct key_wheels wheels = wheels_of(settings);
    for (size_t i = 0; i < wheels.count; i++) {
        struct key_wheel *wheel = &wheels.items[i];
        for (size_t at = wheel->first; at < wheel->end; at++) {
            if (is_among(settings->override_choices.items[at], choices, count))
                wheel->chosen = at;
        }
    }
    return combination_of(settings, &wheels, arena);
}

bool overrides_combine(struct settings *settings, struct error *err)
{
    const bool takes_each_alone = settings_vary_each(settings) || settings_search(settings);
    struct key_wheels wheels = wheels_of(settings);
    bool has_more = wheels.count > 0;
    while (has_more && settings->of[OPTION_SET].values.count < MOST_COMBINATIONS) {
        const struct value combination = combination_of(settings, &wheels, &settings->arena);
        ARRAY_PUSH(&settings->of[OPTION_SET].values, combination);
        has_more = takes_each_alone ? turn_each_alone(&wheels) : turn_as_odometer(&wheels);
    }
    ARRAY_FREE(&wheels);
    if (!has_more)
        return true;
    error_set(err, "more than the limit of %d combinations", MOST_COMBINATIONS);
    return settings_blame(settings, OPTION_SET, err);
}

const char *overrides_knob(const struct settings *settings, size_t position)
{
    size_t choice = 0;
    while (position > 0)
        position -= !starts_key(settings, ++choice);
    return settings->override_choices.items[choice];
}
