#include "tests/support/support.h"

#define SMALL "run --shape many-cas --cas 50 --roas 200 --suite rsa-2048 --fidelity sizes "

static double figure(const char *arguments, const char *field)
{
    return number_in(only_record(arguments), field);
}

TEST(timers_and_the_roa_rate_set_the_churn)
{
    /* 51 CAs, each with a manifest and a CRL at every reissue; a poll a minute misses none. */
    const char *line = SMALL "--protocol erik --poll 1m --duration 36h";
    check_near("every 18 h", figure(text("%s --roa-rate 0%%", line), "needed_objects"), 51 * 2 * 2,
               0.1, 0);
    check_near("every 8.5 h",
               figure(text("%s --roa-rate 0%% --publisher ripe", line), "needed_objects"),
               51 * 2 * 36 / 8.5, 0.1, 0);
    const json_t *added =
        only_record(text("%s --roa-rate 100%% --churn-kind add --warm-up 0s", line));
    check_near("ROAs", number_in(added, "repo_objects") - 352, 200 * 1.5, 0.1, 0);
    assert_true(number_in(added, "cache_growth_bytes") > 270 * 1700);

    /* A revoked manifest leaves its CRL once it has expired, a day after it was issued. */
    const char *hourly =
        SMALL "--protocol rsync --roa-rate 0% --reissue 1h --poll 6h --warm-up 0s --duration";
    const double day = figure(text("%s 24h", hourly), "cache_growth_bytes");
    check_near("CRLs", day, 51 * 23 * 39, 0.1, 0);
    check_near("pruned", figure(text("%s 72h", hourly), "cache_growth_bytes"), day, 0.05, 0);
}

TEST(delay_follows_the_poll_the_publisher_and_the_lag)
{
    const char *line = SMALL "--clients 100 --poll 20m --roa-rate 100% --link lan";
    const json_t *record = only_record(text("%s --protocol rrdp", line));
    assert_int_equal(number_in(record, "polls"), 72);
    /* A change waits half of the minute between deltas, and then for the next poll. */
    check_near("median", number_in(record, "delay_median_s"), 30 + 600, 0.02, 0);
    check_near("p95", number_in(record, "delay_p95_s"), 30 + 1140, 0.02, 0);
    check_near("egress", number_in(record, "server_egress_bytes"),
               100 * number_in(record, "wire_down"), 0.001, 0);
    check_near("lag", figure(text("%s --protocol erik --relay-lag 5m", line), "delay_median_s"),
               30 + 300 + 600, 0.02, 0);
    check_near("a tree every 15 min",
               figure(text("%s --protocol rsync --set publisher.rsync-interval=15m", line),
                      "delay_median_s"),
               450 + 600, 0.05, 0);
}

TEST(only_deltas_and_segments_bring_obsolete_objects)
{
    const json_t *records = records_of("run --roas 500 --suite rsa-2048 --duration 1h --poll "
                                       "1m,30m --roa-rate 100% --compression none");
    for (size_t i = 0; i < 8; i++) {
        const json_t *record = json_array_get(records, i);
        const char *protocol = text_in(record, "protocol");
        const bool has_some =
            strcmp(protocol, "erik-prefetch") == 0 || (i > 3 && strcmp(protocol, "rrdp") == 0);
        assert_true((number_in(record, "obsolete_bytes") > 0) == has_some);
        assert_true(json_is_null(json_object_get(record, "upstream_bytes")) == (i % 4 < 2));
    }
}

