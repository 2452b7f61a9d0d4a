#include "sim/config/shape_keys.h"

#include "base/text.h"
#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "netem/model/link.h"

#define USUAL_LAYOUT "krill"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define LETTERS_AND_DIGITS LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum { MOST_NAME_BYTES = 100, MOST_FOLDER_BYTES = 200 };

static bool holds_only(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

static bool check_domain(const char *name, struct error *err)
{
    const size_t len = strlen(name);
    if (len > MOST_NAME_BYTES)
        return fail(err, "it has at most %d characters", MOST_NAME_BYTES);
    if (len == 0 || !holds_only(name, LOWER_CASE "0123456789.-") || strchr(".-", name[0]) != NULL ||
        name[len - 1] == '.' || strstr(name, "..") != NULL)
        return fail(err, "'%s': expected a host's name in lower case, such as " GENERATED_HOST,
                    name);
    return true;
}

/* By RFC 2606. It reserves localhost too, but that leads to a machine. */
static bool check_reserved(const char *name, struct error *err)
{
    static const char *const endings[] = {".example.net", ".example.com", ".example.org",
                                          ".example",     ".test",        ".invalid"};
    if (!check_domain(name, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends_with(name, endings[i]))
            return true;
    }
    return fail(err,
                "%s is not under a reserved domain, so generated objects could send a validator "
                "to a real host; end it with .example.net, .example.com, .example.org, .example, "
                ".test or .invalid, and give a real name as stands-for",
                name);
}

static bool keep_text(const char *text, void *member)
{
    *(const char **)member = text;
    return true;
}

static bool parse_host(const char *text, void *member, struct error *err)
{
    return check_reserved(text, err) && keep_text(text, member);
}

static bool parse_domain(const char *text, void *member, struct error *err)
{
    return check_domain(text, err) && keep_text(text, member);
}

static bool parse_parent(const char *text, void *member, struct error *err)
{
    return strcmp(text, "none") == 0 ? keep_text(NULL, member) : parse_domain(text, member, err);
}

static bool parse_url(const char *text, void *member, struct error *err)
{
    if (strcmp(text, "none") == 0)
        return keep_text(NULL, member);
    struct span rest = span_of_text(text);
    char host[MOST_NAME_BYTES + 1];
    if (rest.len > MOST_FOLDER_BYTES || !holds_only(text, LETTERS_AND_DIGITS ":/._-") ||
        !span_equal(span_take(&rest, strlen("https://")), SPAN("https://")) ||
        !text_copy(host, sizeof host, span_take_until(&rest, '/')))
        return fail(err, "expected none, or a short URL such as https://www.example.net/cps.html");
    return check_reserved(host, err) && keep_text(text, member);
}

/* Keeps the name that `text` spells, of those that `name_at` gives until NULL. */
static bool parse_choice(const char *text, const char *(*name_at)(size_t index), void *member,
                         struct error *err)
{
    SCOPED(buf_free) struct buf choices = {0};
    for (size_t i = 0; name_at(i) != NULL; i++) {
        if (text_is_spelling_of(span_of_text(text), name_at(i)))
            return keep_text(name_at(i), member);
        buf_printf(&choices, " %s", name_at(i));
    }
    return fail(err, "the choices are:%s", buf_text(&choices));
}

static const char *layout_name(size_t index)
{
    return profile_built_in("layout", index);
}

static bool parse_layout(const char *text, void *member, struct error *err)
{
    return parse_choice(text, layout_name, member, err);
}

static bool parse_link(const char *text, void *member, struct error *err)
{
    return parse_choice(text, link_preset_name, member, err);
}

static bool take_outage(void *outages, struct span text, struct error *err)
{
    return events_add_outage(outages, text, err);
}

static bool read_outage(struct config_reader *reader, void *outages, struct error *err)
{
    return config_take_sourced(reader, "an outage", take_outage, outages, err);
}

static bool read_outages(struct config_reader *reader, void *member, struct arena *arena,
                         struct error *err)
{
    (void)arena;
    const struct config_entries outages = {read_outage, member,
                                           "expected a list, such as [2h+30m]"};
    return config_read_list(reader, outages, err);
}

static size_t count_of(const char *text, char wanted)
{
    size_t count = 0;
    for (; *text != '\0'; text++)
        count += *text == wanted;
    return count;
}

static bool check_folder(const char *pattern, struct error *err)
{
    enum { UUID_BYTES = 36 };
    const char *path = pattern + (pattern[0] == '^');
    if (!holds_only(path, LETTERS_AND_DIGITS "_-/*@#%") || !text_ends_with(path, "/") ||
        path[0] == '/' || strstr(path, "//") != NULL)
        return fail(err, "expected a pattern such as repo/*/, of letters, digits and _-/*@#%%, "
                         "which may start with ^ and ends with a slash");
    if (strlen(path) + UUID_BYTES * (count_of(path, '@') + count_of(path, '*')) > MOST_FOLDER_BYTES)
        return fail(err, "filled in, it has at most %d characters", MOST_FOLDER_BYTES);
    return true;
}

static bool parse_anchor_folder(const char *text, void *member, struct error *err)
{
    if (text[0] == '^')
        return fail(err, "a trust anchor has no parent, so its folder cannot start with ^");
    return check_folder(text, err) && keep_text(text, member);
}

static bool parse_folder(const char *text, void *member, struct error *err)
{
    enum { UNIQUE_DIGITS = 16 };
    if (!check_folder(text, err))
        return false;
    if (strpbrk(text, "*@") == NULL && count_of(text, '#') + count_of(text, '%') < UNIQUE_DIGITS)
        return fail(err, "each CA needs a folder of its own: use *, @, or %d of # and %%",
                    UNIQUE_DIGITS);
    if (text[0] != '^' && strcspn(text, "*@#%") < strcspn(text, "/"))
        return fail(err, "it starts with ^, or with an rsync module that is spelt out");
    return keep_text(text, member);
}

/* clang-format off */
#define MEMBER_OF(type, name, member) .field.key = (name), .field.offset = offsetof(type, member), \
    .field.storage = _Generic(((type *)NULL)->member, bool: STORED_BOOL, uint32_t: STORED_UINT32,  \
                              int64_t: STORED_INT64, uint64_t: STORED_UINT64, default: STORED_DOUBLE)
/* clang-format on */
#define HOST(name, member) MEMBER_OF(struct host_setup, name, member)
#define LARGE_CA(name, member) MEMBER_OF(struct large_ca, name, member)
#define NUMBER(of, from, to)                                                                       \
    .field.quantity = QUANTITY_##of, .field.least = (from), .field.most = (to)
#define CHOICES(words) .field.choices = (words)

/* These keep every manifest and CRL within the limit for one object. */
#define LISTED NUMBER(COUNT, 0, 5e5)
#define REVOKED NUMBER(COUNT, 0, 1e6)
#define EXPIRING NUMBER(FACTOR, 0, 1e6)
#define REPOSITORIES NUMBER(COUNT, 1, 1000)

static const struct shape_key large_ca_keys[] = {
    {LARGE_CA("roas", roas), LISTED},
    {LARGE_CA("revoked", revoked), REVOKED},
    {LARGE_CA("expiring", expiring), EXPIRING},
    {LARGE_CA("repository", repository), REPOSITORIES},
};

static bool read_large_cas(struct config_reader *reader, void *member, struct arena *arena,
                           struct error *err)
{
    SCOPED_MEMORY ARRAY(struct large_ca) cas = {0};
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return fail(err, "expected a list, such as [{roas: 5000}]");
    while (config_next(reader, err)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT) {
            *(struct large_cas *)member = (struct large_cas){
                arena_copy(arena, cas.items, cas.count, sizeof *cas.items), cas.count};
            return true;
        }
        struct large_ca ca = {.revoked = REVOKED_AS_USUAL, .expiring = EXPIRING_AS_USUAL};
        struct shape_mapping mapping = {large_ca_keys, COUNT_OF(large_ca_keys), "a large CA",
                                        .target = &ca, .arena = arena};
        const struct config_entries entries = {shape_read_key, &mapping,
                                               "a CA's keys, such as 'roas: 5000'"};
        if (!config_read_mapping(reader, entries, err))
            return false;
        ARRAY_PUSH(&cas, ca);
    }
    return false;
}

