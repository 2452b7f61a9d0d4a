/* A timeline is a window on a world that was already running, so its set-up leaves no mark. */
#include "tests/support/samples.h"
#include "tests/support/support.h"

#define HOURLY                                                                                     \
    "run --shape many-cas --cas 12 --roas 24 --suite rsa-2048 --roa-rate 0% --reissue 1h "         \
    "--set publisher.reissue-spread=0s "

/* rpki-client takes a snapshot at random every few weeks, which would be much of a few hours. */
#define EVEN_HOURS "publisher.reissue-spread=0s client.snapshot-within=none"

static double rate_of(const json_t *record, const char *field)
{
    return number_in(record, field) / number_in(record, "duration_s");
}

/*
 * A small timeline, with whatever else the table of options allows. It has nothing that happens
 * only once or seldom, and no limit that a queue could grow behind.
 */
static const char *draw_calm_timeline(uint64_t seed, struct combination fixed)
{
    static const enum option_id left_out[] = {
        OPTION_FROM,        OPTION_DURATION_S,      OPTION_WARM_UP_S,   OPTION_EVENT,
        OPTION_FAULT,       OPTION_COLD_STARTS,     OPTION_RSYNC_SLOTS, OPTION_REPEAT,
        OPTION_RELAY_LAG_S, OPTION_SERVER_RATE_BPS, OPTION_SIGN,        OPTION_CERTIFICATE_LIFE_S};
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        fixed.given[left_out[i]] = LEFT_OUT;
    struct rng rng = rng_for(seed, "steady state", 0, 0);
    fixed.given[OPTION_SHAPE] = "many-cas";
    fixed.given[OPTION_SCENARIO] = "timeline";
    fixed.given[OPTION_FIDELITY] = "sizes";
    fixed.given[OPTION_RATE_BPS] = "100Mbit";
    fixed.given[OPTION_CLIENTS] = "7";
    for (;;) {
        const struct combination drawn = combination_draw(&rng, &fixed);
        if (combination_is_allowed(&drawn))
            return combination_line(&drawn);
    }
}

/* Every hour of this history is like the last, so there is next to no noise. */
TEST(rates_do_not_depend_on_the_duration_or_the_warm_up)
{
    static const char *const fields[] = {"server_egress_bytes", "server_requests", "origin_bytes",
                                         "needed_objects"};
    static const char *const polls[] = {"10min", "30min", "1h"};
    for (uint64_t seed = 0; seed < 12; seed++) {
        const char *line = draw_calm_timeline(
            seed, (struct combination){.given = {[OPTION_WORKLOAD] = "uniform",
                                                 [OPTION_ROA_RATE] = "0%",
                                                 [OPTION_REISSUE_S] = "1h",
                                                 [OPTION_PUBLISHER] = LEFT_OUT,
                                                 [OPTION_SET] = EVEN_HOURS,
                                                 [OPTION_POLL_S] = polls[seed % COUNT_OF(polls)]}});
        const json_t *brief = only_record(text("%s --duration 1h", line));
        const json_t *longer =
            only_record(text("%s --duration 4h --warm-up %s", line, seed % 2 == 0 ? "6h" : "40h"));
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            if (json_is_number(json_object_get(longer, fields[i])))
                check_near(text("%s of %s", fields[i], line), rate_of(brief, fields[i]),
                           rate_of(longer, fields[i]), 0.05, 0);
        }
    }
}

/* The draws above may miss a kind of client, so this takes each in turn. */
TEST(every_protocol_and_profile_is_steady_behind_a_cdn_and_a_lagging_relay)
{
    static const char *const fields[] = {"server_egress_bytes", "server_requests", "origin_bytes"};
    const char *line = HOURLY "--fidelity sizes --compression none --clients 6 --client all "
                              "--protocol all,erik-adaptive --cdn generic --relay-lag 25min";
    const json_t *brief = records_of(text("%s --duration 1h", line));
    const json_t *longer = records_of(text("%s --duration 6h", line));
    assert_true(json_array_size(brief) >= 25);
    for (size_t i = 0; i < json_array_size(brief); i++) {
        const json_t *cell = json_array_get(brief, i);
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            check_near(text("%s of %s over %s", fields[j], text_in(cell, "client"),
                            text_in(cell, "protocol")),
                       rate_of(cell, fields[j]), rate_of(json_array_get(longer, i), fields[j]),
                       0.05, 0);
    }
}

/* Each delta revises the manifests of the one before, from the window's first on. */
TEST(clients_start_with_their_dictionaries)
{
    const char *line = "run --roas 400 --suite rsa-2048 --roa-rate 0% --reissue 1h --poll 10min "
                       "--set publisher.reissue-spread=0s --set publisher.delta-interval=1h "
                       "--compression dictionary "
                       "--protocol rrdp,erik --fidelity bytes,sizes";
    const json_t *brief = records_of(text("%s --duration 1h", line));
    const json_t *longer = records_of(text("%s --duration 6h", line));
    assert_int_equal(json_array_size(brief), 4);
    for (size_t i = 0; i < json_array_size(brief); i++)
        check_near(text("record %zu", i), rate_of(json_array_get(brief, i), "wire_bytes"),
                   rate_of(json_array_get(longer, i), "wire_bytes"), 0.05, 0);
}

