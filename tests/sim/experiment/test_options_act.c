/*
 * An option that is said to have no effect changes no record, and one that is not said so can
 * change some. The options are every axis and every key of --set, so a new one is covered too.
 * With RPKISIM_TEST_EVERY_POINT set, it tries each under every protocol, which takes minutes.
 */
#include "tests/support/support.h"

#include <math.h>

#include "sim/config/profile.h"
#include "tests/support/samples.h"

static bool is_thorough(void)
{
    return getenv("RPKISIM_TEST_EVERY_POINT") != NULL;
}

/* An axis by its flag's name, or a key of --set. */
struct subject {
    const char *name;
    enum option_id axis;
    const char *values; /* with bars between */
};

static const char *with_bars(const char *words)
{
    const char *joined = "";
    for (struct span rest = span_of_text(words); rest.len > 0;) {
        const struct span word = span_take_until(&rest, ' ');
        joined = text("%s%s%.*s", joined, *joined != '\0' ? "|" : "", SPAN_ARGS(word));
    }
    return joined;
}

static const char *values_of_key(const struct profile_field *field)
{
    if (field->choices != NULL)
        return with_bars(field->choices);
    if (field->storage == STORED_TEXT)
        return GENERATED_HOST;
    if (field->storage == STORED_TIMERS)
        return "7min:100%";
    switch (field->quantity) {
    case QUANTITY_COUNT:
        return text("1|2|%.0f|%.0f", fmin(field->most, 50),
                    fmax(field->least, field->refuses_zero));
    case QUANTITY_PERIOD:
        return "1s|7min|1h";
    case QUANTITY_SIZE:
        return "1kB";
    case QUANTITY_SHARE:
        return "100%|0%";
    case QUANTITY_FACTOR:
        return "500";
    case QUANTITY_RATE:
        return "1Gbit";
    case QUANTITY_DURATION:
        return "1s";
    default:
        stop_test(__FILE__, __LINE__, text("%s has no sample values", field->key));
    }
}

/* Past the last, its name is NULL. Its values are NULL if it cannot be tried. */
static struct subject subject_at(size_t index)
{
    if (index < AXIS_COUNT) {
        const enum option_id id = (enum option_id)index;
        /* The sample, anchor, changes no size and no byte that is synced. */
        if (id == OPTION_SIGN)
            return (struct subject){option_of(id)->name, id, "real"};
        /* A currency only labels the figures. */
        const bool is_tried = id != OPTION_SET && id != OPTION_MODE && id != OPTION_CURRENCY &&
                              !samples[id].needs_sockets;
        return (struct subject){option_of(id)->name, id, is_tried ? sample_values(id) : NULL};
    }
    const struct profile_field field = profile_field_at(index - AXIS_COUNT);
    if (field.key == NULL)
        return (struct subject){0};
    return (struct subject){field.key, OPTION_SET, values_of_key(&field)};
}

static bool is_given(const struct combination *self, struct subject subject)
{
    const char *given = self->given[subject.axis];
    return given != NULL &&
           (subject.axis != OPTION_SET || strstr(given, text("%s=", subject.name)) != NULL);
}

static struct combination with(struct combination self, struct subject subject, const char *value)
{
    const char **given = &self.given[subject.axis];
    if (subject.axis != OPTION_SET)
        *given = value;
    else if (*given == NULL)
        *given = text("%s=%s", subject.name, value);
    else
        *given = text("%s %s=%s", *given, subject.name, value);
    return self;
}

static bool is_said_to_be_idle(const struct combination *self, struct subject subject)
{
    const char *flag = subject.axis == OPTION_SET ? "--set " : "--";
    return strstr(combination_warnings(self), text("%s%s has no effect", flag, subject.name));
}

/* The last record, but for the columns that only repeat what was given. */
static json_t *figures_of(const struct combination *self)
{
    static json_t *known;
    if (known == NULL)
        known = json_object();
    const char *line = combination_line(self);
    if (json_object_get(known, line) != NULL)
        return json_object_get(known, line);
    json_t *records = finish_records(start_records(line), line);
    json_t *record = json_array_get(records, json_array_size(records) - 1);
    for (enum option_id id = 0; id < AXIS_COUNT; id++)
        json_object_del(record, record_column(option_of(id)->field)->name);
    /* With no CDN in use, --cdn only shows the servers' load a second time. */
    if (json_equal(json_object_get(record, "origin_bytes"),
                   json_object_get(record, "server_egress_bytes"))) {
        json_object_set(record, "origin_bytes", json_null());
        json_object_set(record, "origin_requests", json_null());
    }
    json_object_set(known, line, record);
    json_decref(records);
    return record;
}

