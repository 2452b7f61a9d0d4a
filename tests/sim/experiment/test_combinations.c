/*
 * Random combinations of options, from a fixed seed. Each must be physically possible and add up.
 * Each is also run a second time with one change, which must make no difference, or little.
 */
#include "tests/support/support.h"

#include <math.h>

#include "base/rng.h"

#ifdef __SANITIZE_ADDRESS__
enum { COMBINATIONS = 80 };
#else
enum { COMBINATIONS = 1000 };
#endif

enum change { LOOSE_LIMIT, RARE_FAULT, ANOTHER_VALUE, OTHER_FIDELITY, CHANGE_COUNT };

enum { MOST_OPTIONS = 32 };

struct combination {
    struct rng rng;
    enum change change;
    bool is_timeline;
    bool is_estimated;
    const char *options[MOST_OPTIONS];
    size_t count;
};

/* One of the alternatives that stand between bars. */
static const char *pick(struct combination *self, const char *alternatives)
{
    uint64_t count = 1;
    for (const char *at = alternatives; *at != '\0'; at++)
        count += *at == '|';
    struct span rest = span_of_text(alternatives);
    for (uint64_t skipped = rng_below(&self->rng, count); skipped > 0; skipped--)
        span_take_until(&rest, '|');
    const struct span chosen = span_take_until(&rest, '|');
    return text("%.*s", SPAN_ARGS(chosen));
}

/* Adds an option with one of its values, so many times in a hundred. */
static bool maybe(struct combination *self, uint64_t percent, const char *start, const char *values)
{
    const bool is_given = rng_below(&self->rng, 100) < percent;
    assert_true(self->count < MOST_OPTIONS);
    if (is_given)
        self->options[self->count++] = text("%s%s", start, pick(self, values));
    return is_given;
}

static const char *line_of(const struct combination *self)
{
    const char *line = "run --jobs 1";
    for (size_t i = 0; i < self->count; i++)
        line = text("%s %s", line, self->options[i]);
    return line;
}

static void add_timeline(struct combination *self)
{
    maybe(self, 100, "--duration ", "20min|31min|45min");
    maybe(self, 95, "--warm-up ", "0s|0s|7min|30min");
    maybe(self, 100, "--poll ", "2min|5min|10min|15min");
    maybe(self, 100, "--clients ", "1|2|3|7|40");
    maybe(self, 80, "--roa-rate ", "0%|30%|100%|100%");
    maybe(self, 30, "--publisher ", "krill|ripe");
    maybe(self, 30, "--reissue ", "1h|3h");
    maybe(self, 30, "--cold-starts ", "10%|50%|100%");
    maybe(self, 20, "--relay-lag ", "30s|5min");
    maybe(self, 15, "--set publisher.delta-interval=", "20s|5min");
    maybe(self, 15, "--set publisher.delta-retention=", "3min|10min");
    maybe(self, 30, "--event ", "rrdp-reset@9min|rrdp-outage@4min+11min|migration@3min+10min");
    if (self->change == LOOSE_LIMIT)
        return;
    maybe(self, 30, "--server-rate ", "100kbit|1Mbit|30Mbit");
    maybe(self, 30, "--rsync-slots ", "1|2|5");
}

