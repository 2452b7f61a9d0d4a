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

#define CHOICE(words) QUANTITY_COUNT, 0, words
#define FLAG CHOICE("false true")
#define COUNT(most) QUANTITY_COUNT, most
#define PERIOD QUANTITY_PERIOD, 366.0 * DAY_S

static const struct {
    const char *key;
    enum quantity quantity;
    double most;
    const char *choices; /* with a space between them */
} fields[PROFILE_FIELD_COUNT] = {
    [CLIENT_POLL_S] = {"client.poll", PERIOD},
    [CLIENT_RSYNC_POLL_S] = {"client.rsync-poll", PERIOD},
    [CLIENT_HTTP] = {"client.http", CHOICE("2 1.1")},
    [CLIENT_KEEP_ALIVE] = {"client.keep-alive", FLAG},
    [CLIENT_CONCURRENCY] = {"client.concurrency", COUNT(256)},
    [CLIENT_ERIK_CONCURRENCY] = {"client.erik-concurrency", COUNT(256)},
    [CLIENT_COMPRESSION] = {"client.compression", CHOICE("none standard zstd dictionary")},
    [CLIENT_CONDITIONAL] = {"client.conditional", CHOICE("etag date both none")},
    [CLIENT_REPOSITORIES] = {"client.repositories", COUNT(1e6)},
    [CLIENT_MAX_DELTAS] = {"client.max-deltas", COUNT(1e9)},
    [CLIENT_MAX_LISTED_DELTAS] = {"client.max-listed-deltas", COUNT(1e9)},
    [CLIENT_IGNORED_SERIAL_DROP] = {"client.ignored-serial-drop", COUNT(1e15)},
    [CLIENT_MAX_OBJECT_BYTES] = {.key = "client.max-object",
                                 .quantity = QUANTITY_SIZE,
                                 .most = 1e15},
    [CLIENT_MAX_RRDP_FILE_BYTES] = {.key = "client.max-rrdp-file",
                                    .quantity = QUANTITY_SIZE,
                                    .most = 1e15},
    [CLIENT_TIMEOUT_S] = {"client.timeout", PERIOD},
    [CLIENT_STALL_TIMEOUT_S] = {.key = "client.stall-timeout",
                                .quantity = QUANTITY_PERIOD,
                                .most = 100},
    [CLIENT_MIN_RATE_BPS] = {.key = "client.min-rate", .quantity = QUANTITY_RATE, .most = 1e12},
    [CLIENT_RSYNC_COMPRESSION] = {"client.rsync-compression", FLAG},
    [CLIENT_RSYNC_FILTERS] = {"client.rsync-filters", COUNT(1000)},
    [CLIENT_RSYNC_COMPARE_DEST] = {"client.rsync-compare-dest", FLAG},
    [CLIENT_RSYNC_REPOSITORIES] = {"client.rsync-repositories", COUNT(1e6)},
    [CLIENT_RSYNC_TIMEOUT_S] = {"client.rsync-timeout", PERIOD},
    [CLIENT_RETRIES] = {"client.retries", COUNT(100)},
    [CLIENT_RETRY_INTERVAL_S] = {"client.retry-interval", PERIOD},
    [CLIENT_FALLS_BACK] = {"client.fallback", CHOICE("none rsync")},
    [CLIENT_FALLBACK_AFTER_S] = {"client.fallback-after", PERIOD},
    [CLIENT_SHARES_CACHE] = {"client.fallback-cache", CHOICE("separate shared")},
    [CLIENT_THREADS] = {"client.threads", COUNT(1e4)},
    [CLIENT_REVALIDATES] = {"client.revalidates", FLAG},
    [CLIENT_VERIFY_MS] = {.key = "client.verify-time", .quantity = QUANTITY_DURATION, .most = 1e4},
    [PUBLISHER_DELTA_INTERVAL_S] = {"publisher.delta-interval", PERIOD},
    [PUBLISHER_DELTA_RETENTION_S] = {"publisher.delta-retention", PERIOD},
    [PUBLISHER_MAX_DELTAS] = {"publisher.max-deltas", COUNT(1e5)},
    [PUBLISHER_MIN_RETENTION_S] = {"publisher.min-retention", PERIOD},
    [PUBLISHER_MIN_DELTAS] = {"publisher.min-deltas", COUNT(1e5)},
    [PUBLISHER_RSYNC_INTERVAL_S] = {"publisher.rsync-interval", PERIOD},
    [PUBLISHER_REISSUE_S] = {"publisher.reissue", PERIOD},
    [PUBLISHER_REISSUE_SPREAD_S] = {"publisher.reissue-spread", PERIOD},
    [PUBLISHER_REISSUE_BURST_S] = {"publisher.reissue-burst", PERIOD},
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

static bool find_field(struct span key, enum profile_field *field, struct error *err)
{
    for (*field = 0; *field < PROFILE_FIELD_COUNT; ++*field) {
        if (span_equal(key, span_of_text(fields[*field].key)))
            return true;
    }
    size_t least_distance = SIZE_MAX;
    for (enum profile_field i = 0; i < PROFILE_FIELD_COUNT; i++) {
        const size_t distance = text_is_spelling_of(key, fields[i].key)
                                    ? 0
                                    : text_distance(key, span_of_text(fields[i].key));
        *field = distance < least_distance ? i : *field;
        least_distance = MIN_OF(least_distance, distance);
    }
    return least_distance == 0 || fail(err, "no profile has a field %.*s; did you mean %s?",
                                       SPAN_ARGS(key), fields[*field].key);
}

static bool read_value(enum profile_field field, struct span text, double *value, struct error *err)
{
    *value = 0;
    if (fields[field].choices == NULL)
        return text_equal_fold(text, SPAN("none")) ||
               (quantity_parse(fields[field].quantity, text, value, err) &&
                (*value <= fields[field].most ||
                 fail(err, "it is at most %s",
                      quantity_format(fields[field].quantity, fields[field].most).text)));
    for (struct span choices = span_of_text(fields[field].choices); choices.len > 0;) {
        if (text_equal_fold(span_take_until(&choices, ' '), text))
            return true;
        ++*value;
    }
    return fail(err, "the choices are: %s", fields[field].choices);
}

static bool assign(struct profile *profile, struct span key, struct span value, struct error *err)
{
    enum profile_field field = 0;
    return find_field(key, &field, err) && (read_value(field, value, &profile->of[field], err) ||
                                            fail_in(err, "%s", fields[field].key));
}

static bool read_text(struct profile *profile, const char *kind, const char *text,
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
                ok = buf_check(&key, err) && assign(profile, buf_span(&key), scalar, err);
                buf_clear(&key);
            }
        }
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    buf_free(&key);
    return ok;
}

