/* Client profiles against what their validators' source code does. */
#include "tests/support/support.h"

#include <math.h>

#define RRDP "run --suite rsa-2048 --protocol rrdp "
#define ESTIMATED RRDP "--fidelity sizes "

/* Both fidelities must agree on each habit. */
static const json_t *in_both_fidelities(const char *options)
{
    static const char *const counts[] = {"requests", "connections"};
    const json_t *records = records_of(text(RRDP "%s --fidelity bytes,sizes", options));
    const json_t *counted = json_array_get(records, 0);
    const json_t *estimated = json_array_get(records, 1);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        check_near(counts[i], number_in(estimated, counts[i]), number_in(counted, counts[i]), 0, 0);
    check_near("bytes", number_in(estimated, "wire_bytes"), number_in(counted, "wire_bytes"), 0.03,
               0);
    assert_true(json_equal(json_object_get(counted, "limit"), json_object_get(estimated, "limit")));
    return counted;
}

TEST(rpki_client_forgets_its_session_after_one_failure)
{
    const char *outage =
        "--duration 6h --roa-rate 0% --event rrdp-outage@90m+1h --set client.snapshot-within=none";
    assert_int_equal(number_in(in_both_fidelities(text("--client rpki-client %s", outage)),
                               "snapshot_fallbacks"),
                     1);
    assert_int_equal(
        number_in(in_both_fidelities(text("--client fort %s", outage)), "snapshot_fallbacks"), 0);
}

/* Of hourly clients in a steady state, the share that takes a snapshot within so many polls. */
static double share_with_snapshot(int polls)
{
    double waiting = 1;
    double all = 0;
    double young = 0;
    for (int poll = 0; poll < 12 * 168; poll++) {
        all += waiting;
        young += poll < polls ? waiting : 0;
        waiting *= 1 - ldexp(1, poll / 168) / 4096;
    }
    return young / all;
}

TEST(rpki_client_takes_snapshots_at_random_and_so_leaves_rrdp)
{
    const char *line =
        ESTIMATED "--client rpki-client --clients 500 --roas 200 --roa-rate 0% --duration 30d";
    const json_t *uncapped = only_record(line);
    check_near("snapshots", number_in(uncapped, "snapshot_fallbacks"), share_with_snapshot(1) * 720,
               0.05, 0);
    assert_string_equal(text_in(uncapped, "limit"), "snapshot-within");
    double lost_polls = 0;
    for (int poll = 1; poll <= 720; poll++)
        lost_polls += share_with_snapshot(poll);
    const json_t *capped = only_record(text("%s --set client.max-rrdp-file=100kB", line));
    check_near("polls over rsync", number_in(capped, "fallback_polls"), lost_polls, 0.02, 0);
}

TEST(rpki_client_refuses_a_manifest_of_100000_entries)
{
    /* The manifest lists the CRL too. */
    const json_t *records =
        records_of(ESTIMATED "--client rpki-client --scenario initial --roas 99998,99999");
    assert_string_equal(text_in(json_array_get(records, 0), "outcome"), "ok");
    assert_string_equal(text_in(json_array_get(records, 1), "limit"), "max-manifest-entries");
}

TEST(a_large_object_fails_an_rrdp_file_or_not_as_the_validator_has_it)
{
    const char *cap = "--set client.max-object=50kB --set client.fallback-after=0s";
    const json_t *cold =
        in_both_fidelities(text("--client rpki-client --scenario initial %s", cap));
    assert_string_equal(text_in(cold, "limit"), "max-object");
    assert_string_equal(text_in(cold, "fallback"), "rsync");
    /* The notification, the delta, the snapshot and rsync. */
    assert_int_equal(
        number_in(in_both_fidelities(text("--client routinator --scenario one-roa %s", cap)),
                  "requests"),
        4);
    assert_string_equal(
        text_in(in_both_fidelities(text("--client fort --scenario initial %s", cap)), "outcome"),
        "ok");
    assert_string_equal(
        text_in(
            only_record(text(
                "run --suite rsa-2048 --protocol rsync --client fort --scenario initial %s", cap)),
            "limit"),
        "max-object");
}

TEST(a_declared_length_over_the_cap_aborts_at_once)
{
    const char *line = RRDP "--scenario initial --compression none --set client.max-rrdp-file=2MB "
                            "--set client.fallback=none --fidelity bytes,sizes";
    for (size_t i = 0; i < 2; i++) {
        assert_true(number_in(json_array_get(records_of(text("%s --client rpki-client", line)), i),
                              "wire_down") < 100e3);
        assert_true(number_in(json_array_get(records_of(text("%s --client rpki-prover", line)), i),
                              "wire_down") > 2e6);
    }
}

TEST(rpki_prover_adapts_its_interval)
{
    /* From 120 s, a fifth longer each time: six polls in 1,192 s, and then one every 300 s. */
    const char *line = ESTIMATED "--client rpki-prover --duration 4h";
    check_near(
        "idle polls",
        number_in(only_record(text("%s --roa-rate 0%% --reissue 7d --warm-up 0s", line)), "polls"),
        6 + (14400 - 1192) / 300.0, 0, 1);
    check_near("busy polls",
               number_in(only_record(text("%s --shape many-cas --reissue 2min --set "
                                          "publisher.delta-interval=10s --warm-up 0s",
                                          line)),
                         "polls"),
               14400 / 30.0, 0.03, 0);
    assert_int_equal(number_in(only_record(text("%s --poll 10min", line)), "polls"), 24);
}