TEST(cells_share_a_relays_cost_only_where_it_is_the_same)
{
    const char *line = SMALL "--duration 2h --roa-rate 100% --reissue 2h --warm-up 1h";
    const json_t *records = records_of(text("%s --protocol erik,erik-prefetch --poll 10m,1h "
                                            "--relay-lag 0s,20m --compression none,standard",
                                            line));
    assert_int_equal(json_array_size(records), 16);
    for (size_t i = 0; i < 16; i++) {
        const json_t *record = json_array_get(records, i);
        const double alone =
            figure(text("%s --protocol %s --poll %.0fs --relay-lag %.0fs --compression %s", line,
                        text_in(record, "protocol"), number_in(record, "poll_s"),
                        number_in(record, "relay_lag_s"), text_in(record, "compression")),
                   "upstream_bytes");
        assert_true(alone > 0);
        assert_int_equal(number_in(record, "upstream_bytes"), alone);
    }
}

TEST(short_retention_and_a_reset_send_clients_to_the_snapshot)
{
    const char *line = SMALL "--protocol rrdp --duration 6h --poll 2h --roa-rate 100% --reissue 8h";
    const json_t *records = records_of(text("%s --set publisher.delta-retention=1h,3h", line));
    assert_int_equal(number_in(json_array_get(records, 0), "snapshot_fallbacks"), 3);
    assert_int_equal(number_in(json_array_get(records, 1), "snapshot_fallbacks"), 0);
    assert_int_equal(figure(text("%s --set client.max-deltas=3", line), "snapshot_fallbacks"), 3);
    assert_int_equal(figure(text("%s --event rrdp-reset@3h", line), "snapshot_fallbacks"), 1);
}

TEST(an_outage_sends_clients_to_rsync_at_rrdps_cost)
{
    const char *line =
        SMALL "--protocol rrdp --duration 2h --poll 10m --event rrdp-outage@35m+1h --client";
    const json_t *record =
        only_record(text("%s rpki-client --set client.forgets-session=false", line));
    assert_string_equal(text_in(record, "fallback"), "rsync");
    assert_int_equal(number_in(record, "fallback_polls"), 6);
    assert_true(number_in(record, "payload_up") > 0 &&
                number_in(record, "wire_bytes") < number_in(record, "repo_bytes") / 2);

    /* It waits 35 minutes from its poll at 30, and then starts rsync from nothing. */
    record = only_record(text(
        "%s routinator --set client.fallback-at-random=false --set client.fallback-after=35min",
        line));
    assert_int_equal(number_in(record, "failed_polls"), 3);
    assert_int_equal(number_in(record, "fallback_polls"), 3);
    assert_true(number_in(record, "wire_bytes") > number_in(record, "repo_bytes") / 2);
}

TEST(a_broken_limit_is_a_named_result)
{
    const char *line =
        "run --roas 300 --suite ml-dsa-65 --scenario initial --protocol rrdp --client rpki-client";
    const json_t *record = only_record(text("%s --set client.max-rrdp-file=2MiB", line));
    assert_string_equal(text_in(record, "outcome"), "ok");
    assert_string_equal(text_in(record, "limit"), "max-rrdp-file");
    CONTAINS(text_in(record, "reason"), "under ml-dsa-65, the snapshot of rpki.example.net is 3.9");
    CONTAINS(text_in(record, "reason"), "MB; rpki-client stops at 2 MiB");
    check_near("both", number_in(record, "wire_bytes"),
               number_in(record, "repo_bytes") + 0.7 * (2 << 20), 0.03, 0);

    record =
        only_record(text("%s --set client.max-rrdp-file=2MiB --set client.fallback=none", line));
    assert_string_equal(text_in(record, "outcome"), "failed");
    record = only_record(text("%s --set client.max-object=20kB", line));
    CONTAINS(text_in(record, "reason"), ".mft is 30.");

    /* 2.7 MB cannot pass 16 kbit/s in 900 s, over either protocol. */
    record = only_record(text("%s --rate 16kbit", line));
    assert_string_equal(text_in(record, "limit"), "timeout");
    assert_string_equal(text_in(record, "outcome"), "failed");
    assert_int_equal(number_in(record, "time_ms"), 2 * 900000);
}