static bool read_file(struct profile *profile, const char *kind, const char *name,
                      struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(files[i].kind, kind) == 0 && strcmp(files[i].name, name) == 0)
            return read_text(profile, kind, files[i].text, err) ||
                   fail_in(err, "the profile %s", name);
    }
    return fail(err, "there is no %s profile %s", kind, name);
}

bool profile_load(struct profile *profile, const char *client, const char *publisher,
                  const char *overrides, struct error *err)
{
    *profile = (struct profile){{0}};
    bool ok = read_file(profile, "client", CLIENT_IDEAL, err) &&
              read_file(profile, "client", client, err) &&
              read_file(profile, "publisher", PUBLISHER_BCP, err) &&
              read_file(profile, "publisher", publisher, err);
    for (struct span rest = span_of_text(overrides != NULL ? overrides : ""); ok && rest.len > 0;) {
        struct span value = span_take_until(&rest, ' ');
        const struct span key = span_take_until(&value, '=');
        ok = assign(profile, key, value, err);
    }
    return ok;
}

bool profile_add_override(struct buf *out, struct span key, struct span value, struct error *err)
{
    enum profile_field field = 0;
    struct profile scratch;
    if (!find_field(key, &field, err) || !assign(&scratch, key, value, err))
        return false;
    buf_printf(out, "%s=", fields[field].key);
    for (size_t i = 0; i < value.len; i++)
        buf_add_repeated(out, (char)value.data[i], value.data[i] > ' ');
    return buf_check(out, err);
}