/* The first field in which the two differ; NULL if there is none. */
static const char *difference(const struct combination *one, const struct combination *other)
{
    json_t *ours = figures_of(one);
    const json_t *theirs = figures_of(other);
    const char *field;
    json_t *value;
    json_object_foreach(ours, field, value)
    {
        if (!json_equal(value, json_object_get(theirs, field)))
            return field;
    }
    return NULL;
}

TEST(what_is_said_to_have_no_effect_changes_no_record)
{
    enum { MOST_ADDED = 25 };
    const size_t experiments = is_thorough() ? 150 : 15;
    size_t added_in_all = 0;
    size_t failures = 0;
    for (uint64_t i = 0; i < experiments; i++) {
        struct rng rng = rng_for(1, "idle options", i, 0);
        const struct combination plain = combination_draw(&rng, &(struct combination){0});
        if (!combination_is_allowed(&plain))
            continue;
        struct combination laden = plain;
        size_t added = 0;
        for (size_t j = 0; subject_at(j).name != NULL && added < MOST_ADDED; j++) {
            const struct subject subject = subject_at(j);
            if (subject.values == NULL || is_given(&plain, subject) || rng_below(&rng, 3) > 0)
                continue;
            const struct combination tried = with(laden, subject, pick(&rng, subject.values));
            if (!combination_is_allowed(&tried) || !is_said_to_be_idle(&tried, subject))
                continue;
            laden = tried;
            added++;
        }
        const char *field = difference(&plain, &laden);
        if (field != NULL) {
            (void)fprintf(stderr, "%s differs:\n%s\n%s\n", field, combination_line(&plain),
                          combination_line(&laden));
            failures++;
        }
        added_in_all += added;
    }
    assert_int_equal(failures, 0);
    CHECK(added_in_all > 5 * experiments, "only %zu options were idle", added_in_all);
}

#define PLAIN "shape=many-cas cas=3 roas=12 suite=rsa-2048 rtt=40ms rate=2Mbit"
#define ONE_STEP "scenario=churn churn=30%"
#define TIMELINE "scenario=timeline duration=40min warm-up=0s poll=5min roa-rate=100% reissue=10min"
#define HOSTS "shape=./hosts.yaml"
#define SLOW "rate=10kbit"
#define CAPPED "client.max-rrdp-file=1kB"
#define BUSY "workload.roas-replaced=100% roas=150"

/*
 * What some options need before they can show: a limit must be met, say. Each is tried in the plain
 * experiment unless it is named here. An empty value takes an axis away.
 */