/* The first four options are those to which ANOTHER_VALUE may add one. */
static struct combination combination_at(uint64_t index)
{
    struct combination self = {.rng = rng_for(1, "combinations", index, 0),
                               .change = (enum change)(index % CHANGE_COUNT)};
    self.is_timeline = rng_below(&self.rng, 2) == 0;
    self.is_estimated = (self.change == LOOSE_LIMIT || self.change == ANOTHER_VALUE) &&
                        rng_below(&self.rng, 2) == 0;
    maybe(&self, 100, "--protocol ", "rsync|rrdp|erik|erik-prefetch");
    maybe(&self, 100, "--suite ", "rsa-2048|p256|ml-dsa-44|fn-dsa-512");
    maybe(&self, 100, "--rtt ", "5ms|40ms|150ms");
    maybe(&self, 100, "--rate ", "200kbit|2Mbit|100Mbit");
    maybe(&self, 100, "--seed ", "1|2|3|4|5|6|7|8|9");
    /* The global shape has many hosts, and takes the longest. */
    if (!maybe(&self, 10, "--shape ", "global --scale 0.001"))
        maybe(&self, 100, "--shape ",
              "single-ca --roas 30|many-cas --cas 6 --roas 24|many-cas --cas 12 --roas 12");
    if (self.is_timeline)
        add_timeline(&self);
    else
        maybe(&self, 100, "--scenario ",
              "initial|unchanged|one-roa|rollover|churn --churn 30% --churn-kind mixed");
    if (!maybe(&self, self.is_timeline ? 15 : 0, "--client-mix ",
               "routinator:2,rpki-client:1|fort:1,ideal:1"))
        maybe(&self, 60, "--client ", "fort|routinator|rpki-client|rpki-prover");
    maybe(&self, 40, "--compression ",
          self.is_estimated || self.change == OTHER_FIDELITY ? "none|standard|zstd"
                                                             : "none|standard|zstd|dictionary");
    maybe(&self, 20, "--http ", "1.1|2");
    maybe(&self, 15, "--concurrency ", "1|4");
    maybe(&self, 10, "--tls-suite ", "ml-dsa-65|rsa-2048");
    maybe(&self, 10, "--send-buffer ", "64KiB|4MiB");
    maybe(&self, 10, "--set client.max-deltas=", "1|3");
    maybe(&self, 10, "--set client.max-rrdp-file=", "20kB|100kB");
    maybe(&self, 10, "--set client.timeout=2s --set client.rsync-timeout=", "2s|5s");
    /* Which packets are lost depends on their number, which an estimate need not hit exactly. */
    maybe(&self, self.change == OTHER_FIDELITY ? 0 : 10, "--loss ", "0.5%|2%");
    if (self.is_estimated)
        maybe(&self, 100, "--fidelity ", "sizes");
    else if (self.change == LOOSE_LIMIT || self.change == ANOTHER_VALUE)
        maybe(&self, 40, "--fault ", "cut:20%|503:30%|drop:10%|stale:50%|mid-publish|touch");
    return self;
}

/* The changed experiment's last cell is the one to compare. */
static struct combination changed(struct combination self)
{
    static const char *const others[] = {"rsync", "ed25519", "77ms", "700kbit"};
    const size_t axis = rng_below(&self.rng, COUNT_OF(others));
    const char *value = strchr(self.options[axis], ' ') + 1;
    if (self.change == ANOTHER_VALUE)
        self.options[axis] =
            text("%.*s%s,%s", (int)(value - self.options[axis]), self.options[axis],
                 strcmp(value, "rsync") == 0 ? "rrdp" : others[axis], value);
    else if (self.change == OTHER_FIDELITY)
        maybe(&self, 100, "--fidelity ", "sizes");
    else if (self.change == RARE_FAULT)
        self.options[self.count++] =
            text("--fault %s:0.0000001%%",
                 pick(&self, "cut|corrupt|404|503|stall|drop|stale|early-delta|changed-delta|"
                             "serial-back|mid-publish|touch"));
    else if (self.is_timeline)
        maybe(&self, 100, "", "--server-rate 100Gbit|--rsync-slots 100000");
    else
        maybe(&self, 100, "--set ",
              "client.max-object=1GB|client.max-listed-deltas=400|publisher.max-deltas=400");
    return self;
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
    if (slots > 0 && strcmp(text_in(record, "protocol"), "rsync") == 0 &&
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
        const struct combination first = combination_at(i);
        const struct combination second = changed(first);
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

RUN_TESTS(T(random_experiments_are_possible_and_ignore_what_cannot_matter))
