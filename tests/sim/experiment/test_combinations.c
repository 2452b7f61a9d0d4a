/*
 * Random combinations of the axes in the table of options, from a fixed seed. Each must be
 * physically possible and add up. Each is also run a second time with one change, which must make
 * no difference, or little.
 */
#include "tests/support/support.h"

#include <math.h>

#include "base/rng.h"
#include "sim/config/cell_check.h"
#include "sim/workload/repository.h"

enum { ALL_COMBINATIONS = 600 };
#ifdef __SANITIZE_ADDRESS__
enum { COMBINATIONS = 80 };
#else
enum { COMBINATIONS = ALL_COMBINATIONS };
#endif

enum change { LOOSE_LIMIT, RARE_FAULT, ANOTHER_VALUE, OTHER_FIDELITY, CHANGE_COUNT };

#define WITH(change) (1U << (change))
#define EVERY_CHOICE "*"

/* Every axis that users can give needs a row. */
static const struct {
    uint64_t percent;   /* of the cells that it applies to */
    const char *values; /* with bars between; a value's words each follow the flag */
    const char *other;  /* that ANOTHER_VALUE may list before it */
    unsigned never;     /* the changes that it is not drawn with */
    bool needs_sockets; /* and so never applies here */
} samples[AXIS_COUNT] = {
    [OPTION_FROM] = {12, .values = "old/cache|old/cache new/cache"},
    [OPTION_NOW] = {30, .values = "2020-01-01|2040-01-01"},
    /* The global shape has many hosts, and takes the longest. */
    [OPTION_SHAPE] = {100, .values =
                               "single-ca|single-ca|single-ca|single-ca|many-cas|many-cas|many-cas|"
                               "many-cas|many-cas|many-cas|many-cas|many-cas|ripe|global"},
    [OPTION_ONLY_HOST] = {10, .values = "ripe.net"},
    [OPTION_ROAS] = {100, .values = "12|24|30"},
    [OPTION_CAS] = {100, .values = "6|12"},
    [OPTION_SCALE] = {100, .values = "0.001"},
    [OPTION_MANIFEST_ORDER] = {15, .values = EVERY_CHOICE},
    [OPTION_SEED] = {100, .values = "1|2|3|4|5|6|7|8|9"},
    [OPTION_SUITE] = {100, .values = "rsa-2048|p256|ml-dsa-44|fn-dsa-512", .other = "ed25519"},
    [OPTION_TA_SUITE] = {8, .values = "ml-dsa-87|p256"},
    [OPTION_CA_SUITE] = {8, .values = "ml-dsa-44|rsa-2048"},
    [OPTION_EE_SUITE] = {10, .values = "null|fn-dsa-512"},
    [OPTION_MIGRATION] = {12, .values = EVERY_CHOICE},
    [OPTION_MIGRATED] = {60, .values = "0%|40%"},
    /* Real RSA keys take long to make. */
    [OPTION_SIGN] = {2, .values = "anchor"},
    [OPTION_AGGREGATE_ROAS] = {12, .values = EVERY_CHOICE},
    [OPTION_MAX_CA_OBJECTS] = {10, .values = "0|8|20"},
    [OPTION_SCENARIO] = {100,
                         .values =
                             "initial|unchanged|one-roa|churn|rollover|replay|timeline|timeline|"
                             "timeline|timeline|timeline"},
    [OPTION_WORKLOAD] = {25, .values = EVERY_CHOICE},
    [OPTION_CHURN] = {80, .values = "30%|100%"},
    [OPTION_CHURN_KIND] = {50, .values = EVERY_CHOICE},
    [OPTION_CHURN_SPREAD] = {50, .values = EVERY_CHOICE},
    [OPTION_TARGET_CA] = {40, .values = "median|largest"},
    [OPTION_NEW_SUITE] = {30, .values = "ml-dsa-44|p256"},
    [OPTION_REISSUE_SHARE] = {30, .values = "20%|100%"},
    [OPTION_DURATION_S] = {100, .values = "20min|31min|45min"},
    [OPTION_WARM_UP_S] = {95, .values = "0s|0s|7min|30min"},
    [OPTION_ROA_RATE] = {80, .values = "0%|30%|100%|100%"},
    [OPTION_PUBLISHER] = {30, .values = EVERY_CHOICE},
    [OPTION_REISSUE_S] = {30, .values = "1h|3h"},
    [OPTION_EVENT] =
        {30,
         .values =
             "rrdp-reset@9min|rrdp-outage@4min+11min|migration@3min+10min|"
             "outage@4min+11min|rsync-outage@4min+11min|relay-outage@4min+11min|hang@4min+11min"},
    [OPTION_FAULT] = {25, .values = "cut:20%|503:30%|drop:10%|stale:50%|mid-publish|touch",
                      .never = WITH(RARE_FAULT) | WITH(OTHER_FIDELITY)},
    [OPTION_SET] = {55, .values =
                            "publisher.delta-interval=20s|publisher.delta-interval=5min|"
                            "publisher.delta-retention=3min|publisher.delta-retention=10min|"
                            "publisher.delta-interval=20s client.max-deltas=3|client.max-deltas=1|"
                            "client.max-rrdp-file=20kB|client.max-rrdp-file=100kB|"
                            "client.timeout=2s client.rsync-timeout=2s|"
                            "client.timeout=2s client.rsync-timeout=5s client.max-rrdp-file=20kB|"
                            "erik.partitions=4|erik.partitions=1024 erik.depth=2|"
                            "erik.segment-length=1min erik.segments=3"},
    [OPTION_CLIENT_MIX] = {15, .values = "routinator:2,rpki-client:1|fort:1,ideal:1"},
    [OPTION_CLIENT] = {75, .values = EVERY_CHOICE},
    [OPTION_POLL_S] = {100, .values = "2min|5min|10min|15min"},
    [OPTION_CLIENTS] = {100, .values = "1|2|3|7|40"},
    [OPTION_CLIENT_CLASSES] = {20, .values = "1|3"},
    [OPTION_COLD_STARTS] = {30, .values = "10%|50%|100%"},
    [OPTION_DEADLINE_S] = {15, .values = "1s|1min"},
    [OPTION_RELAY_LAG_S] = {20, .values = "30s|5min"},
    [OPTION_CDN] = {25, .values = EVERY_CHOICE},
    [OPTION_SERVER_RATE_BPS] = {30, .values = "100kbit|1Mbit|30Mbit", .never = WITH(LOOSE_LIMIT)},
    [OPTION_RSYNC_SLOTS] = {30, .values = "1|2|5", .never = WITH(LOOSE_LIMIT)},
    [OPTION_PRICE_PER_GB] = {15, .values = "0.08"},
    [OPTION_PRICE_PER_MILLION_REQUESTS] = {15, .values = "0.75"},
    [OPTION_FIDELITY] = {50, .values = "sizes", .never = WITH(RARE_FAULT) | WITH(OTHER_FIDELITY)},
    [OPTION_COMPRESSION] = {40, .values = EVERY_CHOICE},
    [OPTION_HTTP] = {20, .values = EVERY_CHOICE},
    [OPTION_CONCURRENCY] = {15, .values = "1|4"},
    /* Real sockets take real time, and never give the same figures twice. */
    [OPTION_MODE] = {10, .values = "sim"},
    [OPTION_TLS_SUITE] = {10, .values = "ml-dsa-65|rsa-2048"},
    [OPTION_TLS_KEX] = {10, .values = EVERY_CHOICE},
    [OPTION_LINK] = {10, .values = "lan|continental"},
    [OPTION_RTT_MS] = {100, .values = "5ms|40ms|150ms", .other = "77ms"},
    [OPTION_RATE_BPS] = {100, .values = "200kbit|2Mbit|100Mbit", .other = "700kbit"},
    /* What befalls each packet depends on their number, which an estimate need not hit exactly. */
    [OPTION_LOSS] = {10, .values = "0.5%|2%", .never = WITH(OTHER_FIDELITY)},
    [OPTION_JITTER_MS] = {10, .values = "1ms|15ms"},
    [OPTION_QUEUE_BYTES] = {8, .values = "20kB|1MB"},
    [OPTION_TCP_WINDOW_BYTES] = {8, .values = "32KiB|1MiB"},
    [OPTION_SEND_BUFFER_BYTES] = {10, .values = "64KiB|4MiB"},
    [OPTION_SHAPER] = {50, .values = EVERY_CHOICE, .needs_sockets = true},
    [OPTION_REPEAT] = {5, .values = "2"},
    [OPTION_PROTOCOL_MIX] = {15, .values = "rrdp:3,rsync:1|rrdp:1,erik-prefetch:1"},
    [OPTION_PROTOCOL] = {100, .values = EVERY_CHOICE, .other = "rrdp"},
};