static const struct {
    const char *names;
    const char *occasion;
} occasions[] = {
    {"now", "from=old/cache"},
    {"host", "shape=global scale=0.001 fidelity=sizes"},
    {"scale", "shape=ripe scale=0.002"},
    {"migration sign", "suite=p256"},
    {"year", "growth=50%"},
    {"growth", "year=1"},
    {"migration-years", "suite=p256 migration=mixed year=0.5"},
    {"retire-year", "suite=p256 migration=parallel year=2"},
    {"migrated", "suite=p256 migration=mixed"},
    {"max-ca-objects aggregate-roas workload.size-bias workload.burst-size", BUSY},
    {"certificate-life max-crl-entries max-crl-ratio", "roas=150 duration=6h"},
    {"target-ca new-suite", "scenario=rollover"},
    {"new-suite", "event=migration@3min+10min"},
    {"reissue-share", "scenario=one-roa"},
    {"client-classes rsync-slots", "clients=40 " CAPPED " " SLOW},
    {"deadline client.threads client.revalidates", "client.verify-time=1s"},
    {"concurrency client.concurrency", ""},
    {"concurrency client.concurrency", "fault=mid-publish"},
    {"concurrency client.concurrency", "shape=global scale=0.01 host=amazonaws.com fidelity=sizes"},
    {"link", "rtt= rate="},
    {"loss", "suite=ml-dsa-87 roas=30 rate=1Gbit cold-starts=100%"},
    {"queue tcp-window send-buffer",
     "suite=ml-dsa-87 roas=100 rate=1Gbit cold-starts=100% scenario=initial"},
    {"queue tcp-window send-buffer", "suite=ml-dsa-87 roas=100 rate=1Gbit cold-starts=100%"},
    {"client.poll client.rsync-poll client.max-poll", "poll= roa-rate=0% reissue="},
    {"client.min-poll", "poll= client.max-poll=1h"},
    {"client.rsync-poll", "poll= client.max-backoff=1h " CAPPED},
    {"client.max-backoff client.forgets-session client.retries client.fallback",
     "event=outage@4min+11min"},
    {"client.retries client.fallback client.forgets-session", "fault=503"},
    {"client.retry-interval client.retry-on", "fault=cut client.retries=2"},
    {"client.repositories client.repositories-per-anchor client.rsync-repositories", HOSTS},
    {"client.rsync-repositories", HOSTS " " CAPPED},
    {"client.rsync-repositories", HOSTS " scenario=initial " CAPPED},
    {"client.max-deltas client.max-listed-deltas", "poll=15min roas=150"},
    {"client.max-deltas client.max-listed-deltas publisher.max-deltas",
     "fault=changed-delta roas=100"},
    {"client.max-deltas client.max-listed-deltas publisher.max-deltas",
     "fault=mid-publish roas=100"},
    {"client.ignores-changed-deltas", "fault=changed-delta roas=100"},
    {"client.ignored-serial-drop", "fault=serial-back"},
    {"client.ignored-serial-drop", "fault=serial-back:50% poll=1min"},
    {"client.rrdp-large-object", "client.max-object=1kB"},
    {"client.keeps-notification", CAPPED},
    {"client.fetch-deadline", SLOW " roas=100"},
    {"client.slot-wait", HOSTS " client.repositories-per-anchor=1 rtt=2s"},
    {"client.checks-length", CAPPED " compression=none"},
    {"client.timeout client.min-rate client.rsync-timeout", SLOW " roas=100"},
    {"client.timeout-covers", "client.timeout=1s rtt=250ms"},
    {"client.stall-timeout client.rsync-stall-timeout", "fault=stall"},
    {"client.stall-timeout client.rsync-stall-timeout", "event=hang@4min+11min"},
    {"client.rsync-compression client.rsync-filters client.rsync-compare-dest client.rsync-scope "
     "client.fallback-after client.fallback-cache publisher.rsync-interval",
     CAPPED},
    {"client.rsync-timeout", CAPPED " " SLOW},
    {"client.rsync-points-at-once client.rsync-whole-hosts",
     CAPPED " client.rsync-scope=publication-point"},
    {"client.fallback-at-random", CAPPED " client.fallback-after=30min"},
    {"publisher.delta-retention publisher.max-deltas", "roas=150"},
    {"publisher.min-retention publisher.min-deltas", "roas=150 publisher.delta-retention=1s"},
    {"publisher.max-deltas-lapses", "roas=150 publisher.max-deltas=1 publisher.min-retention=3min"},
    {"publisher.reissue", "reissue="},
    {"publisher.reissue-burst-width", "publisher.reissue-burst=7min"},
    {"workload.renewal-rate", "roa-rate= roas=150"},
    {"churn-kind roa-rate workload.roas-added workload.roas-replaced workload.roas-withdrawn "
     "workload.renewal-interval",
     "roas=150"},
    {"workload.certificate-changes", "cas=100 roas=100"},
    {"workload.unreachable-reissue", HOSTS " reissue="},
    {"cdn.edges cdn.origin-rtt cdn.max-object cdn.max-compressed", "cdn=generic clients=7"},
    {"cdn.min-compressed cdn.compression cdn.compresses-erik",
     "cdn=generic cdn.max-compressed=1MB"},
    {"cdn-price-per-gb", "cdn=generic"},
    {"erik.depth", "erik.partitions=1024"},
};

/* `words` are NAME=VALUE. */
static struct combination with_words(struct combination self, const char *words)
{
    for (struct span rest = span_of_text(words); rest.len > 0;) {
        struct span value = span_take_until(&rest, ' ');
        const struct span name = span_take_until(&value, '=');
        struct subject subject = {text("%.*s", SPAN_ARGS(name)), OPTION_SET, NULL};
        for (enum option_id id = 0; id < AXIS_COUNT; id++) {
            if (strcmp(option_of(id)->name, subject.name) == 0)
                subject.axis = id;
        }
        self = with(self, subject, value.len > 0 ? text("%.*s", SPAN_ARGS(value)) : NULL);
    }
    return self;
}

