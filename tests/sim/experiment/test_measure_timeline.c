/* Outside clients through timelines. Each poll takes a second of real time, so there are few. */
#include "tests/support/measured.h"

#include "tests/support/validator.h"

#define SYNC RPKISIM_PROGRAM " sync {rrdp} --cache {cache} --ca-file {ca-file}"
#define OLDER RPKISIM_SOURCE "/configs/clients/older/"
/* Some ROA changes between any two polls. */
#define BUSY "--roas 20 --roa-rate 100% --poll 4h "

/* One field of each poll in a results folder, with spaces between. */
static const char *of_polls(const char *folder, const char *field)
{
    const json_t *polls = records_of(text("report %s --by poll", folder));
    const char *all = "";
    for (size_t i = 0; i < json_array_size(polls); i++)
        all = text("%s%s%s", all, i > 0 ? " " : "", text_in(json_array_get(polls, i), field));
    return all;
}

/* A day of a ready config, into a folder of its name. */
static const json_t *measure_day(const char *config, const char *profile, const char *events)
{
    need_validators();
    const char *ready = must_run(text("cat " RPKISIM_SOURCE "/configs/measure/%s.yaml", config));
    MUST(fs_write("day.yaml", span_of_text(text("%sevent: %s\n", ready, events)), ERR));
    return measure_one(
        text("day.yaml --roas 20 --roa-rate 100%% --duration 24h --poll 4h --out %s --client " OLDER
             "%s.yaml",
             config, profile),
        0);
}

TEST(rpki_client_spends_a_day_as_its_profile_does)
{
    const json_t *day = measure_day("rpki-client", "rpki-client-8.2",
                                    "rrdp-reset@7h rrdp-outage@11h+2h outage@23h+2h");
    assert_string_equal(text_in(day, "verified"), "cache and payloads");
    check_near("the day", number_in(day, "model_ratio"), 1, 0.03, 0);
    /* It forgets its session when RRDP fails. Any poll may draw a snapshot, once in 4,096. */
    const char *expected = "deltas snapshot rsync snapshot deltas behind";
    const bool has_drawn = json_is_string(json_object_get(day, "left_out"));
    assert_string_equal(of_polls("rpki-client", "model_course"), expected);
    if (!has_drawn)
        assert_string_equal(of_polls("rpki-client", "course"), expected);
}

/* Run once, and not as a server, FORT 1.5 keeps no session. Its profile is of the server. */
TEST(fort_is_right_all_day_and_parts_from_its_profile)
{
    const json_t *day = measure_day("fort", "fort-1.5.4", "rrdp-reset@1h rrdp-outage@13h+2h");
    assert_string_equal(of_polls("fort", "outcome"), "ok ok ok ok ok ok");
    assert_string_equal(of_polls("fort", "course"),
                        "snapshot snapshot snapshot rsync snapshot snapshot");
    assert_string_equal(of_polls("fort", "agreement"), "agrees parts parts agrees agrees parts");
    CONTAINS(text_in(day, "parting"), "its course was snapshot, and the profile's is deltas");
}

static void write_two_hosts(void)
{
    MUST(fs_write("two.yaml",
                  SPAN("shape-version: 2\nhosts:\n- {name: a.example.net, cas: 2, roas: 10}\n"
                       "- {name: b.example.net, cas: 2, roas: 10, parent: a.example.net}\n"),
                  ERR));
}

TEST(a_validator_keeps_the_payloads_of_a_host_that_is_out)
{
    need_validators();
    write_two_hosts();
    measure_one(RPKISIM_SOURCE
                "/configs/measure/rpki-client.yaml --shape two.yaml --roa-rate 100% "
                "--poll 4h --duration 12h --event outage@7h+2h:b.example.net --out kept",
                0);
    assert_string_equal(of_polls("kept", "outcome"), "ok failed ok");
    assert_string_equal(of_polls("kept", "verified"),
                        "cache and payloads cache and payloads cache and payloads");
}