struct combination {
    enum change change;
    const char *given[AXIS_COUNT]; /* NULL where an axis is left out */
};

/* One of the alternatives that stand between bars. */
static const char *pick(struct rng *rng, const char *alternatives)
{
    uint64_t count = 1;
    for (const char *at = alternatives; *at != '\0'; at++)
        count += *at == '|';
    struct span rest = span_of_text(alternatives);
    for (uint64_t skipped = rng_below(rng, count); skipped > 0; skipped--)
        span_take_until(&rest, '|');
    const struct span chosen = span_take_until(&rest, '|');
    return text("%.*s", SPAN_ARGS(chosen));
}

static const char *pick_choice(struct rng *rng, enum option_id id)
{
    size_t count = 0;
    while (option_choice(option_of(id), count) != NULL)
        count++;
    return option_choice(option_of(id), rng_below(rng, count));
}

static const char *line_of(const struct combination *self)
{
    const char *line = "run --jobs 1";
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        for (struct span rest = span_of_text(self->given[id] ? self->given[id] : "");
             rest.len > 0;) {
            const struct span word = span_take_until(&rest, ' ');
            line = text("%s --%s=%.*s", line, option_of(id)->name, SPAN_ARGS(word));
        }
    }
    return line;
}

static void give(struct settings *settings, enum option_id id, const char *words)
{
    for (struct span rest = span_of_text(words != NULL ? words : ""); rest.len > 0;)
        MUST(settings_add(settings, id, span_take_until(&rest, ' '), ERR));
}

