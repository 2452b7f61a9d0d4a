/* What shares a link, a server or a day must come to figures that a real network could give. */
#include "tests/support/support.h"

#define SMALL "run --suite rsa-2048 --roas 50 "
#define ALL_COLD                                                                                   \
    "run --suite ml-dsa-65 --roas 300 --duration 1h --cold-starts 99% --clients 100 --rtt 50ms "   \
    "--protocol rrdp --fidelity sizes "

static void check_agree(const char *field, const json_t *a, const json_t *b, double share,
                        double slack)
{
    check_near(field, number_in(a, field), number_in(b, field), share, slack);
}

TEST(cold_starts_take_time_and_count_in_the_cycle)
{
    /* 300 ROAs of 9 kB take over 20 s at 1 Mbit/s. */
    const json_t *record = only_record(text("%s--rate 1Mbit --deadline 5s", ALL_COLD));
    assert_true(number_in(record, "time_ms") > 20000);
    assert_true(number_in(record, "cycle_ms") >= number_in(record, "time_ms"));
    assert_true(json_is_false(json_object_get(record, "fits")));
}

TEST(a_link_is_full_and_no_more)
{
    /* Polls of four minutes follow one another, and the last one runs past the hour. */
    const double bits =
        8 * number_in(only_record(text("%s--rate 100kbit --poll 1min", ALL_COLD)), "wire_down");
    assert_in_range((uint64_t)bits, 90000ULL * 3500, 100000ULL * (3600 + 300));
    const json_t *handshakes = only_record(SMALL "--scenario initial --client fort --protocol erik "
                                                 "--tls-suite ml-dsa-87 --rate 1Mbit --rtt 10ms");
    assert_true(number_in(handshakes, "time_ms") >= number_in(handshakes, "wire_down") * 8 / 1000);
}

TEST(slots_are_held_only_by_those_who_are_connected)
{
    const json_t *crowd =
        only_record(SMALL "--duration 1h --clients 1e6 --rsync-slots 50 --protocol rsync");
    assert_in_range((uint64_t)number_in(crowd, "server_peak_connections"), 45, 50);
    assert_true(number_in(crowd, "refusals") > 0);

    const json_t *sleepers = only_record(
        "run --roas 200 --suite rsa-2048 --fidelity sizes --protocol rsync --rtt 100ms --duration "
        "1h --clients 600 --rsync-slots 1 --set client.retries=1 --set client.retry-interval=301s");
    assert_int_equal(number_in(sleepers, "server_peak_connections"), 1);
    assert_true(number_in(sleepers, "refusals") > 0);

    must_run("rpkisim corpus --suite rsa-2048 --roas 5 --out one");
    must_run("mkdir one/cache/rpki.example.net/second");
    must_run("cp " RPKISIM_SOURCE "/README.md one/cache/rpki.example.net/second/a.roa");
    const json_t *lone = only_record("run --from one/cache --protocol rsync --duration 1h "
                                     "--rsync-slots 1 --set client.rsync-repositories=1");
    assert_int_equal(number_in(lone, "requests"), 2 * number_in(lone, "polls"));
    assert_true(number_in(lone, "refusals") == 0 && number_in(lone, "failed_polls") == 0);
}

TEST(a_server_that_is_fast_enough_changes_nothing)
{
    static const char *const experiments[] = {
        SMALL "--duration 6h --roa-rate 100% --poll 1min --clients 600",
        "run --suite ml-dsa-65 --fidelity sizes --duration 1h --cold-starts 100% --rate 100kbit "
        "--rtt 10ms --roa-rate 100%"};
    static const char *const fields[] = {"wire_bytes", "time_ms", "delay_median_s",
                                         "server_peak_bps"};
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        const json_t *unlimited = only_record(text("%s --protocol rrdp", experiments[i]));
        const json_t *limited =
            only_record(text("%s --protocol rrdp --server-rate 100Gbit", experiments[i]));
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            CHECK(json_equal(json_object_get(unlimited, fields[j]),
                             json_object_get(limited, fields[j])),
                  "%s differs in %s", fields[j], experiments[i]);
    }
}

TEST(each_server_has_a_rate_of_its_own)
{
    const json_t *record =
        only_record("run --shape global --scale 0.005 --suite rsa-2048 --fidelity sizes --protocol "
                    "rrdp --duration 30m --cold-starts 100% --server-rate 1Mbit");
    check_near("cold start", number_in(record, "cold_start_ms"), number_in(record, "cycle_ms"), 0.1,
               0);
    /* One server for all would need this long. */
    assert_true(number_in(record, "time_ms") <
                number_in(record, "wire_down") / number_in(record, "polls") * 8 / 1000);
}

