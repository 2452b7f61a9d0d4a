/* Each host's own link, limits and events, and each transport's load over time. */
#include "tests/support/support.h"

#include "sim/results/series.h"

#define RUN "run --shape world.yaml --suite rsa-2048 --duration 2h --warm-up 0s --poll 10min "
#define ESTIMATED RUN "--fidelity sizes "
#define RRDP ESTIMATED "--protocol rrdp"
#define NEAR "near.example.net"
#define FAR "far.example.net"

/* Two trust anchors. `keys` are further lines for the second. */
static void write_world(const char *keys)
{
    const char *shape = text("shape-version: 1\nhosts:\n- name: " NEAR "\n  cas: 6\n  roas: 30\n"
                             "- name: " FAR "\n  stands-for: far.net\n  cas: 6\n  roas: 30\n%s",
                             keys);
    MUST(fs_write("world.yaml", span_of_text(shape), ERR));
}

/* 0 if the host has no such row. */
static double of_host(const json_t *hosts, const char *host, const char *transport,
                      const char *field)
{
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *row = json_array_get(hosts, i);
        if (strcmp(text_in(row, "host"), host) == 0 &&
            strcmp(text_in(row, "transport"), transport) == 0)
            return number_in(row, field);
    }
    return 0;
}

static const json_t *hosts_of(const char *line)
{
    return records_of(text("%s --by host", line));
}

/* The one client polls at 10, 20, ... 120 minutes, so these events cover three polls. */
TEST(an_event_strikes_only_its_host_and_its_transport)
{
    static const struct {
        const char *kind;
        double rrdp_refusals;
        double rsync_refusals;
        double failed_polls;
    } cases[] = {{"rrdp-outage", 3, 0, 0}, {"outage", 3, 3, 3}, {"hang", 0, 0, 3}};
    write_world("");
    const double near_bytes = of_host(hosts_of(RRDP), NEAR, "rrdp", "server_egress_bytes");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *line = text(RRDP " --event %s@35min+30min:far.net", cases[i].kind);
        const json_t *hosts = hosts_of(line);
        const json_t *cell = only_record(line);
        assert_int_equal(of_host(hosts, FAR, "rrdp", "server_refusals"), cases[i].rrdp_refusals);
        assert_int_equal(of_host(hosts, FAR, "rsync", "server_refusals"), cases[i].rsync_refusals);
        assert_int_equal(of_host(hosts, FAR, "rsync", "server_requests") >= 3,
                         cases[i].failed_polls == 0);
        assert_int_equal(of_host(hosts, NEAR, "rsync", "server_requests"), 0);
        check_near("bytes", of_host(hosts, NEAR, "rrdp", "server_egress_bytes"), near_bytes, 0.01,
                   0);
        assert_int_equal(number_in(cell, "failed_polls"), cases[i].failed_polls);
        assert_string_equal(text_in(cell, "limit"), cases[i].kind);
        CONTAINS(text_in(cell, "reason"), FAR);
    }
    const json_t *hosts =
        hosts_of(ESTIMATED "--protocol rsync --event rsync-outage@35min+30min:far");
    assert_int_equal(of_host(hosts, FAR, "rsync", "server_refusals"), 3);
    assert_int_equal(of_host(hosts, NEAR, "rsync", "server_refusals"), 0);
}

TEST(a_reset_or_a_migration_may_be_of_one_host)
{
    write_world("");
    assert_int_equal(number_in(only_record(RUN "--protocol rrdp --event rrdp-reset@35min:far"),
                               "snapshot_fallbacks"),
                     1);
    assert_int_equal(
        number_in(only_record(RRDP " --event rrdp-reset@35min:far"), "snapshot_fallbacks"), 1);
    assert_int_equal(number_in(only_record(RRDP " --event rrdp-reset@35min"), "snapshot_fallbacks"),
                     2);
    const json_t *before = hosts_of(RRDP);
    const json_t *after = hosts_of(RRDP " --event migration@5min+10min:far");
    check_near("near", of_host(after, NEAR, "rrdp", "repo_bytes"),
               of_host(before, NEAR, "rrdp", "repo_bytes"), 0.05, 0);
    assert_true(of_host(after, FAR, "rrdp", "repo_bytes") >
                2 * of_host(before, FAR, "rrdp", "repo_bytes"));
}