TEST(rpki_prover_backs_off)
{
    const char *line =
        ESTIMATED "--client rpki-prover --duration 2h --event rrdp-outage@0s+2h --warm-up 0s";
    /* At 120 s, and then after 180, 270, 405, 608, 911, 1,367 and 1,800 s. The first rsync is cold,
     * and so brings news: 660 s stand in for the 180. */
    assert_int_equal(
        number_in(only_record(text("%s --roa-rate 0%% --reissue 7d", line)), "fallback_polls"), 8);
    /* With news each time, 660 s stand in for all four that are shorter. */
    assert_int_equal(number_in(only_record(text("%s --roa-rate 100%%", line)), "fallback_polls"),
                     8);
    assert_int_equal(
        number_in(only_record(text("%s --roa-rate 100%% --set client.max-backoff=2min", line)),
                  "fallback_polls"),
        11);
}

TEST(rpki_prover_runs_rsync_for_each_publication_point)
{
    const char *line = "run --suite rsa-2048 --client rpki-prover --protocol rsync --scenario "
                       "unchanged --rtt 50ms";
    const json_t *siblings = only_record(text("%s --shape many-cas", line));
    const json_t *whole = only_record(
        text("%s --shape many-cas --set client.rsync-whole-hosts=rpki.example.net", line));
    assert_int_equal(number_in(siblings, "connections"), 101);
    assert_int_equal(number_in(whole, "connections"), 1);
    /* Five at once make 21 rounds. */
    check_near("time", number_in(siblings, "time_ms"), 21 * number_in(whole, "time_ms"), 0.2, 0);
    assert_int_equal(
        number_in(only_record(text("%s --shape ripe --scale 0.01", line)), "connections"), 1);
}

TEST(routinators_clients_do_not_all_fall_back_at_once)
{
    /* Each falls back from 10 to 60 minutes after its last good poll, and polls every ten. */
    const char *line =
        ESTIMATED "--client routinator --clients 600 --roas 10 --event rrdp-outage@1h+2h";
    check_near("by half an hour",
               number_in(only_record(text("%s --duration 90min", line)), "fallback_polls"),
               0 + 0.2 + 0.4, 0.1, 0);
    check_near("by an hour",
               number_in(only_record(text("%s --duration 2h", line)), "fallback_polls"),
               0.2 + 0.4 + 0.6 + 0.8 + 1, 0.05, 0);
}

TEST(routinator_polls_from_the_end_of_a_cycle)
{
    const json_t *record =
        only_record(ESTIMATED "--client routinator --duration 24h --roas 100 --set "
                              "client.threads=1 --set client.verify-time=1s");
    /* Its 211 signatures take as many seconds. */
    check_near("polls", number_in(record, "polls"), 86400 / (600 + 211.0), 0, 1);
}

TEST(fort_retries_only_what_may_pass)
{
    const char *line = RRDP "--client fort --roas 10 --set client.fallback=none";
    const double missing =
        number_in(only_record(text("%s --scenario initial --fault 404", line)), "faults");
    assert_true(number_in(only_record(text("%s --scenario initial --fault 503", line)), "faults") ==
                2 * missing);
    assert_int_equal(
        number_in(only_record(text("%s --duration 1h --event rrdp-outage@0s+2h", line)),
                  "refusals"),
        1);
}

TEST(fort_syncs_one_repository_of_a_trust_anchor_at_a_time)
{
    const char *line =
        ESTIMATED "--shape global --scale 0.001 --scenario unchanged --client fort --rtt 100ms";
    const double in_series_ms =
        number_in(only_record(text("%s --set client.repositories=1", line)), "time_ms");
    /* Nearly half of the hosts stand under RIPE NCC, and most others under ARIN or APNIC. */
    check_near("time", number_in(only_record(line), "time_ms"), in_series_ms / 2, 0.15, 0);
}

TEST(a_timeout_for_each_request_lets_many_deltas_pass)
{
    /* Some 10 deltas take 0.6 s each, and together weigh well under the snapshot. */
    const char *line = ESTIMATED "--client routinator --duration 1h --poll 15min --roa-rate 100% "
                                 "--rate 1Mbit --set client.timeout=3s";
    assert_int_equal(number_in(only_record(line), "failed_polls"), 0);
    assert_string_equal(
        text_in(only_record(text("%s --set client.timeout-covers=repository", line)), "limit"),
        "timeout");
    assert_string_equal(text_in(only_record(line), "cold_start"), "fallback");
}

RUN_TESTS(T(rpki_client_forgets_its_session_after_one_failure),
          T(rpki_client_takes_snapshots_at_random_and_so_leaves_rrdp),
          T(rpki_client_refuses_a_manifest_of_100000_entries),
          T(a_large_object_fails_an_rrdp_file_or_not_as_the_validator_has_it),
          T(a_declared_length_over_the_cap_aborts_at_once), T(rpki_prover_adapts_its_interval),
          T(rpki_prover_backs_off), T(rpki_prover_runs_rsync_for_each_publication_point),
          T(routinators_clients_do_not_all_fall_back_at_once),
          T(routinator_polls_from_the_end_of_a_cycle), T(fort_retries_only_what_may_pass),
          T(fort_syncs_one_repository_of_a_trust_anchor_at_a_time),
          T(a_timeout_for_each_request_lets_many_deltas_pass))
