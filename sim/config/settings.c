#include "sim/config/settings.h"

#include <math.h>

#include "base/buf.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/utc.h"
#include "sim/config/overrides.h"
#include "sim/config/profile.h"
#include "sim/config/range.h"
#include "sim/config/scenario_names.h"
#include "sim/config/shape_file.h"

/* Each value is compared with those before it, so a long list would take quadratic time. */
enum { MAX_OPTION_VALUES = 10000 };

struct value settings_value(const struct settings *settings, enum option_id id)
{
    const struct setting *setting = &settings->of[id];
    return setting->values.count > 0 ? setting->values.items[0] : (struct value){0};
}

const char *settings_text(const struct settings *settings, enum option_id id)
{
    const struct value value = settings_value(settings, id);
    return value.kind == VALUE_TEXT ? value.text : NULL;
}

int64_t settings_time_s(struct value value)
{
    int64_t time_s = 0;
    return value.kind == VALUE_TEXT && utc_parse_iso(span_of_text(value.text), &time_s) ? time_s
                                                                                        : 0;
}

enum format settings_format(const struct settings *settings)
{
    return (enum format)choice_index(OPTION_FORMAT, settings_value(settings, OPTION_FORMAT));
}

enum table settings_table(const struct settings *settings)
{
    return (enum table)choice_index(OPTION_BY, settings_value(settings, OPTION_BY));
}

size_t settings_threads(const struct settings *settings)
{
    const struct value jobs = settings_value(settings, OPTION_JOBS);
    return jobs.kind != VALUE_NULL ? jobs.integer : parallel_processors();
}

static bool holds(const struct setting *setting, struct value value)
{
    for (size_t i = 0; i < setting->values.count; i++) {
        if (value_equal(setting->values.items[i], value))
            return true;
    }
    return false;
}

bool settings_include(const struct settings *settings, enum option_id id, const char *text)
{
    return holds(&settings->of[id], value_text(text));
}

size_t choice_index(enum option_id id, struct value value)
{
    const struct option *option = option_of(id);
    size_t index = 0;
    while (option_choice(option, index) != NULL && !value_is(value, option_choice(option, index)))
        index++;
    return index;
}

/* A value that comes twice would only repeat its cells, so it counts once. */
static bool add_value(struct setting *setting, struct value value, struct error *err)
{
    if (++setting->offered > MAX_OPTION_VALUES)
        return fail(err, "an option has more than the limit of %s values",
                    format_count(MAX_OPTION_VALUES).text);
    if (!holds(setting, value))
        ARRAY_PUSH(&setting->values, value);
    return true;
}

/* Without hyphens, underscores and spaces, so that "ML_DSA 65" is "mldsa65". */
static struct span squeeze(struct span text, char room[64])
{
    size_t len = 0;
    for (size_t i = 0; i < text.len && len < 64; i++) {
        if (text.data[i] != '-' && text.data[i] != '_' && text.data[i] != ' ')
            room[len++] = (char)text.data[i];
    }
    return span_of(room, len);
}

/* Of two names that are equally near, swapped characters are the likelier slip. */
static bool is_anagram(struct span text, const char *name)
{
    int surplus[UINT8_MAX + 1] = {0};
    bool is_same = text.len == strlen(name);
    for (size_t i = 0; is_same && i < text.len; i++) {
        surplus[text.data[i]]++;
        surplus[(uint8_t)name[i]]--;
    }
    for (size_t i = 0; is_same && i < text.len; i++)
        is_same = surplus[text.data[i]] == 0;
    return is_same;
}

static struct value meaning_of(const struct option *option, const char *choice)
{
    return value_text(option->choice_means != NULL ? option->choice_means(choice) : choice);
}

static bool add_choice(struct setting *setting, const struct option *option, struct span text,
                       struct error *err)
{
    const bool is_all = option->stage != STAGE_NONE && text_equal_fold(text, SPAN("all"));
    const char *nearest = NULL;
    size_t least_distance = MAX_OF(text.len / 3, 1) + 1;
    struct buf choices = {0};
    bool ok = true;
    for (size_t i = 0; ok && option_choice(option, i) != NULL; i++) {
        const char *choice = option_choice(option, i);
        char rooms[2][64];
        const size_t distance =
            text_distance(squeeze(text, rooms[0]), squeeze(span_of_text(choice), rooms[1]));
        if (distance < least_distance ||
            (distance == least_distance && nearest != NULL && is_anagram(text, choice))) {
            nearest = choice;
            least_distance = distance;
        }
        buf_printf(&choices, "%s%s", i > 0 ? ", " : "", choice);
        ok = !is_all || (option->is_left_out_of_all != NULL && option->is_left_out_of_all(i)) ||
             add_value(setting, meaning_of(option, choice), err);
    }
    setting->is_all |= is_all;
    if (!is_all && nearest != NULL && least_distance == 0) {
        setting->is_undated |= !value_is(meaning_of(option, nearest), nearest);
        ok = add_value(setting, meaning_of(option, nearest), err);
    } else if (!is_all && nearest != NULL && text_is_near(text, least_distance)) {
        ok = fail(err, "did you mean %s? The choices are %s", nearest, buf_text(&choices));
    } else if (!is_all) {
        ok = fail(err, "the choices are %s", buf_text(&choices));
    }
    buf_free(&choices);
    return ok;
}