static const struct shape_key host_keys[] = {
#include "sim/config/host_keys.def"
};
_Static_assert(COUNT_OF(host_keys) <= MOST_SHAPE_KEYS, "each has a place");

void shape_host_start(struct host_setup *host)
{
    *host = (struct host_setup){.cas = {.top_cas = 1,
                                        .repositories = 1,
                                        .hub_revoked = REVOKED_AS_USUAL,
                                        .hub_expiring = EXPIRING_AS_USUAL,
                                        .expiring = EXPIRING_AS_USUAL},
                                .layout = USUAL_LAYOUT};
}

struct shape_mapping shape_host_mapping(struct host_setup *host, struct arena *arena)
{
    return (struct shape_mapping){host_keys,      COUNT_OF(host_keys), "a host",
                                  .target = host, .arena = arena,      .workload = &host->workload};
}

/* The count of the keys, if it is none of them. */
static size_t place_of(const struct shape_mapping *mapping, struct span name)
{
    size_t place = 0;
    while (place < mapping->key_count && !text_is_spelling_of(name, mapping->keys[place].field.key))
        place++;
    return place;
}

static bool find_key(const struct shape_mapping *mapping, struct span name, size_t *place,
                     struct error *err)
{
    const char *nearest = "";
    size_t least_distance = SIZE_MAX;
    *place = place_of(mapping, name);
    if (*place < mapping->key_count)
        return true;
    name = span_take(&name, MOST_NAME_BYTES);
    for (size_t i = 0; i < mapping->key_count; i++) {
        const struct span key = span_of_text(mapping->keys[i].field.key);
        const size_t distance = text_distance(name, key);
        /* Of two that are equally near, swapped characters are the likelier slip. */
        if (distance < least_distance || (distance == least_distance && key.len == name.len)) {
            nearest = mapping->keys[i].field.key;
            least_distance = distance;
        }
    }
    if (text_is_near(name, least_distance))
        return fail(err, "%s has no key %.*s; did you mean %s?", mapping->kind, SPAN_ARGS(name),
                    nearest);
    return fail(err, "%s has no key %.*s", mapping->kind, SPAN_ARGS(name));
}

