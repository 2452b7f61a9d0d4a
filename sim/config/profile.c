#include "sim/config/profile.h"

#include <yaml.h>

#include "base/array.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utc.h"

static const struct {
    const char *kind;
    const char *name;
    const char *text;
} files[] = {
#include "profiles.inc"
};

enum storage { STORED_BOOL, STORED_UINT32, STORED_INT64, STORED_UINT64, STORED_DOUBLE };

/* A key, and the member of `struct profiles` that it sets. An enum is stored as a uint32_t. */
/* clang-format off */
#define FIELD(name, member) .key = (name), .offset = offsetof(struct profiles, member),            \
    .storage = _Generic(((struct profiles *)NULL)->member, bool: STORED_BOOL, uint32_t: STORED_UINT32,   \
                        int64_t: STORED_INT64, uint64_t: STORED_UINT64, double: STORED_DOUBLE)
/* clang-format on */
#define FLAG .choices = "false true"
#define COUNT(limit) .quantity = QUANTITY_COUNT, .most = (limit)
#define SIZE .quantity = QUANTITY_SIZE, .most = 1e15
#define PERIOD .quantity = QUANTITY_PERIOD, .most = 366.0 * DAY_S

static const struct profile_field {
    const char *key;
    size_t offset;
    enum storage storage;
    enum quantity quantity;
    double most;
    const char *choices; /* with a space between them; one is stored as its position */
} fields[] = {
    {FIELD("client.poll", client.poll_s), PERIOD},
    {FIELD("client.rsync-poll", client.rsync_poll_s), PERIOD},
    {FIELD("client.http", client.http), .choices = "2 1.1"},
    {FIELD("client.keep-alive", client.keeps_alive), FLAG},
    {FIELD("client.concurrency", client.concurrency), COUNT(256)},
    {FIELD("client.erik-concurrency", client.erik_concurrency), COUNT(256)},
    {FIELD("client.compression", client.compression), .choices = "none standard zstd dictionary"},
    {FIELD("client.conditional", client.conditional), .choices = "etag date both none"},
    {FIELD("client.repositories", client.repositories), COUNT(1e6)},
    {FIELD("client.max-deltas", client.rules.most_deltas), COUNT(1e9)},
    {FIELD("client.max-listed-deltas", client.rules.most_listed_deltas), COUNT(1e9)},
    {FIELD("client.ignored-serial-drop", client.rules.ignored_serial_drop), COUNT(1e15)},
    {FIELD("client.max-object", client.max_object_bytes), SIZE},
    {FIELD("client.max-rrdp-file", client.rules.most_file_bytes), SIZE},
    {FIELD("client.timeout", client.timeout_s), PERIOD},
    {FIELD("client.stall-timeout", client.stall_timeout_s), .quantity = QUANTITY_PERIOD,
     .most = 100},
    {FIELD("client.min-rate", client.min_rate_bps), .quantity = QUANTITY_RATE, .most = 1e12},
    {FIELD("client.rsync-compression", client.compresses_rsync), FLAG},
    {FIELD("client.rsync-filters", client.rules.rsync_filters), COUNT(1000)},
    {FIELD("client.rsync-compare-dest", client.rules.recreates_folders), FLAG},
    {FIELD("client.rsync-repositories", client.rsync_repositories), COUNT(1e6)},
    {FIELD("client.rsync-timeout", client.rsync_timeout_s), PERIOD},
    {FIELD("client.retries", client.retries), COUNT(100)},
    {FIELD("client.retry-interval", client.retry_interval_s), PERIOD},
    {FIELD("client.fallback", client.falls_back), .choices = "none rsync"},
    {FIELD("client.fallback-after", client.fallback_after_s), PERIOD},
    {FIELD("client.fallback-cache", client.shares_cache), .choices = "separate shared"},
    {FIELD("client.threads", client.threads), COUNT(1e4)},
    {FIELD("client.revalidates", client.revalidates), FLAG},
    {FIELD("client.verify-time", client.verify_ms), .quantity = QUANTITY_DURATION, .most = 1e4},
    {FIELD("publisher.delta-interval", publisher.delta_interval_s), PERIOD},
    {FIELD("publisher.delta-retention", publisher.retention.most_age_s), PERIOD},
    {FIELD("publisher.max-deltas", publisher.retention.most_count), COUNT(1e5)},
    {FIELD("publisher.min-retention", publisher.retention.least_age_s), PERIOD},
    {FIELD("publisher.min-deltas", publisher.retention.least_count), COUNT(1e5)},
    {FIELD("publisher.rsync-interval", publisher.rsync_interval_s), PERIOD},
    {FIELD("publisher.reissue", publisher.reissue_s), PERIOD},
    {FIELD("publisher.reissue-spread", publisher.reissue_spread_s), PERIOD},
    {FIELD("publisher.reissue-burst", publisher.reissue_burst_s), PERIOD},
};

/* The profile that the others build on comes first. */
static const char *name_at(const char *kind, const char *first, size_t index)
{
    for (size_t i = 0; index > 0 && i < COUNT_OF(files); i++) {
        if (strcmp(files[i].kind, kind) == 0 && strcmp(files[i].name, first) != 0 && --index == 0)
            return files[i].name;
    }
    return index == 0 ? first : NULL;
}

