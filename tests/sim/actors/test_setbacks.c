/* What each validator's source code does when a sync fails or must wait, and before any sync. */
#include "tests/support/support.h"

#define SMALL "run --suite rsa-2048 --roas 50 "
#define RRDP SMALL "--protocol rrdp "
#define CAPPED "--set client.max-rrdp-file=20kB"

static double figure(const char *line, const char *field)
{
    return number_in(only_record(line), field);
}

/* One trust anchor's host, with eight others below it. */
static void write_hosts(void)
{
    const char *shape = "shape-version: 2\nhosts:\n- {name: top.example.net, cas: 2, roas: 2}\n";
    for (int i = 0; i < 8; i++)
        shape = text("%s- {name: h%d.example.net, parent: top, cas: 1, roas: 1}\n", shape, i);
    MUST(fs_write("hosts.yaml", span_of_text(shape), ERR));
}

TEST(fort_loses_a_repository_whose_snapshot_fails)
{
    const json_t *cold =
        records_of(RRDP CAPPED " --client fort --scenario initial --fidelity bytes,sizes");
    for (size_t i = 0; i < 2; i++) {
        assert_string_equal(text_in(json_array_get(cold, i), "outcome"), "failed");
        CONTAINS(text_in(json_array_get(cold, i), "reason"), "only one CA then turns to rsync");
    }
    const char *quiet = RRDP "--client fort --duration 6h --roa-rate 0 --reissue 7d --warm-up 0s";
    assert_string_equal(text_in(only_record(text("%s " CAPPED, quiet)), "verdict"), "cannot start");
    /* One poll asks for the notification, the snapshot and rsync. The other five only get a 304. */
    const json_t *reset = only_record(text("%s " CAPPED " --event rrdp-reset@1s", quiet));
    assert_int_equal(number_in(reset, "fallback_polls"), 1);
    assert_int_equal(number_in(reset, "failed_polls"), 6);
    assert_int_equal(number_in(reset, "requests"), 3 + 5);
    assert_int_equal(number_in(reset, "refusals"), 0);
    /* Each new notification costs another attempt. */
    const json_t *busy = only_record(
        RRDP CAPPED " --client fort --duration 6h --roa-rate 100% --event rrdp-reset@1s");
    assert_int_equal(number_in(busy, "fallback_polls"), 6);
    /* A failed notification does fall back. */
    assert_int_equal(figure(text("%s --event rrdp-outage@1h+2h", quiet), "failed_polls"), 0);
}

TEST(fort_takes_larger_objects_over_rsync_than_over_rrdp)
{
    const char *line = "run --roas 1 --client fort --scenario initial --fidelity sizes "
                       "--compression none --suite big:1000:";
    assert_string_equal(text_in(only_record(text("%s3700000 --protocol rrdp", line)), "outcome"),
                        "ok");
    CONTAINS(text_in(only_record(text("%s3900000 --protocol rrdp", line)), "reason"),
             "stops at 7.5");
    assert_string_equal(text_in(only_record(text("%s3900000 --protocol rsync", line)), "outcome"),
                        "ok");
}

TEST(rpki_client_alone_discards_a_failed_rsync)
{
    const char *line = SMALL "--protocol rsync --scenario initial --client";
    const double whole = figure(text("%s rpki-client", line), "wire_down");
    check_near("cut halfway", figure(text("%s rpki-client --fault cut", line), "wire_down"),
               1.5 * whole, 0.03, 0);
    check_near("kept", figure(text("%s rpki-prover --fault cut", line), "wire_down"), whole, 0.1,
               0);
}

TEST(a_new_session_does_not_put_off_rpki_clients_random_snapshot)
{
    const char *line =
        RRDP "--client rpki-client --duration 168h --roa-rate 0 --clients 200 --fidelity sizes";
    check_near("snapshots", figure(text("%s --event rrdp-reset@1h", line), "snapshot_fallbacks"),
               1 + figure(line, "snapshot_fallbacks"), 0, 0.02);
}

TEST(a_snapshot_by_the_timer_is_asked_for_until_it_succeeds)
{
    const char *line = RRDP "--client rpki-prover --poll 1h --duration 24h --clients 48 --fidelity "
                            "sizes --set client.snapshot-every=12h";
    check_near("snapshots", figure(line, "snapshot_fallbacks"), 2, 0.05, 0);
    assert_true(figure(text("%s " CAPPED, line), "final_fallback_share") == 1);
}

TEST(a_deadline_ends_running_and_waiting_syncs)
{
    write_hosts();
    const char *line =
        "run --suite rsa-2048 --shape hosts.yaml --scenario initial --client rpki-client --rtt 1s "
        "--set client.trust-anchor=none --set client.repositories=1 --set "
        "client.rsync-repositories=1 "
        "--set client.fetch-deadline=10s,1h --protocol rrdp,rsync,erik";
    const json_t *records = records_of(line);
    size_t late = 0;
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        if (strcmp(text_in(record, "outcome"), "ok") == 0)
            continue;
        late++;
        assert_string_equal(text_in(record, "limit"), "fetch-deadline");
        assert_int_equal(number_in(record, "time_ms"), 10000);
        assert_true(json_is_null(json_object_get(record, "fallback")));
    }
    assert_int_equal(late, 3);
    check_near(
        "a hang",
        figure(
            RRDP
            "--client rpki-client --duration 1h --event hang@0s+2h --set client.fetch-deadline=10s",
            "time_ms"),
        10000, 0, 1100);
}

