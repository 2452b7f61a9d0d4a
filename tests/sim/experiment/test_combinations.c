/*
 * Random combinations of the axes in the table of options, from a fixed seed. Each must be
 * physically possible and add up. Each is also run a second time with one change, which must make
 * no difference, or little.
 */
#include "tests/support/support.h"

#include <math.h>

#include "tests/support/samples.h"

enum { ALL_COMBINATIONS = 600 };
#ifdef __SANITIZE_ADDRESS__
enum { COMBINATIONS = 80 };
#else
enum { COMBINATIONS = ALL_COMBINATIONS };
#endif

enum change { LOOSE_LIMIT, RARE_FAULT, ANOTHER_VALUE, OTHER_FIDELITY, CHANGE_COUNT };

/* The axes that each change is not drawn with. */
static const struct combination fixed_for[CHANGE_COUNT] = {
    [LOOSE_LIMIT] = {{[OPTION_SERVER_RATE_BPS] = LEFT_OUT, [OPTION_RSYNC_SLOTS] = LEFT_OUT}},
    [RARE_FAULT] = {{[OPTION_FAULT] = LEFT_OUT, [OPTION_FIDELITY] = LEFT_OUT}},
    /* What befalls each packet depends on their number, which an estimate need not hit exactly. */
    [OTHER_FIDELITY] =
        {{[OPTION_FAULT] = LEFT_OUT, [OPTION_FIDELITY] = LEFT_OUT, [OPTION_LOSS] = LEFT_OUT}},
};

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
static struct combination changed(struct combination self, enum change change, struct rng *rng)
{
    if (change == ANOTHER_VALUE)
        list_another_value(&self, rng);
    else if (change == OTHER_FIDELITY)
        self.given[OPTION_FIDELITY] = "sizes";
    else if (change == RARE_FAULT)
        self.given[OPTION_FAULT] = text("%s:0.0000001%%", pick_choice(rng, OPTION_FAULT));
    else
        add_loose_limit(&self, rng);
    return self;
}

struct combination_pair {
    enum change change;
    struct combination first;
    struct combination second;
};

static struct combination_pair pair_at(uint64_t index)
{
    enum { MOST_DRAWS = 100 };
    const enum change change = (enum change)(index % CHANGE_COUNT);
    struct rng rng = rng_for(1, "combinations", index, 0);
    for (size_t i = 0; i < MOST_DRAWS; i++) {
        const struct combination first = combination_draw(&rng, &fixed_for[change]);
        const struct combination second = changed(first, change, &rng);
        if (combination_is_allowed(&first) && combination_is_allowed(&second))
            return (struct combination_pair){change, first, second};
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
    if (figure(record, "floor_bytes") > figure(record, "payload_down"))
        return "the payload is below the floor";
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

static double mean_ms_of_seeds(struct combination combination)
{
    combination.given[OPTION_SEED] = "1..32";
    const json_t *records = records_of(combination_line(&combination));
    double sum = 0;
    for (size_t i = 0; i < json_array_size(records); i++)
        sum += figure(json_array_get(records, i), "time_ms");
    return sum / (double)json_array_size(records);
}

static const char *check_time(double ms, double estimated_ms, double rtt_ms)
{
    if (fabs(estimated_ms - ms) > fmax(0.03 * ms, rtt_ms))
        return text("%g ms are estimated as %g", ms, estimated_ms);
    return NULL;
}

static const char *check_estimate(const struct combination_pair *pair, const json_t *real,
                                  const json_t *estimated)
{
    const double bytes = figure(real, "wire_bytes");
    if (fabs(figure(estimated, "floor_bytes") - figure(real, "floor_bytes")) > 0.03 * bytes)
        return "the floors differ";
    if (fabs(figure(estimated, "wire_bytes") - bytes) > 0.03 * bytes)
        return text("%g bytes are estimated as %g", bytes, figure(estimated, "wire_bytes"));
    const double rtt_ms = figure(real, "rtt_ms");
    const char *fault = check_time(figure(real, "time_ms"), figure(estimated, "time_ms"), rtt_ms);
    if (fault == NULL || strstr(text_in(real, "protocol"), "erik") == NULL)
        return fault;
    /* Erik asks in the order of hashes, and one seed gives other hashes at each fidelity. */
    return check_time(mean_ms_of_seeds(pair->first), mean_ms_of_seeds(pair->second), rtt_ms);
}

static const char *check_pair(const struct combination_pair *pair, json_t *first,
                              const json_t *second)
{
    const char *faults[] = {check_resources(first), check_resources(second), check_sums(first),
                            check_sums(second),
                            pair->change == OTHER_FIDELITY ? check_estimate(pair, first, second)
                                                           : check_same(first, second)};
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
        const struct program runs[] = {start_records(combination_line(&first)),
                                       start_records(combination_line(&second))};
        json_t *before = finish_records(runs[0], combination_line(&first));
        json_t *after = finish_records(runs[1], combination_line(&second));
        json_t *record = json_array_get(before, 0);
        const char *fault =
            check_pair(&pair, record, json_array_get(after, json_array_size(after) - 1));
        if (fault != NULL)
            print_error("%s: %s\n", combination_line(&second), fault);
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