TEST(a_finite_server_is_shared)
{
    const char *line = SMALL "--duration 1h --clients 600 --cold-starts 100%";
    const json_t *unlimited = only_record(text("%s --protocol rrdp", line));
    check_near("one snapshot a second", number_in(unlimited, "server_peak_bps"),
               number_in(unlimited, "wire_down") / 6 * 8, 0.03, 0);
    const json_t *limited = only_record(text("%s --protocol rrdp --server-rate 1Mbit", line));
    check_near("its rate", number_in(limited, "server_peak_bps"), 1e6, 0.001, 0);
    assert_true(json_is_false(json_object_get(limited, "fits")) &&
                json_is_true(json_object_get(unlimited, "fits")));

    /* A sync takes over a second on this link and one starts every second, so every other is
     * refused. */
    line = SMALL "--duration 1h --clients 600 --protocol rsync --rtt 100ms --rsync-slots";
    const json_t *crowded = only_record(text("%s 1", line));
    assert_string_equal(text_in(crowded, "limit"), "rsync-slots");
    check_near("refused", number_in(crowded, "failed_polls") * 100, 300, 0.02, 0);
    assert_int_equal(figure(text("%s 2", line), "refusals"), 0);
    assert_true(figure(text("%s 1 --set client.retries=3 --set client.retry-interval=1s", line),
                       "refusals") > number_in(crowded, "refusals"));
}

TEST(a_mix_is_the_weighted_sum_of_its_profiles)
{
    const char *line = SMALL "--protocol erik --duration 2h --clients 1000";
    const json_t *mix = only_record(text("%s --client-mix routinator:70,rpki-client:30", line));
    assert_true(json_is_true(json_object_get(mix, "hypothetical")));
    /* Routinator's interval runs from the end of a poll, which takes about 0.35 s with the anchor.
     */
    check_near("polls", number_in(mix, "polls") * 10, 0.7 * 120 * 600 / 600.35 + 0.3 * 20, 0, 0.01);
    check_near("bytes", number_in(mix, "wire_bytes"),
               0.7 * figure(text("%s --client routinator", line), "wire_bytes") +
                   0.3 * figure(text("%s --client rpki-client", line), "wire_bytes"),
               0.002, 0);
}

TEST(the_verdict_says_when_a_cap_will_break)
{
    const char *line = "run --shape ripe --suite rsa-2048 --fidelity sizes --protocol rrdp "
                       "--duration 10m --set client.max-rrdp-file=6MB --scale";
    const json_t *record = only_record(text("%s 0.01 --deadline 100s --repeat 2", line));
    const double breaks = number_in(record, "breaks_at_scale");
    assert_string_equal(text_in(record, "breaks_by"), "max-rrdp-file");
    check_near("headroom", number_in(record, "headroom") * 1e5, 1e5 - number_in(record, "cycle_ms"),
               0, 10);
    assert_true(number_in(record, "wire_bytes_min") < number_in(record, "wire_bytes_max"));
    assert_string_equal(text_in(only_record(text("%s %f", line, 0.9 * breaks)), "cold_start"),
                        "ok");
    assert_string_equal(text_in(only_record(text("%s %f", line, 1.1 * breaks)), "cold_start"),
                        "fallback");
}

TEST(a_cap_above_the_largest_object_never_breaks_by_scale)
{
    const char *line = "run --shape global --scale 0.02 --suite rsa-2048 --fidelity sizes "
                       "--protocol rrdp --duration 10m --set client.max-object=";
    /* The largest object of the measured cache has 3.87 MB. */
    assert_string_equal(text_in(only_record(text("%s1MB", line)), "breaks_by"), "max-object");
    assert_string_equal(text_in(only_record(text("%s8MB", line)), "breaks_by"), "poll");
}