const struct suite *settings_suite(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->own_suites.count; i++) {
        if (strcmp(settings->own_suites.items[i]->name, name) == 0)
            return settings->own_suites.items[i];
    }
    return suite_find(name);
}

const struct shape *settings_shape(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->shapes.count; i++) {
        if (strcmp(settings->shapes.items[i]->name, name) == 0)
            return settings->shapes.items[i];
    }
    return shape_find(name);
}

/* NULL if the text names none. */
static const struct suite *find_suite(const struct settings *settings, struct span text)
{
    static const char *const aliases[][2] = {{"falcon-512", "fn-dsa-512"}, {"null", SUITE_NULL}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (text_is_spelling_of(text, aliases[i][0]))
            return suite_find(aliases[i][1]);
    }
    for (size_t i = 0; suite_built_in(i) != NULL; i++) {
        if (text_is_spelling_of(text, suite_built_in(i)->name))
            return suite_built_in(i);
    }
    for (size_t i = 0; i < settings->own_suites.count; i++) {
        if (text_is_spelling_of(text, settings->own_suites.items[i]->name))
            return settings->own_suites.items[i];
    }
    return NULL;
}

/* An axis whose default is a value has that value to list instead. */
static bool may_be_left_out(const struct option *option)
{
    return option->stage != STAGE_NONE && option->fallback == NULL && option->fallback_in == NULL &&
           option->kind != OPTION_IS_PATHS && option->kind != OPTION_IS_OVERRIDES;
}

static bool is_reserved(struct span name, enum option_id id)
{
    return text_is_spelling_of(name, "all") || text_is_spelling_of(name, SUITE_ORIGINAL) ||
           (may_be_left_out(option_of(id)) && text_is_spelling_of(name, VALUE_DEFAULT));
}

static bool add_own_suite(struct settings *settings, enum option_id id, struct span text,
                          struct error *err)
{
    const struct suite *own = suite_define(text, &settings->arena, err);
    if (own == NULL)
        return false;
    const struct span name = span_of_text(own->name);
    const struct suite *known = find_suite(settings, name);
    if (is_reserved(name, id) ||
        (known != NULL &&
         (!known->is_users_own || known->key_bytes != own->key_bytes ||
          known->signature_bytes != own->signature_bytes || known->verify_us != own->verify_us)))
        return fail(err, "the name %s is taken; give this suite another", own->name);
    if (known == NULL)
        ARRAY_PUSH(&settings->own_suites, own);
    return add_value(&settings->of[id], value_text((known != NULL ? known : own)->name), err);
}

static bool add_suite(struct settings *settings, enum option_id id, struct span text,
                      struct error *err)
{
    if (memchr(text.data, ':', text.len) != NULL)
        return add_own_suite(settings, id, text, err);
    const struct suite *suite = find_suite(settings, text);
    if (suite == NULL)
        return add_choice(&settings->of[id], option_of(id), text, err) ||
               fail(
                   err,
                   "%s; or a composite such as ml-dsa-44+ed25519, or "
                   "NAME:KEY_BYTES:SIGNATURE_BYTES",
                   (struct error[]) { *err } -> message);
    if (suite->key_form == KEY_DIGEST && id != OPTION_EE_SUITE)
        return fail(err, "the Null Scheme is only for EE certificates; use --ee-suite");
    return add_value(&settings->of[id], value_text(suite->name), err);
}

static bool add_numbers(struct setting *setting, const struct option *option, struct span text,
                        struct error *err)
{
    /* The second half of "1,000", which would otherwise pass for a list. */
    if (text.len > 1 && text.data[0] == '0' && text.data[1] >= '0' && text.data[1] <= '9')
        return fail(err, "a comma separates the values of a list; write 1000 or 1_000");
    const bool is_real = AXIS_VALUE_KIND(option->quantity) == VALUE_REAL;
    struct numbers numbers = {0};
    enum quantity typed = option->quantity;
    if (option->names_bytes && memchr(text.data, 'B', text.len) == NULL &&
        memchr(text.data, 'b', text.len) == NULL)
        typed = QUANTITY_COUNT;
    bool ok = range_expand(typed, text, &numbers, err);
    for (size_t i = 0; ok && i < numbers.count; i++) {
        const double number = numbers.items[i];
        ok =
            ((number >= option->least && number <= option->most) ||
             fail(err, "it must be from %s to %s",
                  quantity_format(option->quantity, option->least).text,
                  quantity_format(option->quantity, option->most).text)) &&
            add_value(setting,
                      is_real ? value_real(number) : value_integer((uint64_t)llround(number)), err);
    }
    ARRAY_FREE(&numbers);
    return ok;
}

