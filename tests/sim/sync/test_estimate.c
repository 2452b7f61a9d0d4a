/* --fidelity sizes against real bytes. The first cases have far more objects than the estimates
 * sample. */
#include "tests/support/support.h"

static void compare_within(const char *flags, double slack_bytes)
{
    const json_t *real = records_of(text("run %s", flags));
    const json_t *estimated = records_of(text("run --fidelity sizes %s", flags));
    assert_true(json_array_size(real) > 0 && json_array_size(real) == json_array_size(estimated));
    for (size_t i = 0; i < json_array_size(real); i++) {
        const json_t *expected = json_array_get(real, i);
        const json_t *actual = json_array_get(estimated, i);
        const json_t *compression = json_object_get(expected, "compression");
        const bool is_plain =
            json_is_string(compression) && strcmp(json_string_value(compression), "none") == 0;
        const char *name = text("%s, %s, %s", text_in(actual, "scenario"),
                                text_in(actual, "protocol"), is_plain ? "plain" : "compressed");
        static const char *const exact[] = {"outcome",           "limit",
                                            "fallback",          "requests",
                                            "needed_bytes",      "repo_bytes",
                                            "unreachable_bytes", "signatures",
                                            "obsolete_bytes",    "snapshot_fallbacks",
                                            "connections",       "round_trips"};
        for (size_t j = 0; j < COUNT_OF(exact); j++)
            CHECK(
                json_equal(json_object_get(actual, exact[j]), json_object_get(expected, exact[j])),
                "%s: %s differs in record %zu", name, exact[j], i);
        assert_string_equal(text_in(actual, "wire_basis"), "estimated");
        check_near(name, number_in(actual, "wire_bytes"), number_in(expected, "wire_bytes"),
                   is_plain ? 0.01 : 0.03, slack_bytes);
        if (json_is_number(json_object_get(expected, "time_ms")))
            check_near(name, number_in(actual, "time_ms"), number_in(expected, "time_ms"), 0.03,
                       number_in(expected, "rtt_ms"));
    }
}

static void compare_fidelities(const char *flags)
{
    compare_within(flags, 0);
}

TEST(single_steps_agree)
{
    const char *scenarios =
        "--scenario initial,unchanged,one-roa,churn,rollover --churn-kind mixed";
    compare_fidelities(text("--suite rsa-2048 --compression none,standard %s", scenarios));
    compare_fidelities(text(
        "--shape global --scale 0.005 --suite rsa-2048 --compression none,standard %s", scenarios));
    compare_fidelities(
        "--shape many-cas --roas 300 --suite ml-dsa-44 --compression zstd --http 1.1");
}

TEST(real_repositories_agree)
{
    /* Real manifests have an order of their own, so rsync may match one block more or less. */
    compare_within(
        text("--from %s --compression none,standard", data_path("caches/roa-net.tar.gz")), 700);
}

#define TIMELINE                                                                                   \
    "--shape many-cas --cas 60 --roas 400 --suite rsa-2048 --roa-rate 100% --reissue 2h "          \
    "--churn-kind mixed"

TEST(timelines_agree)
{
    compare_fidelities(TIMELINE
                       " --duration 2h --clients 2 --poll 17m --compression none,standard");
    /* Past Krill's deltas and Erik's 36 segments, with batches and a lag */
    compare_fidelities(
        TIMELINE
        " --duration 4h --poll 200m --publisher krill,ripe --relay-lag 3m --compression none");
}

/* The snapshot uses up the sampler's budget, and then come deltas of many small CAs. */
TEST(a_long_delta_is_not_judged_by_its_start)
{
    compare_fidelities("--shape global --host ripe.net --scale 0.035 --suite rsa-2048 --protocol "
                       "rrdp --duration 2h --poll 1h");
}

/* Most hosts have not changed between one class's poll and the next one's. */
TEST(classes_that_find_a_host_alike_agree)
{
    compare_fidelities(
        "--shape global --scale 0.002 --suite rsa-2048 --duration 30min --warm-up 1h "
        "--clients 7 --poll 7min --protocol erik,erik-prefetch,erik-adaptive "
        "--compression none");
}

/* The choice is a close one here, and turns on how many manifests the client holds. */
TEST(the_adaptive_client_chooses_alike)
{
    compare_fidelities(
        "--shape many-cas --roas 12 --cas 12 --seed 1..4 --suite p256 --churn 100% "
        "--scenario churn --churn-kind add --protocol erik-adaptive --compression none");
}

/* Generated objects are only measured, whether their lists are short or long. */
TEST(objects_have_their_sizes_without_their_bytes)
{
    compare_fidelities("--roas 3,1500 --suite rsa-2048,p256 --ee-suite default,null-scheme "
                       "--scenario one-roa --protocol rrdp --compression none");
}

