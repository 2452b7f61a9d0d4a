/* A month is what recurs, and each event once; or there is none, for a stated reason. */
#include "tests/support/support.h"

#define SMALL "run --roas 50 --suite rsa-2048 --fidelity sizes --protocol rrdp --jobs 1"
#define HOURLY SMALL " --client rpki-client --clients 10"
#define LEAVING HOURLY " --set client.max-rrdp-file=20kB"

static void check_has_no_month(const char *command, const char *reason)
{
    const json_t *record = only_record(text("%s --price-per-gb 1", command));
    CONTAINS(text_in(record, "no_month_reason"), reason);
    assert_true(json_is_null(json_object_get(record, "monthly_egress_bytes")));
    assert_true(json_is_null(json_object_get(record, "monthly_requests")));
    assert_true(json_is_null(json_object_get(record, "monthly_cost")));
}

TEST(each_event_is_billed_once)
{
    static const char *const events[] = {"rrdp-reset@1h", "rrdp-outage@1h+2h", "outage@0s+3h",
                                         "hang@1h+2h"};
    const json_t *calm = only_record(HOURLY " --duration 6h");
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        const json_t *struck = only_record(text(HOURLY " --duration 6h --event %s", events[i]));
        const double added =
            number_in(struck, "server_egress_bytes") - number_in(calm, "server_egress_bytes");
        assert_true(added > 100e3);
        check_near(events[i], number_in(struck, "monthly_egress_bytes"),
                   number_in(calm, "monthly_egress_bytes") + added, 1e-6, 0);
        /* Six hours are under 1% of a month, so transit does not bill them. */
        assert_true(number_in(struck, "server_p95_bps") <= 2 * number_in(calm, "server_p95_bps"));
    }
}

TEST(a_world_that_is_still_changing_has_no_month)
{
    check_has_no_month(LEAVING " --duration 2h", "leaving RRDP");
    check_has_no_month(LEAVING " --duration 2h --set client.max-deltas=0 --reissue 30min",
                       "leaving RRDP");
    check_has_no_month(HOURLY " --duration 4h --event migration@1h+1h", "migration");
    check_has_no_month(HOURLY " --duration 4h --event rrdp-outage@2h+110min", "got over an event");
    check_has_no_month(SMALL " --client fort --set client.max-rrdp-file=20kB --duration 4h "
                             "--clients 10 --cold-starts 10%",
                       "leaving RRDP");
}

/* Over rsync, a poll is one request. */
TEST(a_month_has_its_polls_wherever_the_timeline_ends)
{
    static const struct {
        const char *options;
        double polls;
    } cases[] = {{"--poll 2h --duration 3h", 360},
                 {"--poll 1h --duration 110min", 720},
                 {"--poll 8h --duration 23h --clients 2", 2 * 90},
                 {"--client routinator --duration 25min", 4320},
                 {"--poll 2h --duration 7h --event outage@1h+10min", 360}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *record =
            only_record(text("run --roas 5 --suite rsa-2048 --fidelity sizes --protocol rsync %s",
                             cases[i].options));
        check_near(cases[i].options, number_in(record, "monthly_requests"), cases[i].polls, 1e-3,
                   0);
    }
    check_has_no_month(SMALL " --client-mix routinator:1,fort:1 --clients 2 --duration 10min",
                       "never poll");
}

TEST(a_simulated_month_is_billed_as_it_was)
{
    const json_t *record = only_record(LEAVING " --duration 30d");
    check_near("egress", number_in(record, "monthly_egress_bytes"),
               number_in(record, "server_egress_bytes"), 0, 0);
}

TEST(no_knob_is_ranked_against_a_missing_month)
{
    const char *table = must_run("rpkisim " HOURLY " --duration 2h --vary each "
                                 "--set client.max-rrdp-file=20kB,none");
    CONTAINS(table, "no month");
    CONTAINS(table, "leaving RRDP");
    assert_null(strstr(table, "saves "));
    assert_null(strstr(table, "adds"));
}

TEST(a_connection_that_is_not_served_is_no_request)
{
    static const char *const kinds[] = {"outage", "hang"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const json_t *record =
            only_record(text(HOURLY " --duration 2h --event %s@0s+4h", kinds[i]));
        check_near(kinds[i], number_in(record, "requests"), 0, 0, 0);
        check_near(kinds[i], number_in(record, "server_requests"), 0, 0, 0);
        check_near(kinds[i], number_in(record, "monthly_requests"), 0, 0, 0);
    }
}

TEST(an_overrun_server_is_billed_at_its_rate)
{
    const json_t *record =
        only_record(SMALL " --duration 1h --clients 300 --cold-starts 100% --server-rate 20kbit");
    check_near("rate", number_in(record, "server_p95_bps"), 20e3, 0.001, 0);
    check_near("egress", number_in(record, "monthly_egress_bytes"), 20e3 / 8 * 30 * 86400, 0.001,
               0);
}

#define WORKLOADS " --vary each --workload measured,quiet,busy --poll 1h,30min"

TEST(the_page_gives_the_range_over_workloads)
{
    const char *tables = must_run(
        "rpkisim run --shape global --host arin.example.net --scale 0.001 --suite rsa-2048 "
        "--fidelity sizes --protocol rrdp --duration 7h --jobs 1 --out range" WORKLOADS);
    CONTAINS(tables, "poll=30min");
    assert_null(strstr(tables, "workload=quiet"));
    CONTAINS((const char *)read_whole("range/report.html").data, "Over 3 workloads");
    /* A repository that no workload names has a range too. */
    CONTAINS(must_run("rpkisim run --shape many-cas --cas 50 --roas 50 --suite rsa-2048 --fidelity "
                      "sizes --protocol rrdp --duration 7h" WORKLOADS),
             "Over 3 workloads");
    tables = must_run("rpkisim " HOURLY " --duration 2h --roa-rate 0% --reissue 7d" WORKLOADS);
    assert_null(strstr(tables, "Over 3 workloads"));
}

RUN_TESTS(T(each_event_is_billed_once), T(a_world_that_is_still_changing_has_no_month),
          T(a_month_has_its_polls_wherever_the_timeline_ends),
          T(a_simulated_month_is_billed_as_it_was), T(no_knob_is_ranked_against_a_missing_month),
          T(a_connection_that_is_not_served_is_no_request),
          T(an_overrun_server_is_billed_at_its_rate), T(the_page_gives_the_range_over_workloads))