/* A client waits over RRDP, and then over rsync. The times are from the validators' sources. */
TEST(a_hang_costs_the_clients_timeouts)
{
    static const struct {
        const char *client;
        double cycle_s;
    } cases[] = {{"rpki-client", 30 + 30},
                 {"routinator --set client.fallback-after=0s", 600 + 300},
                 /* It begins to wait 5 minutes into the hang. */
                 {"ideal --set client.stall-timeout=none", 25 * 60}};
    write_world("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *cell =
            only_record(text(RRDP " --event hang@35min+30min:far --client %s", cases[i].client));
        check_near(cases[i].client, number_in(cell, "cycle_ms") / 1000, cases[i].cycle_s, 0, 2);
    }
}

TEST(the_relay_serves_what_it_has_and_catches_up)
{
#define ERIK RUN "--protocol erik --reissue 10min"
    write_world("");
    const json_t *sound = only_record(ERIK);
    const json_t *cell = only_record(ERIK " --event outage@25min+1h:far");
    assert_int_equal(number_in(cell, "failed_polls"), 0);
    assert_int_equal(number_in(cell, "repo_bytes"), number_in(sound, "repo_bytes"));
    assert_true(number_in(cell, "needed_objects") < 0.9 * number_in(sound, "needed_objects"));
    assert_true(number_in(cell, "delay_p95_s") > number_in(sound, "delay_p95_s"));

    cell = only_record(ERIK " --event relay-outage@35min+30min");
    assert_int_equal(number_in(cell, "failed_polls"), 3);
    assert_int_equal(number_in(cell, "refusals"), 3);
    assert_int_equal(number_in(cell, "upstream_bytes"), number_in(sound, "upstream_bytes"));
}

TEST(a_dead_host_costs_time_and_fails_no_poll)
{
    write_world("  dead: hangs\n");
    const json_t *cell = only_record(RRDP);
    assert_string_equal(text_in(cell, "outcome"), "ok");
    assert_string_equal(text_in(cell, "cold_start"), "ok");
    assert_int_equal(number_in(cell, "failed_polls") + number_in(cell, "fallback_polls"), 0);
    assert_int_equal(number_in(cell, "dead_hosts"), 1);
    check_near("time", number_in(cell, "time_ms"), 60000, 0.01, 0);
    const json_t *hosts = hosts_of(RRDP " --reissue 10min");
    assert_int_equal(of_host(hosts, FAR, "rrdp", "server_requests"), 0);
    assert_true(of_host(hosts, FAR, "rrdp", "server_peak_connections") > 0);
    assert_int_equal(of_host(hosts, FAR, "rrdp", "published_deltas"), 0);
    CONTAINS(must_run("rpkisim " RRDP), "is dead");
    CONTAINS(run_program("rpkisim run --shape world.yaml --suite rsa-2048 --protocol rrdp").errors,
             "no effect outside a timeline");
}

TEST(a_shape_gives_a_host_its_link_and_outages_unless_options_do)
{
    write_world(
        "  round-trip: 400ms\n  outages: [{value: rrdp-outage@35min+30min, assumed: so}]\n");
    const json_t *hosts = hosts_of(RRDP);
    assert_int_equal(of_host(hosts, FAR, "rrdp", "round_trip_ms"), 400);
    assert_int_equal(of_host(hosts, NEAR, "rrdp", "round_trip_ms"), 50);
    assert_int_equal(of_host(hosts, FAR, "rrdp", "server_refusals"), 3);
    /* TCP, TLS and a request take a round trip each. */
    assert_true(number_in(only_record(RRDP), "time_ms") > 3 * 400);
    assert_true(number_in(only_record(RRDP " --link continental"), "time_ms") < 400);
}

/* Its sum over the minutes from `from` to before `to`. */
static double series_sum(const char *column, double from, double to)
{
    SCOPED_MEMORY struct samples samples = {0};
    MUST(series_read(read_whole("saved/series/0.csv"), column, &samples, ERR));
    double sum = 0;
    for (size_t i = 0; i < samples.count; i++) {
        if (samples.items[i].time_s >= 60 * from && samples.items[i].time_s < 60 * to)
            sum += samples.items[i].value;
    }
    return sum;
}

