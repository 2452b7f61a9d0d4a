#include "tests/support/support.h"

#define QUIET                                                                                      \
    "run --roas 100 --suite rsa-2048 --duration 1h --roa-rate 0 --reissue 168h --warm-up 0s "      \
    "--poll 5min --cdn generic"

TEST(an_edge_revalidates_once_in_a_lifetime)
{
    /* 1,200 polls, 3 s apart. A notification lasts 60 s, so one poll in twenty revalidates it. */
    const json_t *record = only_record(QUIET " --protocol rrdp --clients 100 --set cdn.edges=1");
    assert_int_equal(number_in(record, "origin_requests"), 60);
    check_near("hits", number_in(record, "cdn_hit_ratio"), 0.95, 1e-6, 0);
    /* Its ages are 0, 3, ... 57 s, and a twentieth of the polls wait 80 ms. */
    check_near("added delay", number_in(record, "cdn_delay_s"), 28.5, 0, 0.05);
    assert_in_range(number_in(record, "origin_bytes"), 60 * 50, 60 * 300);
}

TEST(a_lone_client_gains_nothing_and_waits_for_the_origin)
{
    const json_t *records = records_of(QUIET ",none --protocol rrdp --set cdn.origin-rtt=200ms");
    const json_t *behind = json_array_get(records, 0);
    const json_t *direct = json_array_get(records, 1);
    assert_int_equal(number_in(behind, "origin_requests"), 12);
    assert_int_equal(number_in(direct, "origin_requests"), 12);
    assert_int_equal(number_in(direct, "origin_bytes"), number_in(direct, "server_egress_bytes"));
    check_near("the wait", number_in(behind, "time_ms") - number_in(direct, "time_ms"), 200, 0,
               0.2);
}

TEST(stale_notifications_delay_objects)
{
    const json_t *records = records_of(
        "run --shape many-cas --suite p256 --duration 6h --roa-rate 100% --poll 5min --clients 97 "
        "--protocol rrdp --fidelity sizes --cdn none,generic --set cdn.edges=1");
    check_near("the added delay",
               number_in(json_array_get(records, 1), "delay_median_s") -
                   number_in(json_array_get(records, 0), "delay_median_s"),
               30, 0, 8);
}

TEST(an_object_over_the_limit_goes_to_the_origin_every_time)
{
    static const char *const fidelities[] = {"bytes", "sizes"};
    for (size_t i = 0; i < COUNT_OF(fidelities); i++) {
        const char *run =
            text(QUIET " --protocol rrdp --clients 10 --cold-starts 100%% --fidelity %s "
                       "--set cdn.edges=1 --set cdn.max-object=",
                 fidelities[i]);
        const json_t *records = records_of(text("%s1MB,50kB", run));
        const json_t *cached = json_array_get(records, 0);
        const json_t *uncached = json_array_get(records, 1);
        /* Of 120 cold starts 30 s apart, every other one renews the notification. */
        assert_int_equal(number_in(cached, "origin_requests"), 60 + 1);
        assert_int_equal(number_in(uncached, "origin_requests"), 60 + 120);
        check_near("origin bytes", number_in(uncached, "origin_bytes"),
                   10 * number_in(uncached, "payload_down"), 0.01, 0);
        assert_true(json_is_null(json_object_get(cached, "cdn_finding")));
        CONTAINS(text_in(uncached, "cdn_finding"), "/snapshot.xml has");
        CONTAINS(must_run(text("rpkisim %s50kB", run)), "cdn.max-object (rrdp)");
    }
    /* It is named even if no client of the timeline happens to need it. */
    CONTAINS(text_in(only_record(QUIET " --protocol erik-prefetch --set cdn.max-object=50kB"),
                     "cdn_finding"),
             "erik/snapshot/rpki.example.net");
}

TEST(a_body_over_the_other_limit_is_not_compressed)
{
    const char *run =
        QUIET " --protocol rrdp,erik-prefetch --cold-starts 100% --fidelity bytes,sizes";
    const json_t *plain = records_of(text("%s --compression none", run));
    const json_t *limited = records_of(text("%s --set cdn.max-compressed=100kB", run));
    for (size_t i = 0; i < 4; i++)
        check_near("bytes", number_in(json_array_get(limited, i), "payload_down"),
                   number_in(json_array_get(plain, i), "payload_down"), 0.005, 0);
}

TEST(cloudfront_only_gzips_and_only_large_enough_xml)
{
    const char *run = "run --suite rsa-2048 --roas 50 --duration 1h --roa-rate 100% --protocol";
    const char *all = "--cdn cloudfront --compression none,standard,zstd,dictionary";
    const json_t *erik = records_of(text("%s erik %s", run, all));
    const json_t *rrdp = records_of(text("%s rrdp %s", run, all));
    const double gzip = number_in(json_array_get(rrdp, 1), "payload_down");
    for (size_t i = 1; i < 4; i++) {
        assert_int_equal(number_in(json_array_get(erik, i), "payload_down"),
                         number_in(json_array_get(erik, 0), "payload_down"));
        assert_int_equal(number_in(json_array_get(rrdp, i), "payload_down"), gzip);
    }
    assert_true(gzip < 0.8 * number_in(json_array_get(rrdp, 0), "payload_down"));
    /* Its notifications are under 1,000 B at first. */
    const json_t *any_size =
        only_record(text("%s rrdp --warm-up 0s --cdn cloudfront --set cdn.min-compressed=0", run));
    assert_true(
        number_in(any_size, "payload_down") <
        number_in(only_record(text("%s rrdp --warm-up 0s --cdn cloudfront", run)), "payload_down"));
}

TEST(what_a_cdn_cannot_do_is_said)
{
    CONTAINS(run_program("rpkisim " QUIET " --mode emu").errors, "only simulated");
    CONTAINS(run_program("rpkisim " QUIET " --server-rate 1Gbit").errors, "--server-rate");
    CONTAINS(run_program("rpkisim " QUIET " --protocol rsync").errors, "--cdn has no effect");
    CONTAINS(run_program("rpkisim run --set cdn.edges=3 --dry-run").errors, "--cdn generic");
}

TEST(a_long_wait_for_the_origin_cuts_no_sync_of_the_warm_up)
{
    const json_t *record = only_record(
        "run --roas 50 --suite p256 --duration 10min --warm-up 10min --poll 5min --protocol erik "
        "--client fort --clients 2 --cold-starts 50% --cdn generic --concurrency 1 "
        "--set cdn.origin-rtt=1s --set client.timeout=2s");
    assert_true(number_in(record, "wire_bytes") > 0);
}

RUN_TESTS(T(a_long_wait_for_the_origin_cuts_no_sync_of_the_warm_up),
          T(an_edge_revalidates_once_in_a_lifetime),
          T(a_lone_client_gains_nothing_and_waits_for_the_origin),
          T(stale_notifications_delay_objects),
          T(an_object_over_the_limit_goes_to_the_origin_every_time),
          T(a_body_over_the_other_limit_is_not_compressed),
          T(cloudfront_only_gzips_and_only_large_enough_xml), T(what_a_cdn_cannot_do_is_said))