/* Each axis is drawn only where its row in the table of options says that it applies. */
static struct combination draw(struct rng *rng, enum change change)
{
    struct combination self = {.change = change};
    struct settings settings = {.command = COMMAND_RUN};
    struct cell cell = {.settings = &settings};
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (!needs_admit(option_of(id)->needs, &cell) || (samples[id].never & WITH(change)) ||
            rng_below(rng, 100) >= samples[id].percent)
            continue;
        const bool takes_any = strcmp(samples[id].values, EVERY_CHOICE) == 0;
        self.given[id] = takes_any ? pick_choice(rng, id) : pick(rng, samples[id].values);
        if (id == OPTION_ONLY_HOST && cell.has.from)
            self.given[id] = GENERATED_HOST;
        give(&settings, id, self.given[id]);
        MUST(settings_read_shapes(&settings, ERR));
        cell_set(&cell, id, settings_value(&settings, id));
    }
    settings_free(&settings);
    return self;
}

static void list_another_value(struct combination *self, struct rng *rng)
{
    enum option_id id = 0;
    do
        id = (enum option_id)rng_below(rng, AXIS_COUNT);
    while (samples[id].other == NULL || self->given[id] == NULL ||
           strcmp(samples[id].other, self->given[id]) == 0);
    self->given[id] = text("%s,%s", samples[id].other, self->given[id]);
}

static void add_loose_limit(struct combination *self, struct rng *rng)
{
    const char **given = self->given;
    if (given[OPTION_DURATION_S] == NULL)
        given[OPTION_SET] = text(
            "%s%s%s", given[OPTION_SET] ? given[OPTION_SET] : "", given[OPTION_SET] ? " " : "",
            pick(rng,
                 "client.max-object=1GB|client.max-listed-deltas=400|publisher.max-deltas=400"));
    else if (rng_below(rng, 2) == 0)
        given[OPTION_SERVER_RATE_BPS] = "100Gbit";
    else
        given[OPTION_RSYNC_SLOTS] = "100000";
}

