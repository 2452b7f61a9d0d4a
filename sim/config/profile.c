#include "sim/config/profile.h"

#include "base/array.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utc.h"
#include "netem/model/edge_cache.h"
#include "protocols/protocol.h"

static const struct {
    const char *kind;
    const char *name;
    const char *text;
} files[] = {
#include "profiles.inc"
};

/* clang-format off */
#define FIELD(name, member) .key = (name), .offset = offsetof(struct profiles, member),            \
    .size = sizeof((struct profiles *)NULL)->member,                                               \
    .storage = _Generic(((struct profiles *)NULL)->member, bool: STORED_BOOL, uint32_t: STORED_UINT32,   \
                        int64_t: STORED_INT64, uint64_t: STORED_UINT64, double: STORED_DOUBLE,   \
                        struct cap: STORED_CAP, struct profile_text: STORED_TEXT,                  \
                        struct timer_groups: STORED_TIMERS)
/* clang-format on */
#define OUTRANKED_BY(option) .is_outranked = true, .outranked_by = (option)
#define POSITIVE .refuses_zero = true
#define FLAG .choices = "false true"
#define COUNT(limit) .quantity = QUANTITY_COUNT, .most = (limit)
#define SIZE .quantity = QUANTITY_SIZE, .most = 1e15
#define SHARE .quantity = QUANTITY_SHARE, .most = 1
#define FACTOR(limit) .quantity = QUANTITY_FACTOR, .most = (limit)
#define SILENCE .quantity = QUANTITY_PERIOD, .most = HOUR_S
#define PERIOD .quantity = QUANTITY_PERIOD, .most = 366.0 * DAY_S

static const struct profile_field fields[] = {
#include "sim/config/profile_keys.def"
};
_Static_assert(COUNT_OF(fields) <= COUNT_OF((struct fields_seen){0}.has), "each has a place");

/* The profile that the others build on comes first. */
static const char *name_at(const char *kind, const char *first, size_t index)
{
    for (size_t i = 0; index > 0 && i < COUNT_OF(files); i++) {
        if (strcmp(files[i].kind, kind) == 0 && strcmp(files[i].name, first) != 0 && --index == 0)
            return files[i].name;
    }
    return index == 0 ? first : NULL;
}

const char *profile_built_in(const char *kind, size_t index)
{
    return name_at(kind, "", index + 1);
}

const char *profile_client_name(size_t index)
{
    return name_at("client", CLIENT_IDEAL, index);
}

const char *profile_publisher_name(size_t index)
{
    return name_at("publisher", PUBLISHER_BCP, index);
}

const char *profile_workload_name(size_t index)
{
    return name_at("workload", WORKLOAD_MEASURED, index);
}

const char *profile_cdn_name(size_t index)
{
    return index == 0 ? CDN_NONE : name_at("cdn", CDN_GENERIC, index - 1);
}

bool profile_is_path(struct span name)
{
    for (size_t i = 0; i + 1 < name.len; i++) {
        if (name.data[i] == '/' || (name.data[i] == '.' && name.data[i + 1] > '9'))
            return true;
    }
    return false;
}

/* A field's key as a file of this kind spells it, or as --set does for NULL; NULL if it has none.
 */
static const char *key_in(const char *key, const char *kind)
{
    if (kind == NULL)
        return key;
    const struct span whole = span_of_text(key);
    const bool is_taken =
        span_starts_with(whole, span_of_text(kind)) ||
        (strcmp(kind, "workload") == 0 && span_starts_with(whole, SPAN("publisher")));
    return is_taken ? strchr(key, '.') + 1 : NULL;
}

struct profile_field profile_field_at(size_t place)
{
    if (place < COUNT_OF(fields))
        return fields[place];
    const struct parameter *parameter = protocol_parameter_at(place - COUNT_OF(fields));
    if (parameter == NULL)
        return (struct profile_field){0};
    return (struct profile_field){
        .key = parameter->key,
        .help = parameter->help,
        .parameter = parameter,
        .quantity = parameter->quantity,
        .least = parameter->least,
        .most = parameter->most,
        .needs = {parameter->needs_prefetch ? NEEDS_PREFETCH : NEEDS_NOTHING}};
}

/* Gives the distance, and a place for profile_field_at. In a file, that is always one of `fields`.
 */
static size_t nearest_field(struct span key, const char *kind, size_t *place)
{
    for (*place = 0; profile_field_at(*place).key != NULL; ++*place) {
        const char *spelt = key_in(profile_field_at(*place).key, kind);
        if (spelt != NULL && text_is_spelling_of(key, spelt))
            return 0;
    }
    size_t least_distance = SIZE_MAX;
    for (size_t i = 0; profile_field_at(i).key != NULL; i++) {
        const char *spelt = key_in(profile_field_at(i).key, kind);
        const size_t distance = spelt != NULL ? text_distance(key, span_of_text(spelt)) : SIZE_MAX;
        if (distance < least_distance) {
            *place = i;
            least_distance = distance;
        }
    }
    return least_distance;
}

