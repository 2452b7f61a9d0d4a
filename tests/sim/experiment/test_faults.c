#include "tests/support/support.h"

#define SMALL "run --suite rsa-2048 --roas 40 "

static json_t *one_record(const char *flags)
{
    json_t *records = records_of(text(SMALL "%s", flags));
    assert_int_equal(json_array_size(records), 1);
    assert_string_equal(text_in(json_array_get(records, 0), "outcome"), "ok");
    return json_array_get(records, 0);
}

static const char *fallback_in(const json_t *record)
{
    return json_is_null(json_object_get(record, "fallback")) ? "" : text_in(record, "fallback");
}

TEST(each_client_falls_back_as_its_specification_says)
{
    static const char *const cases[][4] = {
        /* The fault, and what rsync, RRDP and Erik do */
        {"none", "", "", ""},
        {"cut", "next-poll", "rsync", "second-relay"},
        {"corrupt", "", "rsync", "second-relay"},
        {"404", "next-poll", "rsync", "second-relay"},
        {"503", "next-poll", "rsync", "second-relay"},
        {"stall", "next-poll", "rsync", "second-relay"},
        {"drop", "next-poll", "rsync", "second-relay"},
        {"stale", "", "next-poll", "next-poll"},
        {"early-delta", "", "snapshot", ""},
        {"changed-delta", "", "snapshot", ""},
        {"serial-back", "", "next-poll", ""},
        {"mid-publish", "next-poll", "next-poll", "next-poll"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *records = records_of(text(SMALL "--scenario churn --fault %s", cases[i][0]));
        for (size_t j = 0; j < 4; j++) {
            const json_t *record = json_array_get(records, j);
            const char *expected = cases[i][MIN_OF(j + 1, 3)];
            CHECK(strcmp(fallback_in(record), expected) == 0, "%s, %s: '%s', not '%s'", cases[i][0],
                  text_in(record, "protocol"), fallback_in(record), expected);
            assert_string_equal(text_in(record, "outcome"), "ok");
            assert_true(*expected == '\0' || number_in(record, "wasted_bytes") > 0);
        }
    }
}

TEST(waste_is_what_the_fault_added)
{
    const char *flags = "--scenario one-roa --link metro --protocol";
    const json_t *sound = one_record(text("%s rrdp", flags));
    const json_t *snapshot = one_record("--scenario initial --protocol rrdp");
    const json_t *early = one_record(text("%s rrdp --fault early-delta", flags));
    assert_true(json_is_null(json_object_get(sound, "wasted_bytes")));
    assert_int_equal(number_in(early, "wasted_bytes"),
                     number_in(early, "wire_bytes") - number_in(sound, "wire_bytes"));
    check_near("a snapshot", number_in(early, "payload_down"), number_in(snapshot, "payload_down"),
               0.02, 0);
    assert_int_equal(number_in(early, "needed_bytes"), number_in(sound, "needed_bytes"));
    assert_int_equal(number_in(early, "repo_objects"), number_in(sound, "repo_objects"));
    check_near("a stall", number_in(one_record(text("%s erik --fault stall", flags)), "wasted_ms"),
               30000, 0.01, 0);
}

TEST(a_touch_costs_rsync_every_file_and_http_one_body)
{
    const json_t *records =
        records_of(SMALL "--scenario unchanged --fault none,touch --protocol rsync,rrdp");
    /* Each of the 48 files has at least two 16-byte headers, block sums and a 16-byte checksum. */
    assert_true(number_in(json_array_get(records, 2), "wasted_bytes") > 48 * 54);
    assert_int_equal(number_in(json_array_get(records, 1), "payload_down"), 0);
    assert_true(number_in(json_array_get(records, 3), "payload_down") > 0);
    assert_int_equal(number_in(json_array_get(records, 3), "requests"), 1);
}

TEST(profiles_decide_between_retrying_waiting_and_ignoring)
{
    const char *flags = "--scenario churn --protocol rrdp";
    /* Routinator waits before it trusts rsync, and rpki-client ignores a small step back. */
    assert_string_equal(fallback_in(one_record(text("%s --client routinator --fault 503", flags))),
                        "next-poll");
    assert_string_equal(
        fallback_in(one_record(text("%s --client rpki-client --fault serial-back", flags))), "");
    assert_int_equal(
        number_in(one_record(text("%s --set client.retries=3 --fault 503", flags)), "requests"), 5);
}

TEST(the_seed_alone_decides_where_faults_strike)
{
    const char *line =
        "rpkisim " SMALL
        "--shape many-cas --cas 5 --fault drop:20%,corrupt:0.2 --seed 1,2 --format csv --jobs";
    assert_string_equal(must_run(text("%s 1", line)), must_run(text("%s 3", line)));
    /* A 404 strikes each of a thousand objects by itself: 100, with a standard deviation of 9.5. */
    const json_t *records =
        records_of("run --suite rsa-2048 --scenario initial --protocol erik --fault 404:10%");
    check_near("strikes", number_in(json_array_get(records, 0), "faults"), 100, 0, 30);
}

TEST(a_timeline_catches_up_between_faults)
{
    const json_t *records = records_of(SMALL "--duration 3h --poll 5min --reissue 10min --clients "
                                             "5 --fault 503:20%,stale:50%,serial-back:20%");
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const bool is_rsync = strcmp(text_in(record, "protocol"), "rsync") == 0;
        assert_string_equal(text_in(record, "outcome"), "ok");
        assert_int_equal(number_in(record, "faults") > 0, !is_rsync || i < 4);
        assert_int_equal(number_in(record, "wasted_bytes") > 0, !is_rsync || i < 4);
    }
}