struct key_reading {
    const struct shape_mapping *mapping;
    const struct shape_key *key;
    uint64_t version;
};

static bool take_value(void *context, struct span text, struct error *err)
{
    const struct key_reading *reading = context;
    const struct shape_key *key = reading->key;
    if (reading->version < VERSION_OF_TRUE_ZERO && profile_field_took_for_none(&key->field, text))
        text = SPAN("none");
    if (key->parse == NULL)
        return profile_field_assign(reading->mapping->target, &key->field, text, err);
    if (memchr(text.data, '\0', text.len) != NULL)
        return fail(err, "%s: it holds a null character", key->field.key);
    return key->parse(arena_text(reading->mapping->arena, text),
                      (char *)reading->mapping->target + key->field.offset, err) ||
           fail_in(err, "%s", key->field.key);
}

static bool read_value(struct config_reader *reader, const struct shape_mapping *mapping,
                       const struct shape_key *key, struct error *err)
{
    struct key_reading reading = {mapping, key, reader->version};
    if (key->read == NULL)
        return config_read_sourced(reader, key->field.key, take_value, &reading, err);
    if (!config_next(reader, err))
        return false;
    return key->read(reader, (char *)mapping->target + key->field.offset, mapping->arena, err) ||
           fail_in(err, "%s", key->field.key);
}

/* Whether a key is a workload's, or is more like one of those than any of the mapping's own. */
static bool is_workload_key(const struct shape_mapping *mapping, struct span name)
{
    if (mapping->workload == NULL || place_of(mapping, name) < mapping->key_count)
        return false;
    name = span_take(&name, MOST_NAME_BYTES);
    const size_t distance = profile_key_distance("workload", name);
    for (size_t i = 0; i < mapping->key_count; i++) {
        if (text_distance(name, span_of_text(mapping->keys[i].field.key)) <= distance)
            return false;
    }
    return distance == 0 || text_is_near(name, distance);
}

bool shape_read_key(struct config_reader *reader, void *mapping, struct error *err)
{
    struct shape_mapping *self = mapping;
    if (is_workload_key(self, config_scalar(reader)))
        return profile_read_field(reader, "workload", &self->workload->values,
                                  &self->workload->seen, err);
    size_t place = 0;
    if (!find_key(self, config_scalar(reader), &place, err))
        return false;
    if (self->lines[place] > 0)
        return fail(err, "%s is repeated; each entry of a list starts with a dash",
                    self->keys[place].field.key);
    self->lines[place] = reader->line;
    return read_value(reader, self, &self->keys[place], err);
}

size_t shape_key_line(const struct shape_mapping *mapping, const char *key)
{
    size_t place = 0;
    return find_key(mapping, span_of_text(key), &place, &(struct error){0}) ? mapping->lines[place]
                                                                            : 0;
}

static bool read_layout_key(struct config_reader *reader, void *context, struct error *err)
{
    struct shape_mapping mapping = *(const struct shape_mapping *)context;
    struct host_setup ignored;
    size_t place = 0;
    if (!find_key(&mapping, config_scalar(reader), &place, err))
        return false;
    if (mapping.lines[place] > 0)
        mapping.target = &ignored;
    return read_value(reader, &mapping, &mapping.keys[place], err);
}

bool shape_apply_layout(const struct shape_mapping *mapping, struct error *err)
{
    const struct host_setup *host = mapping->target;
    struct shape_mapping given = *mapping;
    return profile_read("layout", host->layout,
                        (struct config_entries){read_layout_key, &given, "a layout's keys"}, err);
}