static bool add_switch(struct setting *setting, struct span text, struct error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_is_spelling_of(text, words[i]))
            return add_value(setting, value_flag(i % 2 == 1), err);
    }
    return fail(err, "expected true or false");
}

static bool add_item(struct settings *settings, enum option_id id, struct span text,
                     struct error *err)
{
    const struct option *option = option_of(id);
    struct setting *setting = &settings->of[id];
    if ((text.len == 0 && option->kind != OPTION_IS_WORDS) ||
        memchr(text.data, '\0', text.len) != NULL)
        return fail(err, "expected a value");
    if (may_be_left_out(option) && text_equal_fold(text, SPAN(VALUE_DEFAULT)))
        return add_value(setting, (struct value){0}, err);
    if (option->kind == OPTION_IS_CHOICE && !(option->takes_files && profile_is_path(text)))
        return add_choice(setting, option, text, err) ||
               (option->takes_files &&
                fail(err, "%s; or a path, such as ./mine.yaml", err->message));
    if (option->kind == OPTION_IS_SUITE)
        return add_suite(settings, id, text, err);
    if (option->kind == OPTION_IS_OVERRIDES)
        return overrides_add(settings, text, err);
    if (option->kind == OPTION_IS_NUMBER)
        return add_numbers(setting, option, text, err);
    if (option->kind == OPTION_IS_SWITCH)
        return add_switch(setting, text, err);
    int64_t time_s = 0;
    if (option->kind == OPTION_IS_TIME && !utc_parse_iso(text, &time_s))
        return fail(err, "expected a date and time, such as 2026-03-20 or 2026-03-20T12:00Z");
    const struct utc_text iso = utc_iso(time_s);
    if (option->kind == OPTION_IS_TIME)
        text = span_of_text(iso.text);
    else if (id == OPTION_TARGET_CA && text_is_spelling_of(text, TARGET_MEDIAN))
        text = SPAN(TARGET_MEDIAN);
    else if (id == OPTION_TARGET_CA && text_is_spelling_of(text, TARGET_LARGEST))
        text = SPAN(TARGET_LARGEST);
    const struct value copy = value_text(arena_text(&settings->arena, text));
    if (!option_gathers(option))
        return add_value(setting, copy, err);
    ARRAY_PUSH(&setting->values, copy);
    return true;
}

/* A long value is cut, or it would crowd the reason out of the message. */
static bool fail_quoting(struct span text, struct error *err)
{
    enum { QUOTED_BYTES = 200 };
    const struct span start = span_take(&text, QUOTED_BYTES);
    return fail_in(err, "'%.*s%s'", SPAN_ARGS(start), text.len > 0 ? "..." : "");
}

bool settings_add(struct settings *settings, enum option_id id, struct span text, struct error *err)
{
    const struct option *option = option_of(id);
    const bool is_list = option->stage != STAGE_NONE && option->kind != OPTION_IS_PATHS &&
                         option->kind != OPTION_IS_PHRASE && option->kind != OPTION_IS_OVERRIDES;
    struct span rest = text;
    settings->of[id].is_given = true;
    do {
        const struct span item =
            is_list ? text_trim_typed(span_take_until(&rest, ',')) : span_take(&rest, rest.len);
        if (!add_item(settings, id, item, err))
            return fail_quoting(item.len > 0 ? item : text, err);
    } while (rest.len > 0);
    return true;
}

bool settings_blame(const struct settings *settings, enum option_id id, struct error *err)
{
    const size_t line = settings->of[id].config_line;
    return line > 0
               ? fail_in(err, "%s:%zu: %s", settings->of[id].config_path, line, option_of(id)->name)
               : fail_in(err, "--%s", option_of(id)->name);
}

void settings_free(struct settings *settings)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        ARRAY_FREE(&settings->of[id].values);
    ARRAY_FREE(&settings->own_suites);
    ARRAY_FREE(&settings->shapes);
    ARRAY_FREE(&settings->overrides);
    ARRAY_FREE(&settings->old_zero_keys);
    ARRAY_FREE(&settings->override_choices);
    input_plan_free(&settings->states);
    arena_free(&settings->arena);
}