TEST(routinator_waits_ten_minutes_for_a_silent_server)
{
    check_near(
        "time",
        figure(RRDP "--client routinator --scenario initial --link lan --fault stall", "time_ms"),
        600e3, 0.001, 0);
}

TEST(routinator_falls_back_between_one_and_two_long_intervals)
{
    const char *line = RRDP "--client routinator --poll 1h --duration 5h --clients 50 --fidelity "
                            "sizes --event rrdp-outage@1h+";
    check_near("at the first failure", figure(text("%s1h", line), "fallback_polls"), 0, 0, 0.03);
    check_near("at the second", figure(text("%s2h", line), "fallback_polls"), 1, 0, 0.03);
}

TEST(rpki_prover_waits_half_a_minute_for_a_place)
{
    write_hosts();
    const char *line =
        "run --suite rsa-2048 --shape hosts.yaml --protocol rrdp --client rpki-prover --link lan "
        "--duration 1h --poll 1h --event hang@0s+3h --set client.fallback=none";
    /* The top host, and then four at once and four late. */
    check_near("time", figure(line, "time_ms"), (420 + 30 + 420) * 1e3, 0.001, 0);
    check_near("in turn", figure(text("%s --set client.slot-wait=none", line), "time_ms"),
               3 * 420e3, 0.001, 0);
}

TEST(rpki_prover_fetches_eriks_index_whole)
{
    const char *line = SMALL "--scenario unchanged --client rpki-prover --protocol";
    assert_true(figure(text("%s erik", line), "payload_down") > 0);
    assert_int_equal(figure(text("%s rrdp", line), "payload_down"), 0);
}

TEST(retrying_on_anything_includes_timeouts)
{
    assert_int_equal(figure(RRDP "--scenario initial --rate 100kbit --set client.timeout=1s --set "
                                 "client.retries=2 --set client.fallback=none",
                            "connections"),
                     3);
}

TEST(trust_anchors_are_counted_apart)
{
    const char *line = SMALL "--scenario unchanged --link continental --protocol";
    static const char *const protocols[] = {"rrdp", "rsync", "erik"};
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        const json_t *with = only_record(text("%s %s --client fort", line, protocols[i]));
        const json_t *without = only_record(
            text("%s %s --client fort --set client.trust-anchor=none", line, protocols[i]));
        assert_int_equal(number_in(with, "anchor_requests"), 1);
        assert_true(json_is_null(json_object_get(without, "anchor_bytes")));
        assert_int_equal(number_in(with, "wire_bytes"), number_in(without, "wire_bytes"));
        assert_true(number_in(with, "time_ms") == number_in(without, "time_ms"));
    }
    /* FORT's idle poll is two connections, each for one 304. */
    const json_t *idle = only_record(text("%s rrdp --client fort", line));
    check_near("bytes", number_in(idle, "anchor_bytes"), number_in(idle, "wire_bytes"), 0.02, 0);
    assert_int_equal(figure("run --suite rsa-2048 --shape global --scale 0.001 --fidelity sizes "
                            "--protocol rrdp --client routinator --scenario unchanged",
                            "anchor_requests"),
                     5);
}

TEST(a_profile_extends_a_built_in_one)
{
    const char *day = RRDP "--duration 24h --fidelity sizes --client";
    check_near("Debian's", figure(text("%s rpki-client-debian", day), "polls"), 96, 0, 1);
    MUST(fs_write("mine.yaml", SPAN("profile-version: 2\nextends: rpki-client-debian\npoll: 2h\n"),
                  ERR));
    assert_int_equal(
        figure(text("%s mine.yaml", day), "wire_bytes"),
        figure(text("%s rpki-client --set client.poll=2h --set client.poll-from=end", day),
               "wire_bytes"));
    static const char *const wrong[][2] = {{"poll: 2h\nextends: fort\n", "before the fields"},
                                           {"extends: fort\nextends: fort\n", "comes once"},
                                           {"extends: mine.yaml\n", "a built-in profile"},
                                           {"extends: krill\n", "a built-in profile"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        MUST(fs_write("mine.yaml", span_of_text(wrong[i][0]), ERR));
        CONTAINS(run_program(text("rpkisim %s mine.yaml", day)).errors, wrong[i][1]);
    }
}

RUN_TESTS(T(fort_loses_a_repository_whose_snapshot_fails),
          T(fort_takes_larger_objects_over_rsync_than_over_rrdp),
          T(rpki_client_alone_discards_a_failed_rsync),
          T(a_new_session_does_not_put_off_rpki_clients_random_snapshot),
          T(a_snapshot_by_the_timer_is_asked_for_until_it_succeeds),
          T(a_deadline_ends_running_and_waiting_syncs),
          T(routinator_waits_ten_minutes_for_a_silent_server),
          T(routinator_falls_back_between_one_and_two_long_intervals),
          T(rpki_prover_waits_half_a_minute_for_a_place), T(rpki_prover_fetches_eriks_index_whole),
          T(retrying_on_anything_includes_timeouts), T(trust_anchors_are_counted_apart),
          T(a_profile_extends_a_built_in_one))