TEST(repositories_are_discovered_from_the_top)
{
    /* Hosts stand up to two below a trust anchor's; an idle poll waits three times for each. */
    const char *line =
        "run --shape global --scale 0.001 --suite rsa-2048 --scenario unchanged --rtt 1s";
    assert_int_equal(figure(text("%s --protocol rrdp", line), "round_trips"), 3 * 3);
    assert_int_equal(figure(text("%s --protocol erik", line), "round_trips"), 2 + 3);
    check_near("one at a time",
               figure(text("%s --protocol rrdp --set client.repositories=1", line), "time_ms"),
               75 * 3000, 0.01, 0);
}

TEST(a_real_history_keeps_its_own_times_and_short_ones_are_emulated)
{
    must_run("rpkisim corpus --roas 20 --out a");
    must_run("rpkisim corpus --roas 20 --out b --churn 50%");
    const json_t *records = records_of("run --from a/cache --from b/cache --scenario timeline "
                                       "--poll 15m --link lan --protocol rrdp");
    assert_int_equal(number_in(json_array_get(records, 0), "needed_objects"), 12);

    const char *line = "run --roas 30 --suite rsa-2048 --duration 30m --roa-rate 100% --reissue "
                       "10m --link lan --client ideal,fort --mode";
    const json_t *emulated = records_of(text("%s emu --poll 10m", line));
    const json_t *simulated = records_of(text("%s sim --poll 10m", line));
    for (size_t i = 0; i < 8; i++) {
        const json_t *record = json_array_get(emulated, i);
        assert_string_equal(text_in(record, "time_basis"), "measured");
        assert_int_equal(number_in(record, "requests"),
                         number_in(json_array_get(simulated, i), "requests"));
        check_near(text_in(record, "protocol"), number_in(record, "wire_bytes"),
                   number_in(json_array_get(simulated, i), "wire_bytes"), 0.05, 0);
    }
}

TEST(bad_timelines_are_refused_and_good_ones_repeat_from_their_config)
{
    static const char *const cases[][2] = {
        {"--set client.max-delta=3", "did you mean client.max-deltas"},
        {"--set client.http=3", "the choices are"},
        {"--set client.poll=1h --set client.poll=2h", "set twice"},
        {"--event rrdp-outage@2h", "expected an event"},
        {"--duration 1h --event rrdp-reset@2h", "after the timeline's end"},
        {"--client-mix routinator:70,bird:30", "no client profile 'bird'"},
        {"--fidelity sizes --mode emu", "real bytes"},
        {"--mode emu --clients 100", "past the limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome = run_program(text("rpkisim run %s", cases[i][0]));
        assert_int_equal(outcome.status, 2);
        CONTAINS(outcome.errors, cases[i][1]);
    }
    const json_t *records = records_of(
        "run --shape many-cas --cas 5 --roas 20 --suite rsa-2048 --fidelity sizes "
        "--duration 1h --client-mix fort:1,ideal:3 --clients 9 --event none,rrdp-reset@5m "
        "--set client.threads=1,2 --set publisher.min-deltas=2 --out saved --jobs 1");
    assert_int_equal(json_array_size(records), 16);
    assert_true(json_equal(records, records_of("run saved/config.yaml")));
}

RUN_TESTS(T(timers_and_the_roa_rate_set_the_churn),
          T(delay_follows_the_poll_the_publisher_and_the_lag),
          T(only_deltas_and_segments_bring_obsolete_objects),
          T(cells_share_a_relays_cost_only_where_it_is_the_same),
          T(short_retention_and_a_reset_send_clients_to_the_snapshot),
          T(an_outage_sends_clients_to_rsync_at_rrdps_cost), T(a_broken_limit_is_a_named_result),
          T(a_finite_server_is_shared), T(a_mix_is_the_weighted_sum_of_its_profiles),
          T(the_verdict_says_when_a_cap_will_break),
          T(a_cap_above_the_largest_object_never_breaks_by_scale),
          T(repositories_are_discovered_from_the_top),
          T(a_real_history_keeps_its_own_times_and_short_ones_are_emulated),
          T(bad_timelines_are_refused_and_good_ones_repeat_from_their_config))