TEST(profiles_and_events_agree)
{
    compare_fidelities(
        TIMELINE " --duration 1h --poll 20m --client rpki-client,routinator,fort --protocol rrdp "
                 "--event rrdp-reset@30m,rrdp-outage@10m+40m");
    compare_fidelities(TIMELINE " --duration 30m --event migration@5m+15m --compression none");
}

TEST(a_cap_cuts_both_at_the_same_point)
{
    compare_fidelities(
        "--suite ml-dsa-65 --roas 50 --scenario initial,one-roa --protocol rrdp --compression "
        "none,standard,zstd --set client.max-rrdp-file=100B,20kB,400kB");
    compare_fidelities(TIMELINE " --duration 1h --poll 20m --protocol rrdp --client "
                                "ideal,routinator --set client.max-rrdp-file=20kB");
}

TEST(cold_starts_follow_a_migration)
{
    compare_fidelities("--suite rsa-2048 --roas 50 --duration 1h --clients 10 --cold-starts 50% "
                       "--event migration@5min+20min");
}

TEST(requests_go_in_the_same_order_and_take_as_long)
{
    compare_fidelities("--suite rsa-2048 --shape global --scale 0.001 --scenario rollover --client "
                       "all --rtt 100ms --rate 256kbit");
}

TEST(tiny_repositories_agree)
{
    compare_fidelities(
        "--suite rsa-2048,p256 --roas 1,20 --compression none,standard,zstd --rtt 10ms");
}

TEST(a_host_that_appears_is_synced_from_empty)
{
    must_run("rpkisim corpus --shape many-cas --cas 10 --roas 50 --out first");
    must_run("rpkisim corpus --shape many-cas --cas 10 --roas 50 --out both --rsync-host "
             "other.example --seed 2");
    must_run("cp -a first/cache/. both/cache");
    compare_fidelities("--from first/cache --from both/cache --compression none");
}

TEST(zstd_sees_earlier_versions_in_a_segment)
{
    compare_fidelities("--suite rsa-2048 --roas 3000 --duration 12min --roa-rate 100% --poll 6min "
                       "--warm-up 0s --protocol erik-prefetch --compression zstd --manifest-order "
                       "sorted,shuffled");
}

/* One CA with a long manifest, and a CRL of 780 kB that loses entries all over. */
static const char *long_lists(void)
{
    MUST(fs_write("long.yaml",
                  SPAN("shape-version: 1\n"
                       "hosts:\n"
                       "- name: long.example.net\n"
                       "  layout: krill\n"
                       "  cas: 3\n"
                       "  roas: 1000\n"
                       "  expiring: 3000\n"
                       "  large-cas: [{roas: 1000, revoked: 20000}]\n"),
                  ERR));
    return "--shape ./long.yaml --suite rsa-2048";
}

TEST(long_lists_agree)
{
    compare_fidelities(text("%s --duration 40min --poll 10min --warm-up 0s --roa-rate 20%% "
                            "--compression none,standard",
                            long_lists()));
    compare_fidelities(text("%s --duration 40min --poll 10min --warm-up 0s --roa-rate 20%% "
                            "--protocol rsync --manifest-order sorted",
                            long_lists()));
}

/* No facts tell how these states differ, as they come from files. */
TEST(long_lists_agree_when_they_are_replayed)
{
    static const char *const orders[] = {"sorted", "shuffled"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        const char *corpus = text("rpkisim corpus %s --manifest-order %s", long_lists(), orders[i]);
        must_run(text("%s --scenario initial --out old%zu", corpus, i));
        must_run(text("%s --scenario one-roa --out new%zu", corpus, i));
        compare_fidelities(text("--from old%zu/cache --from new%zu/cache --scenario replay "
                                "--protocol rsync --compression none,standard",
                                i, i));
    }
}

RUN_TESTS(T(zstd_sees_earlier_versions_in_a_segment), T(long_lists_agree),
          T(long_lists_agree_when_they_are_replayed), T(a_cap_cuts_both_at_the_same_point),
          T(cold_starts_follow_a_migration), T(requests_go_in_the_same_order_and_take_as_long),
          T(tiny_repositories_agree), T(a_host_that_appears_is_synced_from_empty),
          T(single_steps_agree), T(real_repositories_agree), T(timelines_agree),
          T(the_adaptive_client_chooses_alike), T(a_long_delta_is_not_judged_by_its_start),
          T(classes_that_find_a_host_alike_agree), T(objects_have_their_sizes_without_their_bytes),
          T(profiles_and_events_agree))