size_t profile_key_distance(const char *kind, struct span key)
{
    return nearest_field(key, kind, &(size_t){0});
}

const struct profile_field *profile_field_in(const char *kind, struct span key)
{
    size_t place = 0;
    return nearest_field(key, kind, &place) == 0 && place < COUNT_OF(fields) ? &fields[place]
                                                                             : NULL;
}

static bool find_field(struct span key, const char *kind, size_t *place, struct error *err)
{
    const size_t distance = nearest_field(key, kind, place);
    if (distance == 0)
        return true;
    error_set(err, "no %s has a field %.*s", kind != NULL ? kind : "profile", SPAN_ARGS(key));
    const char *nearest = profile_field_at(*place).key;
    if (nearest != NULL && text_is_near(key, distance))
        error_set(err, "%s; did you mean %s?", err->message, key_in(nearest, kind));
    return false;
}

static bool is_none(struct span text)
{
    return text_equal_fold(text, SPAN("none"));
}

/* Members hold whole numbers, of which a smaller one than 1 would leave 0. */
static bool is_zero(const struct profile_field *field, struct span text)
{
    double value = 0;
    return quantity_parse(field->quantity, text, &value, &(struct error){0}) &&
           (field->storage == STORED_DOUBLE ? value == 0 : value < 1);
}

bool profile_field_took_for_none(const struct profile_field *field, struct span text)
{
    return (field->refuses_zero || field->storage == STORED_CAP) && is_zero(field, text);
}

static bool read_number(const struct profile_field *field, struct span text, double *value,
                        struct error *err)
{
    if (!is_none(text) && !quantity_parse(field->quantity, text, value, err))
        return false;
    if (field->refuses_zero && is_zero(field, text))
        return fail(err, "it cannot be 0; give more, or write none to leave it unset");
    if (*value < field->least)
        return fail(err, "it is at least %s", quantity_format(field->quantity, field->least).text);
    if (*value > field->most)
        return fail(err, "it is at most %s", quantity_format(field->quantity, field->most).text);
    return true;
}

static bool read_value(const struct profile_field *field, struct span text, double *value,
                       struct error *err)
{
    *value = 0;
    if (field->choices == NULL)
        return read_number(field, text, value, err);
    for (struct span choices = span_of_text(field->choices); choices.len > 0;) {
        if (text_equal_fold(span_take_until(&choices, ' '), text))
            return true;
        ++*value;
    }
    return fail(err, "the choices are: %s", field->choices);
}

bool profile_field_assign(void *target, const struct profile_field *field, struct span text,
                          struct error *err)
{
    double value = 0;
    void *member = (char *)target + field->offset;
    if (field->storage == STORED_TEXT)
        return text_copy(member, sizeof(struct profile_text), text) ||
               fail(err, "%s: it has at most %zu bytes", field->key,
                    sizeof(struct profile_text) - 1);
    if (field->storage == STORED_TIMERS)
        return timer_groups_parse(text, member, err) || fail_in(err, "%s", field->key);
    if (!read_value(field, text, &value, err))
        return fail_in(err, "%s", field->key);
    if (field->parameter != NULL)
        return parameters_set(&((struct profiles *)target)->parameters, field->parameter, value,
                              err);
    if (field->storage == STORED_BOOL)
        *(bool *)member = value > 0;
    else if (field->storage == STORED_CAP)
        *(struct cap *)member = (struct cap){!is_none(text), (uint64_t)value};
    else if (field->storage == STORED_UINT32)
        *(uint32_t *)member = (uint32_t)value;
    else if (field->storage == STORED_INT64)
        *(int64_t *)member = (int64_t)value;
    else if (field->storage == STORED_UINT64)
        *(uint64_t *)member = (uint64_t)value;
    else
        *(double *)member = value;
    return true;
}

struct field_reading {
    struct profiles *profiles;
    const struct profile_field *field;
    uint64_t version;
};

static bool take_value(void *context, struct span text, struct error *err)
{
    const struct field_reading *reading = context;
    if (reading->version < VERSION_OF_TRUE_ZERO &&
        profile_field_took_for_none(reading->field, text))
        text = SPAN("none");
    return profile_field_assign(reading->profiles, reading->field, text, err);
}