TEST(an_outage_shows_in_rsyncs_series_and_in_its_slots)
{
#define CROWD RRDP " --clients 6000 --client-classes 60 --event rrdp-outage@30min+30min:far "
    write_world("  rsync-slots: 40\n");
    must_run("rpkisim " CROWD "--out saved");
    const json_t *hosts = hosts_of("report saved");
    const double bytes = of_host(hosts, FAR, "rsync", "server_egress_bytes");
    /* 180 polls of 100 clients each meet the outage, and there are slots for only 40. */
    assert_int_equal(of_host(hosts, FAR, "rrdp", "server_refusals"), 180 * 100);
    assert_true(of_host(hosts, FAR, "rsync", "server_slot_refusals") > 0);
    check_near("bytes", series_sum("rsync_bytes", 30, 61), bytes, 1e-4, 0);
    check_near("refusals", series_sum("rrdp_refusals", 30, 61), 180 * 100, 1e-4, 0);
    check_near("slots", series_sum("rsync_refusals", 30, 61),
               of_host(hosts, FAR, "rsync", "server_slot_refusals"), 1e-4, 0);
    assert_true(series_sum("rsync_connections", 30, 61) > 0);
    assert_true(series_sum("rsync_requests", 0, 30) + series_sum("rsync_requests", 61, 200) == 0);
    CONTAINS((const char *)read_whole("saved/report.html").data, "refusals a minute");
    assert_int_equal(of_host(hosts_of(CROWD "--rsync-slots 1000"), FAR, "rsync", "server_refusals"),
                     0);
}

TEST(chosen_classes_that_outnumber_the_slots_are_warned_of)
{
    static const struct {
        const char *options;
        bool warns;
    } cases[] = {{"--protocol rsync --client-classes 2", true},
                 {"--protocol rsync --client-classes 3", false},
                 {"--protocol rsync --client-classes 3 --rsync-slots 1", true},
                 {"--protocol rsync --client-classes 2 --host near", false},
                 {"--protocol erik --client-classes 2", false},
                 {"--protocol rsync", false}};
    write_world("  rsync-slots: 2\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome run =
            run_program(text("rpkisim " ESTIMATED "--clients 6 %s", cases[i].options));
        CHECK(run.status == 0 && (strstr(run.errors, "connect at once") != NULL) == cases[i].warns,
              "%s: %s", cases[i].options, run.errors);
    }
}

TEST(a_chart_of_time_says_that_a_host_had_its_own_round_trip)
{
    write_world("  round-trip: 181ms\n");
    must_run("rpkisim " ESTIMATED "--protocol rrdp,rsync --host far --out own");
    CONTAINS(must_run("xmllint --xpath string(/) own/charts/time.svg"),
             "round trip 50 ms or the host's own");
}

TEST(bad_events_and_keys_are_refused)
{
    static const char *const cases[][3] = {
        {"", " --event outage@1h+1h:fra.net", "did you mean far.net"},
        {"", " --event outage@1h+1h:", "expected an event"},
        {"", " --event hang@1h", "expected an event"},
        {"", " --event relay-outage@1h+1h:far", "takes no host"},
        {"  outages: [migration@1h+1h]\n", "", "expected a start and a length"},
        {"  link: slow\n", "", "the choices are"},
        {"  server-rate: 1Gbit\n", " --cdn generic", "out of the shape"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_world(cases[i][0]);
        const struct outcome outcome = run_program(text("rpkisim " RRDP "%s", cases[i][1]));
        assert_int_equal(outcome.status, 2);
        CONTAINS(outcome.errors, cases[i][2]);
    }
    CONTAINS(run_program("rpkisim run --roas 3 --event hang@1min+1min:rpki.example.com").errors,
             "the nearest is rpki.example.net");
    CONTAINS(run_program("rpkisim " RRDP " --event relay-outage@1h+1h").errors, "has no effect");
}

RUN_TESTS(T(an_event_strikes_only_its_host_and_its_transport),
          T(a_reset_or_a_migration_may_be_of_one_host), T(a_hang_costs_the_clients_timeouts),
          T(the_relay_serves_what_it_has_and_catches_up),
          T(a_dead_host_costs_time_and_fails_no_poll),
          T(a_shape_gives_a_host_its_link_and_outages_unless_options_do),
          T(an_outage_shows_in_rsyncs_series_and_in_its_slots),
          T(chosen_classes_that_outnumber_the_slots_are_warned_of),
          T(a_chart_of_time_says_that_a_host_had_its_own_round_trip),
          T(bad_events_and_keys_are_refused))