TEST(real_sockets_meet_the_same_faults_at_the_same_cost)
{
    static const char *const runs[] = {
        ("--fault cut,404,503,drop,stale,early-delta,changed-delta,serial-back,mid-publish,touch "
         "--protocol rsync,rrdp,erik"),
        "--fault cut,drop,stall --http 1.1 --concurrency 1 --protocol rrdp,erik",
        "--fault stall --protocol rsync,erik", "--fault corrupt --protocol rrdp"};
    for (size_t run = 0; run < COUNT_OF(runs); run++) {
        const char *flags =
            text(SMALL "--scenario churn --set client.stall-timeout=2s %s", runs[run]);
        const json_t *simulated = records_of(flags);
        const json_t *emulated = records_of(text("%s --mode emu", flags));
        for (size_t i = 0; i < json_array_size(simulated); i++) {
            const json_t *expected = json_array_get(simulated, i);
            const json_t *real = json_array_get(emulated, i);
            const char *what =
                text("%s under %s", text_in(real, "protocol"), text_in(real, "fault"));
            assert_string_equal(text_in(real, "outcome"), "ok");
            assert_string_equal(fallback_in(real), fallback_in(expected));
            check_near(what, number_in(real, "requests"), number_in(expected, "requests"), 0, 0);
            check_near(what, number_in(real, "wire_bytes"), number_in(expected, "wire_bytes"), 0.05,
                       0);
        }
    }
}

TEST(a_fault_that_cannot_be_run_is_refused_by_name)
{
    static const char *const cases[][2] = {{"--fault snow", "there is no fault 'snow'"},
                                           {"--fault cut:5", "its rate"},
                                           {"--fault cut:200%", "its rate"},
                                           {"--fault cut --fidelity sizes", "needs real bytes"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome = run_program(text("rpkisim run %s", cases[i][0]));
        assert_int_equal(outcome.status, 2);
        CONTAINS(outcome.errors, cases[i][1]);
    }
}

RUN_TESTS(T(each_client_falls_back_as_its_specification_says), T(waste_is_what_the_fault_added),
          T(a_touch_costs_rsync_every_file_and_http_one_body),
          T(profiles_decide_between_retrying_waiting_and_ignoring),
          T(the_seed_alone_decides_where_faults_strike), T(a_timeline_catches_up_between_faults),
          T(real_sockets_meet_the_same_faults_at_the_same_cost),
          T(a_fault_that_cannot_be_run_is_refused_by_name))