/* The changed experiment's last cell is the one to compare. */
static struct combination changed(struct combination self, struct rng *rng)
{
    if (self.change == ANOTHER_VALUE)
        list_another_value(&self, rng);
    else if (self.change == OTHER_FIDELITY)
        self.given[OPTION_FIDELITY] = "sizes";
    else if (self.change == RARE_FAULT)
        self.given[OPTION_FAULT] = text("%s:0.0000001%%", pick_choice(rng, OPTION_FAULT));
    else
        add_loose_limit(&self, rng);
    return self;
}

/* Some options rule each other out, as a fault and --fidelity sizes do. */
static bool is_allowed(const struct combination *self)
{
    struct settings settings = {.command = COMMAND_RUN};
    struct matrix matrix = {0};
    for (enum option_id id = 0; id < AXIS_COUNT; id++)
        give(&settings, id, self->given[id]);
    bool ok = settings_resolve(&settings, ERR) && matrix_expand(&settings, &matrix, ERR);
    for (size_t i = 0; ok && i < matrix.cells.count; i++)
        ok = repository_check(&matrix.cells.items[i], ERR) &&
             cell_check(&matrix.cells.items[i], ERR);
    matrix_free(&matrix);
    settings_free(&settings);
    return ok;
}

struct combination_pair {
    struct combination first;
    struct combination second;
};

static struct combination_pair pair_at(uint64_t index)
{
    enum { MOST_DRAWS = 100 };
    if (fs_is_vacant("old")) {
        must_run("rpkisim corpus --shape many-cas --cas 5 --roas 25 --out old");
        must_run("rpkisim corpus --shape many-cas --cas 5 --roas 25 --churn 30% --out new");
    }
    struct rng rng = rng_for(1, "combinations", index, 0);
    for (size_t i = 0; i < MOST_DRAWS; i++) {
        const struct combination first = draw(&rng, (enum change)(index % CHANGE_COUNT));
        const struct combination second = changed(first, &rng);
        if (is_allowed(&first) && is_allowed(&second))
            return (struct combination_pair){first, second};
    }
    stop_test(__FILE__, __LINE__, text("every draw was refused: %s", ERR->message));
}

TEST(every_axis_has_samples_that_are_drawn)
{
    for (enum option_id id = 0; id < AXIS_COUNT; id++)
        CHECK(option_of(id)->commands == 0 || samples[id].values != NULL,
              "--%s has no sample values", option_of(id)->name);
    bool is_drawn[AXIS_COUNT] = {false};
    uint64_t index = 0;
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        while (option_of(id)->commands != 0 && !samples[id].needs_sockets && !is_drawn[id]) {
            CHECK(index < ALL_COMBINATIONS, "--%s is never drawn, or always refused",
                  option_of(id)->name);
            const struct combination first = pair_at(index++).first;
            for (enum option_id each = 0; each < AXIS_COUNT; each++)
                is_drawn[each] |= first.given[each] != NULL;
        }
    }
}

/* 0 where the record has no such figure. */
static double figure(const json_t *record, const char *field)
{
    CHECK(json_object_get(record, field) != NULL, "there is no field %s", field);
    return json_number_value(json_object_get(record, field));
}

/* Each of these checks gives what is wrong, or NULL. */

static const char *check_resources(const json_t *record)
{
    const double polls =
        json_is_null(json_object_get(record, "polls")) ? 1 : figure(record, "polls");
    const double busy_s = polls * (figure(record, "time_ms") + 0.001) / 1000;
    const double server_rate = figure(record, "server_rate_bps");
    const double slots = figure(record, "rsync_slots");
    if (8 * figure(record, "wire_down") > figure(record, "rate_bps") * busy_s)
        return "the link carried more than its rate";
    if (server_rate > 0 && figure(record, "server_peak_bps") > server_rate + 1)
        return "a server sent more than its rate";
    /* A host that hangs accepts every connection, and gives none a slot. */
    const char *event = json_string_value(json_object_get(record, "event"));
    const bool hangs = event != NULL && strstr(event, "hang@") != NULL;
    if (slots > 0 && !hangs && strcmp(text_in(record, "protocol"), "rsync") == 0 &&
        figure(record, "server_peak_connections") > slots)
        return "a server had more connections than slots";
    return NULL;
}