/* 13 CAs that reissue every six hours take over 16 hours to fill 36 segments. */
TEST(a_relay_has_filled_its_segments)
{
    const json_t *records = records_of(
        "run --shape many-cas --cas 12 --roas 24 --suite rsa-2048 --roa-rate 0% --reissue 6h "
        "--fidelity sizes --protocol erik-prefetch --duration 3h --warm-up default,50h,4h");
    const double bytes = number_in(json_array_get(records, 0), "wire_bytes");
    check_near("bytes", bytes, number_in(json_array_get(records, 1), "wire_bytes"), 0.005, 0);
    assert_true(number_in(json_array_get(records, 2), "wire_bytes") < 0.95 * bytes);
}

/* Only the lengths of the lists of deltas differ, and those are paid for in bytes alone. */
TEST(a_knob_that_binds_nothing_saves_nothing)
{
    static const char *const knobs[] = {"--set publisher.delta-retention=default,7h,3d",
                                        "--set publisher.max-deltas=default,5000",
                                        "--set client.max-rrdp-file=default,10GB",
                                        "--warm-up default,2h,50h", "--relay-lag 0s,20min,24h"};
    static const char *const same[] = {"published_manifests", "needed_objects", "polls"};
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(knobs); seed++) {
        const char *line = text(
            "%s --duration 3h %s",
            draw_calm_timeline(100 + seed,
                               (struct combination){
                                   .given = {[OPTION_SET] = LEFT_OUT, [OPTION_REISSUE_S] = "3h"}}),
            knobs[seed % COUNT_OF(knobs)]);
        const json_t *records = records_of(line);
        const json_t *baseline = json_array_get(records, 0);
        assert_true(json_array_size(records) > 1);
        for (size_t i = 1; i < json_array_size(records); i++) {
            const json_t *knob = json_array_get(records, i);
            for (size_t j = 0; j < COUNT_OF(same); j++)
                check_near(text("%s of %s", same[j], line), number_in(knob, same[j]),
                           number_in(baseline, same[j]), 0.01, 0);
            check_near(line, number_in(knob, "needed_bytes"), number_in(baseline, "needed_bytes"),
                       0.01, 0);
        }
    }
}

/* 13 CAs each reissue a manifest and a CRL once an hour. */
TEST(the_first_poll_brings_a_whole_interval)
{
    const json_t *records =
        records_of(HOURLY "--protocol rrdp,rsync,erik --fidelity bytes,sizes --clients 6 --poll 1h "
                          "--duration 1h --relay-lag 12h");
    assert_int_equal(json_array_size(records), 6);
    for (size_t i = 0; i < json_array_size(records); i++)
        assert_int_equal(number_in(json_array_get(records, i), "needed_objects"), 13 * 2);
}

TEST(a_real_history_is_measured_whole_and_no_longer)
{
    static const char *const flags[] = {"--poll 10min",
                                        "--duration 48h",
                                        "--workload measured",
                                        "--relay-lag 12h",
                                        "--poll 7min",
                                        "--set publisher.delta-retention=24h",
                                        "--set publisher.delta-interval=7min"};
    const char *corpus = "rpkisim corpus --shape many-cas --cas 5 --roas 20 --suite p256";
    must_run(text("%s --out before", corpus));
    must_run(text("%s --churn 50%% --out after", corpus));
    const char *line = "run --from before/cache --from after/cache --protocol erik";
    const double changed =
        number_in(only_record(text("%s --scenario replay", line)), "needed_objects");
    assert_true(changed > 10);
    const double span_s =
        number_in(only_record(text("%s --scenario timeline", line)), "duration_s");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const json_t *record =
            only_record(text("%s --scenario timeline --clients 4 %s", line, flags[i]));
        check_near(flags[i], number_in(record, "duration_s"), span_s, 0, 0);
        check_near(flags[i], number_in(record, "needed_objects"), changed, 0, 0);
    }
    /* In a month each client makes 720 polls, and fetches the one delta once in each span. */
    const json_t *hourly = only_record("run --from before/cache --from after/cache --protocol rrdp "
                                       "--scenario timeline --clients 6 --poll 1h");
    check_near("requests", number_in(hourly, "monthly_requests"), 6 * (30 * 86400 / span_s + 720),
               0.02, 0);
    const json_t *lone = only_record("run --from before/cache --from after/cache --protocol rsync "
                                     "--scenario timeline --poll 7min");
    check_near("a lone client's polls", number_in(lone, "monthly_requests"), 30 * 1440 / 7.0, 1e-3,
               0);
    CONTAINS(run_program(text("rpkisim %s --duration 48h", line)).errors, "ends with the --from");
    const struct outcome eaten = run_program(text("rpkisim %s --warm-up 48h", line));
    assert_int_equal(eaten.status, 2);
    CONTAINS(eaten.errors, "leaves nothing");

    const json_t *knobs =
        records_of("run --from before/cache --from after/cache --protocol rrdp --clients 4 "
                   "--workload measured --vary each --reissue default,48h "
                   "--set publisher.delta-retention=default,24h");
    assert_int_equal(json_array_size(knobs), 3);
    for (size_t i = 1; i < json_array_size(knobs); i++)
        check_near("an idle knob", number_in(json_array_get(knobs, i), "monthly_egress_bytes"),
                   number_in(json_array_get(knobs, 0), "monthly_egress_bytes"), 0, 0);
}

RUN_TESTS(T(rates_do_not_depend_on_the_duration_or_the_warm_up),
          T(every_protocol_and_profile_is_steady_behind_a_cdn_and_a_lagging_relay),
          T(clients_start_with_their_dictionaries), T(a_relay_has_filled_its_segments),
          T(a_knob_that_binds_nothing_saves_nothing), T(the_first_poll_brings_a_whole_interval),
          T(a_real_history_is_measured_whole_and_no_longer))