TEST(cold_starts_leave_warm_clients_alone)
{
    const json_t *records = records_of(
        "run --roas 200 --suite ml-dsa-65 --protocol rrdp --duration 1h --poll 10m "
        "--roa-rate 100% --clients 1000 --compression dictionary --cold-starts 0%,1%,100%");
    check_near("1% cold", number_in(json_array_get(records, 1), "wire_bytes"),
               0.99 * number_in(json_array_get(records, 0), "wire_bytes") +
                   0.01 * number_in(json_array_get(records, 2), "wire_bytes"),
               0.1, 0);
}

TEST(time_is_finer_than_a_minute)
{
    /* Half the time between deltas, and half that between polls. */
    check_near("delay",
               number_in(only_record("run --suite rsa-2048 --roas 2000 --fidelity sizes --protocol "
                                     "rrdp --duration 2h --roa-rate 100% --clients 10 --poll 10s "
                                     "--set publisher.delta-interval=10s"),
                         "delay_median_s"),
               5 + 5, 0, 1);
}

TEST(timeouts_and_minimum_rates_spare_no_protocol)
{
    const json_t *records = records_of("run --roas 300 --suite ml-dsa-65 --scenario initial "
                                       "--client rpki-client --rate 16kbit --fidelity sizes");
    for (size_t i = 0; i < 4; i++)
        assert_string_equal(text_in(json_array_get(records, i), "limit"), "timeout");
    /* One fetch alone would have more than FORT's 800 kbit/s. */
    const char *line = "run --shape global --scale 0.02 --suite rsa-2048 --fidelity sizes "
                       "--protocol rrdp --scenario initial --client fort --rtt 20ms --rate 1Mbit "
                       "--set client.fallback=none";
    assert_string_equal(text_in(only_record(line), "limit"), "min-rate");
    assert_string_equal(
        text_in(only_record(text("%s --set client.repositories=1", line)), "outcome"), "ok");
}

TEST(a_fault_acts_only_where_it_strikes)
{
    const json_t *records = records_of(
        text("run --scenario initial --protocol erik --fault none,cut:0%%,cut:1e-9%% --from %s",
             data_path("rrdp/ripe-snapshot.xml")));
    for (size_t i = 1; i < 3; i++) {
        check_agree("wire_bytes", json_array_get(records, i), json_array_get(records, 0), 0, 0);
        check_agree("requests", json_array_get(records, i), json_array_get(records, 0), 0, 0);
    }
}

TEST(a_changed_delta_is_seen_by_a_client_that_asks_by_date)
{
    assert_string_equal(
        text_in(only_record("run --suite rsa-2048 --roas 300 --scenario one-roa "
                            "--protocol rrdp --client rpki-client --fault changed-delta "
                            "--set client.ignores-changed-deltas=false"),
                "fallback"),
        "snapshot");
}

TEST(what_forces_snapshots_is_named)
{
    static const char *const limits[] = {"max-deltas", "max-listed-deltas"};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const char *line =
            text("run --suite rsa-2048 --fidelity sizes --protocol rrdp --duration 3h --roa-rate "
                 "100%% --client routinator --set client.%s=2",
                 limits[i]);
        const json_t *record = only_record(line);
        assert_string_equal(text_in(record, "limit"), limits[i]);
        CONTAINS(text_in(record, "reason"), "snapshot");
        CONTAINS(must_run(text("rpkisim %s", line)), "rrdp      needs snapshots");
    }
}

TEST(a_window_or_a_send_buffer_bounds_each_round_trip)
{
    static const char *const options[] = {"--tcp-window", "--send-buffer"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const json_t *records = records_of(
            text("run --suite ml-dsa-65 --roas 10000,20000 --fidelity sizes --scenario initial "
                 "--protocol rrdp --rtt 200ms --rate 1Gbit %s 1MiB,2MiB",
                 options[i]));
        double ms_per_mib[2];
        for (size_t j = 0; j < 2; j++) {
            const json_t *small = json_array_get(records, j);
            const json_t *large = json_array_get(records, j + 2);
            ms_per_mib[j] = (number_in(large, "time_ms") - number_in(small, "time_ms")) /
                            (number_in(large, "wire_down") - number_in(small, "wire_down")) *
                            (1 << 20);
        }
        /* No more than the buffer is under way, and the kernel keeps up to half for itself. */
        assert_in_range((uint64_t)ms_per_mib[0], 195, 410);
        check_near("twice the buffer", ms_per_mib[1], ms_per_mib[0] / 2, 0.03, 0);
    }
}