static const char *check_sums(const json_t *record)
{
    static const char *const sums[][7] = {{"wire_bytes", "wire_down", "wire_up"},
                                          {"wire_down", "payload_down", "http_down", "tls_down"},
                                          {"wire_up", "payload_up", "http_up", "tls_up"},
                                          {"payload_bytes", "payload_down", "payload_up"},
                                          {"payload_bytes", "payload_roa", "payload_manifest",
                                           "payload_crl", "payload_certificate", "payload_other",
                                           "payload_metadata"}};
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        double rest = figure(record, sums[i][0]);
        for (size_t j = 1; j < COUNT_OF(sums[i]) && sums[i][j] != NULL; j++)
            rest -= figure(record, sums[i][j]);
        if (fabs(rest) > 0)
            return text("%s is %g more than its parts", sums[i][0], rest);
    }
    /* A client's mean is rounded to whole bytes, in each of three layers and six types. */
    const double clients = figure(record, "clients");
    return fabs(figure(record, "server_egress_bytes") - clients * figure(record, "wire_down")) >
                   5 * clients
               ? "the servers sent other bytes than the clients got"
               : NULL;
}

static const char *check_same(json_t *first, const json_t *second)
{
    /* The changed option, those that --set leaves to the profile, and what says how far away the
     * nearest limit is. */
    const char *may_differ = " cell compression http concurrency fault faults wasted_bytes "
                             "wasted_ms set server_rate_bps "
                             "rsync_slots breaks_at_scale breaks_by ";
    const char *field;
    json_t *value;
    json_object_foreach(first, field, value)
    {
        if (strstr(may_differ, text(" %s ", field)) == NULL &&
            !json_equal(value, json_object_get(second, field)))
            return text("%s changed, from %g to %g", field, figure(first, field),
                        figure(second, field));
    }
    return figure(first, "faults") != figure(second, "faults") ? "a fault struck" : NULL;
}

static const char *check_estimate(const json_t *real, const json_t *estimated)
{
    const double bytes = figure(real, "wire_bytes");
    const double ms = figure(real, "time_ms");
    if (fabs(figure(estimated, "wire_bytes") - bytes) > 0.03 * bytes)
        return text("%g bytes are estimated as %g", bytes, figure(estimated, "wire_bytes"));
    if (fabs(figure(estimated, "time_ms") - ms) > fmax(0.03 * ms, figure(real, "rtt_ms")))
        return text("%g ms are estimated as %g", ms, figure(estimated, "time_ms"));
    return NULL;
}

static const char *check_pair(enum change change, json_t *first, const json_t *second)
{
    const char *faults[] = {
        check_resources(first), check_resources(second), check_sums(first), check_sums(second),
        change == OTHER_FIDELITY ? check_estimate(first, second) : check_same(first, second)};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (faults[i] != NULL)
            return faults[i];
    }
    return NULL;
}

TEST(random_experiments_are_possible_and_ignore_what_cannot_matter)
{
    size_t failures = 0;
    size_t limited = 0;
    for (uint64_t i = 0; i < COMBINATIONS; i++) {
        const struct combination_pair pair = pair_at(i);
        const struct combination first = pair.first;
        const struct combination second = pair.second;
        const struct program runs[] = {start_records(line_of(&first)),
                                       start_records(line_of(&second))};
        json_t *before = finish_records(runs[0], line_of(&first));
        json_t *after = finish_records(runs[1], line_of(&second));
        json_t *record = json_array_get(before, 0);
        const char *fault =
            check_pair(first.change, record, json_array_get(after, json_array_size(after) - 1));
        if (fault != NULL)
            print_error("%s: %s\n", line_of(&second), fault);
        failures += fault != NULL;
        limited += json_is_string(json_object_get(record, "limit"));
        json_decref(before);
        json_decref(after);
    }
    assert_int_equal(failures, 0);
    CHECK(limited > COMBINATIONS / 20, "only %zu experiments met a limit", limited);
}

RUN_TESTS(T(every_axis_has_samples_that_are_drawn),
          T(random_experiments_are_possible_and_ignore_what_cannot_matter))