/* In rising order of what they settle. */
enum finding { SAID_TO_BE_IDLE, SILENTLY_IDLE, ACTS };

static enum finding try_values(struct subject subject, const struct combination *plain)
{
    enum finding finding = SAID_TO_BE_IDLE;
    for (struct span rest = span_of_text(subject.values); rest.len > 0;) {
        const struct span value = span_take_until(&rest, '|');
        const struct combination tried = with(*plain, subject, text("%.*s", SPAN_ARGS(value)));
        if (!combination_is_allowed(&tried) || is_said_to_be_idle(&tried, subject))
            continue;
        if (difference(&tried, plain) != NULL)
            return ACTS;
        finding = SILENTLY_IDLE;
    }
    return finding;
}

static enum finding try_occasions(struct subject subject, const struct combination *plain)
{
    enum finding finding = SAID_TO_BE_IDLE;
    bool is_named = false;
    for (size_t i = 0; i < COUNT_OF(occasions) && finding != ACTS; i++) {
        if (strstr(text(" %s ", occasions[i].names), text(" %s ", subject.name)) == NULL)
            continue;
        is_named = true;
        const struct combination occasion = with_words(*plain, occasions[i].occasion);
        const enum finding found = try_values(subject, &occasion);
        finding = MAX_OF(finding, found);
    }
    return is_named ? finding : try_values(subject, plain);
}

/* Prints each setting in which it neither acts nor is said not to. */
static size_t count_failures(struct subject subject)
{
    static const char *const settings[] = {
        ONE_STEP " protocol=rrdp", ONE_STEP " protocol=rsync", ONE_STEP " protocol=erik",
        TIMELINE " protocol=rrdp", TIMELINE " protocol=rsync", TIMELINE " protocol=erik-prefetch"};
    /* A repository is made before there is a protocol or a scenario. */
    const bool tries_all = is_thorough() && option_of(subject.axis)->stage != STAGE_CORPUS;
    size_t failures = 0;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const struct combination plain =
            with_words((struct combination){0}, text(PLAIN " %s", settings[i]));
        const enum finding finding = try_occasions(subject, &plain);
        if (finding == SILENTLY_IDLE) {
            print_error("%s needs a need, or an occasion, with %s\n", subject.name, settings[i]);
            failures++;
        }
        if (finding != SAID_TO_BE_IDLE && !tries_all)
            break;
    }
    return failures;
}

TEST(what_is_not_said_to_have_no_effect_can_change_a_record)
{
    samples_write_files();
    MUST(fs_write("hosts.yaml",
                  SPAN("shape-version: 1\nhosts:\n"
                       "- {name: a.example.net, cas: 4, roas: 8, unreachable-cas: 2}\n"
                       "- {name: b.example.net, parent: a, cas: 1, roas: 4}\n"
                       "- {name: c.example.net, parent: a, cas: 1, roas: 4}\n"),
                  ERR));
    size_t failures = 0;
    for (size_t i = 0; subject_at(i).name != NULL; i++) {
        if (subject_at(i).values != NULL)
            failures += count_failures(subject_at(i));
    }
    assert_int_equal(failures, 0);
}

static const char *warnings_of(const char *words)
{
    const struct combination self = with_words((struct combination){0}, text(PLAIN " %s", words));
    return combination_warnings(&self);
}

TEST(erik_is_told_of_the_keys_that_it_ignores)
{
    static const char *const keys[] = {"client.retries=3", "client.retry-interval=1s",
                                       "client.repositories-per-anchor=1", "client.max-backoff=1h"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        CONTAINS(warnings_of(text("%s protocol=erik %s", TIMELINE, keys[i])),
                 "has no effect: Erik");
        assert_string_equal(warnings_of(text("%s protocol=rrdp %s", TIMELINE, keys[i])), "");
    }
}

TEST(a_key_left_at_its_default_draws_no_warning)
{
    assert_string_equal(warnings_of(TIMELINE " protocol=rrdp publisher.delta-interval=default"),
                        "");
}

RUN_TESTS(T(erik_is_told_of_the_keys_that_it_ignores),
          T(a_key_left_at_its_default_draws_no_warning),
          T(what_is_said_to_have_no_effect_changes_no_record),
          T(what_is_not_said_to_have_no_effect_can_change_a_record))