TEST(classes_come_to_the_same_as_following_every_client)
{
    static const char *const experiments[] = {
        "--protocol rrdp --cold-starts 2%", "--protocol erik --cold-starts 2%", "--protocol rsync",
        /* These limits bind, and are wide enough for a class to have several members. */
        "--protocol rrdp --cold-starts 30% --rate 200kbit --server-rate 2.4Mbit",
        "--protocol erik-prefetch --cold-starts 30% --rate 200kbit --server-rate 2.2Mbit",
        "--protocol rsync --cold-starts 50% --rate 32kbit --rsync-slots 120",
        ("--protocol rrdp --client routinator --set client.fallback-after=0s --rate 32kbit "
         "--event rrdp-outage@20min+40min --rsync-slots 120")};
    static const char *const totals[] = {"wire_bytes", "requests", "polls", "server_egress_bytes",
                                         "time_ms"};
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        const char *line = text("run --shape many-cas --cas 20 --roas 200 --suite rsa-2048 "
                                "--fidelity sizes --duration 2h --poll 10min --roa-rate 100%% "
                                "--clients 2000 %s",
                                experiments[i]);
        const json_t *classes = only_record(line);
        const json_t *each = only_record(text("%s --client-classes 2000", line));
        for (size_t j = 0; j < COUNT_OF(totals); j++)
            check_agree(totals[j], classes, each, 0.012, 0);
        /* A freed slot waits longer for the next class, so a few more polls are refused. */
        check_near("polls that were served",
                   number_in(classes, "polls") - number_in(classes, "failed_polls"),
                   number_in(each, "polls") - number_in(each, "failed_polls"), 0.02, 0);
    }
}

#define HOURLY                                                                                     \
    "run --shape many-cas --cas 80 --roas 160 --repositories-per-host 80 --protocol rrdp --suite " \
    "rsa-2048 --fidelity sizes --compression none --duration 6h --poll 1h --clients 600 "          \
    "--reissue 2h --set publisher.delta-interval=15min"

TEST(few_classes_of_a_long_interval_come_to_the_same_as_every_client)
{
    static const char *const totals[] = {"wire_bytes", "requests", "time_ms", "delay_median_s",
                                         "delay_p95_s"};
    static const char *const loads[] = {"server_peak_bps", "server_peak_requests",
                                        "server_p95_bps"};
    const json_t *few = only_record(HOURLY);
    const json_t *each = only_record(HOURLY " --client-classes 600");
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        check_agree(totals[i], few, each, 0.006, 0);
    for (size_t i = 0; i < COUNT_OF(loads); i++)
        check_agree(loads[i], few, each, 0.02, 0);
    /* Far fewer polls were simulated than the 2,160 of a class for every 10 s. */
    assert_in_range(json_array_size(records_of(HOURLY " --by poll")), 150, 300);
}

TEST(no_class_raises_the_peak_by_falling_into_one_minute)
{
    static const char *const experiments[] = {
        "--client ideal", "--client-mix routinator:70,fort:30", "--server-rate 100Gbit",
        "--event rrdp-outage@10min+5min"};
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        const char *line = text(
            "run --shape global --scale 0.005 --protocol rrdp --suite rsa-2048 --fidelity sizes "
            "--compression none --duration 20min --poll 10min --clients 300 %s",
            experiments[i]);
        const json_t *classes = only_record(line);
        const json_t *each = only_record(text("%s --client-classes 300", line));
        check_agree("server_peak_bps", classes, each, 0.03, 0);
        check_agree("server_peak_requests", classes, each, 0.03, 0);
    }
}

RUN_TESTS(T(no_class_raises_the_peak_by_falling_into_one_minute),
          T(cold_starts_take_time_and_count_in_the_cycle), T(a_link_is_full_and_no_more),
          T(slots_are_held_only_by_those_who_are_connected),
          T(a_server_that_is_fast_enough_changes_nothing), T(each_server_has_a_rate_of_its_own),
          T(cold_starts_leave_warm_clients_alone), T(time_is_finer_than_a_minute),
          T(timeouts_and_minimum_rates_spare_no_protocol), T(a_fault_acts_only_where_it_strikes),
          T(a_changed_delta_is_seen_by_a_client_that_asks_by_date),
          T(what_forces_snapshots_is_named), T(a_window_or_a_send_buffer_bounds_each_round_trip),
          T(classes_come_to_the_same_as_following_every_client),
          T(few_classes_of_a_long_interval_come_to_the_same_as_every_client))