TEST(a_client_costs_what_run_says_and_waits_out_one_hosts_outage)
{
    write_two_hosts();
    const char *timeline = "--shape two.yaml --suite rsa-2048 --protocol rrdp --roa-rate 100% "
                           "--poll 4h --duration 12h --event outage@7h+2h:b.example.net";
    const double expected =
        number_in(json_array_get(records_of(text("run %s", timeline)), 0), "wire_bytes");
    write_script("client", "cache=$1; shift; for url; do " RPKISIM_PROGRAM
                           " sync $url --cache $cache --ca-file $SSL_CERT_FILE; done");
    const json_t *day =
        measure_one(text("%s --client ideal --out hosts -- ./client {cache} {rrdp}", timeline), 0);
    assert_int_equal(number_in(day, "model_wire_bytes"), expected);
    check_near("the day", number_in(day, "wire_bytes"), expected, 0.05, 0);
    assert_int_equal(number_in(day, "failed_polls"), 1);
    /* By the last poll, the deltas that it missed are no longer listed. */
    assert_string_equal(of_polls("hosts", "course"), "deltas behind snapshot");
    assert_string_equal(of_polls("hosts", "verified"), "cache cache cache");
    const json_t *hosts = records_of("report hosts --by host");
    assert_int_equal(json_array_size(hosts), 2);
}

TEST(one_wrong_poll_fails_the_day_and_an_outage_excuses_no_loss)
{
    write_script("client", "echo >> runs\n"
                           "[ $(wc -l < runs) = 2 ] && exec rsync $1\n"
                           "rsync -rt --delete $1 $2 || rm $(find $2 -name '*.crl')");
    const json_t *day = measure_one(
        BUSY "--duration 12h --event outage@11h+2h --out lazy -- ./client {rsync} {cache}", 1);
    CONTAINS(text_in(day, "reason"), "in the poll at 4:00:00: the cache");
    assert_string_equal(of_polls("lazy", "outcome"), "failed ok failed");
    CONTAINS(of_polls("lazy", "course"), "behind rsync behind");
    const json_t *last = json_array_get(records_of("report lazy --by poll"), 2);
    CONTAINS(text_in(last, "reason"), "lacks");
}

TEST(a_poll_that_the_profile_timed_is_left_out)
{
    const json_t *day =
        measure_one(BUSY "--duration 8h --event rrdp-outage@7h+2h --client ideal --out timed "
                         "--set client.fallback-after=1h -- " SYNC,
                    0);
    assert_string_equal(of_polls("timed", "agreement"), "agrees left out");
    CONTAINS(text_in(day, "left_out"), "8:00:00");
    CONTAINS(text_in(day, "unexercised"), "fallback-after");
    CONTAINS(must_run("rpkisim report timed"), "Polls left out: 8:00:00");
}

TEST(faults_strike_the_same_polls_of_a_client_and_its_model)
{
    const json_t *day =
        measure_one(BUSY "--duration 16h --fault 404:40% --client ideal --out faulty "
                         "--set client.fallback=none -- " SYNC,
                    0);
    assert_true(number_in(day, "faults") > 0);
    assert_string_equal(of_polls("faulty", "agreement"), "agrees agrees agrees agrees");
}

TEST(a_real_history_is_followed_to_its_end)
{
    must_run("rpkisim corpus --roas 10 --out old");
    must_run("rpkisim corpus --roas 10 --scenario churn --churn 50% --out new");
    const json_t *day =
        measure_one("--from old/cache --from new/cache --scenario timeline --poll 1h -- " SYNC, 0);
    assert_string_equal(text_in(day, "verified"), "cache");
    assert_true(number_in(day, "requests") > number_in(day, "polls"));
}

TEST(a_client_that_cannot_start_is_told_why_it_has_no_polls)
{
    measure_one(BUSY "--duration 4h --out broken -- false {rsync}", 1);
    CONTAINS(run_program("rpkisim report broken --by poll").errors,
             "as the client failed on the baseline: it exited with status 1");
}

RUN_TESTS(T(rpki_client_spends_a_day_as_its_profile_does),
          T(fort_is_right_all_day_and_parts_from_its_profile),
          T(a_validator_keeps_the_payloads_of_a_host_that_is_out),
          T(a_client_costs_what_run_says_and_waits_out_one_hosts_outage),
          T(one_wrong_poll_fails_the_day_and_an_outage_excuses_no_loss),
          T(a_poll_that_the_profile_timed_is_left_out),
          T(faults_strike_the_same_polls_of_a_client_and_its_model),
          T(a_real_history_is_followed_to_its_end),
          T(a_client_that_cannot_start_is_told_why_it_has_no_polls))