const char *profile_client_name(size_t index)
{
    return name_at("client", CLIENT_IDEAL, index);
}

const char *profile_publisher_name(size_t index)
{
    return name_at("publisher", PUBLISHER_BCP, index);
}

/* NULL on failure. */
static const struct profile_field *find_field(struct span key, struct error *err)
{
    const struct profile_field *nearest = fields;
    size_t least_distance = SIZE_MAX;
    for (const struct profile_field *field = fields; field < fields + COUNT_OF(fields); field++) {
        if (text_is_spelling_of(key, field->key))
            return field;
    }
    for (const struct profile_field *field = fields; field < fields + COUNT_OF(fields); field++) {
        const size_t distance = text_distance(key, span_of_text(field->key));
        nearest = distance < least_distance ? field : nearest;
        least_distance = MIN_OF(least_distance, distance);
    }
    if (least_distance == 0)
        return nearest;
    error_set(err, "no profile has a field %.*s; did you mean %s?", SPAN_ARGS(key), nearest->key);
    return NULL;
}

static bool read_value(const struct profile_field *field, struct span text, double *value,
                       struct error *err)
{
    *value = 0;
    if (field->choices == NULL)
        return text_equal_fold(text, SPAN("none")) ||
               (quantity_parse(field->quantity, text, value, err) &&
                (*value <= field->most ||
                 fail(err, "it is at most %s",
                      quantity_format(field->quantity, field->most).text)));
    for (struct span choices = span_of_text(field->choices); choices.len > 0;) {
        if (text_equal_fold(span_take_until(&choices, ' '), text))
            return true;
        ++*value;
    }
    return fail(err, "the choices are: %s", field->choices);
}

static bool assign(struct profiles *profiles, struct span key, struct span text, struct error *err)
{
    const struct profile_field *field = find_field(key, err);
    double value = 0;
    if (field == NULL)
        return false;
    if (!read_value(field, text, &value, err))
        return fail_in(err, "%s", field->key);
    void *member = (char *)profiles + field->offset;
    if (field->storage == STORED_BOOL)
        *(bool *)member = value > 0;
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

static bool read_text(struct profiles *profiles, const char *kind, const char *text,
                      struct error *err)
{
    yaml_parser_t parser;
    struct buf key = {0};
    if (!yaml_parser_initialize(&parser))
        return fail_memory(err);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    bool ok = true;
    for (bool is_over = false; ok && !is_over;) {
        yaml_event_t event;
        ok = yaml_parser_parse(&parser, &event) || fail(err, "bad YAML");
        is_over = event.type == YAML_STREAM_END_EVENT;
        if (ok && event.type == YAML_SCALAR_EVENT) {
            const struct span scalar = span_of(event.data.scalar.value, event.data.scalar.length);
            if (key.len == 0) {
                buf_printf(&key, "%s.%.*s", kind, SPAN_ARGS(scalar));
            } else {
                ok = buf_check(&key, err) && assign(profiles, buf_span(&key), scalar, err);
                buf_clear(&key);
            }
        }
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    buf_free(&key);
    return ok;
}

static bool read_file(struct profiles *profiles, const char *kind, const char *name,
                      struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(files[i].kind, kind) == 0 && strcmp(files[i].name, name) == 0)
            return read_text(profiles, kind, files[i].text, err) ||
                   fail_in(err, "the profile %s", name);
    }
    return fail(err, "there is no %s profile %s", kind, name);
}

bool profiles_load(struct profiles *profiles, const char *client, const char *publisher,
                   const char *overrides, struct error *err)
{
    *profiles = (struct profiles){0};
    bool ok = read_file(profiles, "client", CLIENT_IDEAL, err) &&
              read_file(profiles, "client", client, err) &&
              read_file(profiles, "publisher", PUBLISHER_BCP, err) &&
              read_file(profiles, "publisher", publisher, err);
    for (struct span rest = span_of_text(overrides != NULL ? overrides : ""); ok && rest.len > 0;) {
        struct span value = span_take_until(&rest, ' ');
        const struct span key = span_take_until(&value, '=');
        ok = assign(profiles, key, value, err);
    }
    return ok;
}

bool profile_add_override(struct buf *out, struct span key, struct span value, struct error *err)
{
    const struct profile_field *field = find_field(key, err);
    if (field == NULL || !assign(&(struct profiles){0}, key, value, err))
        return false;
    buf_printf(out, "%s=", field->key);
    for (size_t i = 0; i < value.len; i++)
        buf_add_repeated(out, (char)value.data[i], value.data[i] > ' ');
    return buf_check(out, err);
}

int64_t publisher_tick_s(const struct publisher_profile *publisher)
{
    const int64_t delta_s = MAX_OF(publisher->delta_interval_s, 1);
    const int64_t rsync_s = MAX_OF(publisher->rsync_interval_s, 1);
    int64_t tick_s = MINUTE_S;
    while (MINUTE_S % tick_s != 0 || delta_s % tick_s != 0 || rsync_s % tick_s != 0)
        tick_s--;
    return tick_s;
}