bool profile_read_field(struct config_reader *reader, const char *kind, struct profiles *profiles,
                        struct fields_seen *seen, struct error *err)
{
    size_t place = 0;
    if (!find_field(config_scalar(reader), kind, &place, err))
        return false;
    struct field_reading reading = {profiles, &fields[place], reader->version};
    if (seen->has[place])
        return fail(err, "%s is repeated", key_in(reading.field->key, kind));
    seen->has[place] = true;
    return config_read_sourced(reader, key_in(reading.field->key, kind), take_value, &reading, err);
}

bool profile_read(const char *kind, const char *name, struct config_entries entries,
                  struct error *err)
{
    if (profile_is_path(span_of_text(name)))
        return config_read_file(name, entries, err);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(files[i].kind, kind) == 0 && strcmp(files[i].name, name) == 0)
            return config_read_text(name, span_of_text(files[i].text), entries, err);
    }
    return fail(err, "there is no %s called %s", kind, name);
}

struct profile_reading {
    struct profiles *profiles;
    const char *kind;
    struct fields_seen seen;
    bool has_values;
};

static bool load_over(struct profiles *profiles, const char *kind, const char *name,
                      struct error *err);

/* Only a built-in one can be extended, so no chain of files can be endless. */
static bool take_base(void *context, struct span name, struct error *err)
{
    const struct profile_reading *reading = context;
    SCOPED(buf_free) struct buf names = {0};
    for (size_t i = 0; profile_built_in(reading->kind, i) != NULL; i++) {
        const char *base = profile_built_in(reading->kind, i);
        if (text_is_spelling_of(name, base))
            return load_over(reading->profiles, reading->kind, base, err);
        buf_printf(&names, " %s", base);
    }
    return fail(err, "extends: expected the name of a built-in profile:%s", buf_text(&names));
}

static bool read_entry(struct config_reader *reader, void *context, struct error *err)
{
    enum { PROFILE_VERSION = 2 };
    struct profile_reading *reading = context;
    if (text_is_spelling_of(config_scalar(reader), "profile-version"))
        return config_read_version(reader, PROFILE_VERSION, err);
    const bool had_values = reading->has_values;
    reading->has_values = true;
    if (!text_is_spelling_of(config_scalar(reader), "extends"))
        return profile_read_field(reader, reading->kind, reading->profiles, &reading->seen, err);
    if (had_values)
        return fail(err, "extends comes once, and before the fields");
    return config_read_sourced(reader, "extends", take_base, reading, err);
}

static const char *default_of(const char *kind)
{
    if (strcmp(kind, "cdn") == 0)
        return CDN_GENERIC;
    return strcmp(kind, "client") == 0 ? CLIENT_IDEAL : PUBLISHER_BCP;
}

static bool load_over(struct profiles *profiles, const char *kind, const char *name,
                      struct error *err)
{
    struct profile_reading reading = {.profiles = profiles, .kind = kind};
    const struct config_entries entries = {read_entry, &reading,
                                           "fields and their values, such as 'max-deltas: 100'"};
    return profile_read(kind, name, entries, err);
}

bool profile_load(struct profiles *profiles, const char *kind, const char *name, struct error *err)
{
    return load_over(profiles, kind, default_of(kind), err) && load_over(profiles, kind, name, err);
}

void profiles_change(struct profiles *profiles, const struct profile_changes *changes)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (changes->seen.has[i])
            memcpy((char *)profiles + fields[i].offset,
                   (const char *)&changes->values + fields[i].offset, fields[i].size);
    }
}

bool profiles_override(struct profiles *profiles, const char *overrides, struct error *err)
{
    for (struct span rest = span_of_text(overrides != NULL ? overrides : ""); rest.len > 0;) {
        struct span value = span_take_until(&rest, ' ');
        const struct span key = span_take_until(&value, '=');
        size_t place = 0;
        if (!find_field(key, NULL, &place, err))
            return false;
        const struct profile_field field = profile_field_at(place);
        if (!profile_field_assign(profiles, &field, value, err))
            return false;
    }
    return true;
}

bool profile_add_override(struct buf *out, struct span key, struct span value, struct error *err)
{
    size_t place = 0;
    if (!find_field(key, NULL, &place, err))
        return false;
    const struct profile_field field = profile_field_at(place);
    if (text_equal_fold(value, SPAN(VALUE_DEFAULT)))
        value = SPAN(VALUE_DEFAULT);
    else if (!profile_field_assign(&(struct profiles){0}, &field, value, err))
        return false;
    buf_printf(out, "%s=", field.key);
    for (size_t i = 0; i < value.len; i++)
        buf_add_repeated(out, (char)value.data[i], value.data[i] > ' ');
    return true;
}

struct profile_field profile_field_find(struct span key)
{
    size_t place = 0;
    if (!find_field(key, NULL, &place, &(struct error){0}))
        return (struct profile_field){0};
    return profile_field_at(place);
}
