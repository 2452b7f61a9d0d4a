/* Erik's parameters and its adaptive client, as a user meets them. */
#include "tests/support/support.h"

#define MANY "run --shape many-cas --cas 300 --roas 300 --suite rsa-2048 "

static double requests_from_empty(const char *overrides)
{
    return number_in(only_record(text(MANY "--scenario initial --protocol erik %s", overrides)),
                     "requests");
}

TEST(the_tree_has_the_nodes_that_its_parameters_say)
{
    /* 301 CAs have 301 manifests, as many CRLs, 300 certificates and 300 ROAs; and one index. */
    const double objects = 301 + 301 + 300 + 300 + 1;
    assert_int_equal(requests_from_empty("--set erik.partitions=1"), objects + 1);
    assert_int_equal(requests_from_empty("--set erik.partitions=16"), objects + 16);
    assert_int_equal(requests_from_empty("--set erik.partitions=16 --set erik.depth=2"),
                     objects + 16 + 4);
    /* Among 65,536, two or three of 301 keys at most share a partition. */
    assert_in_range(requests_from_empty("--set erik.partitions=65536"), objects + 298,
                    objects + 301);
}

TEST(the_drafts_values_change_nothing)
{
    const char *run = MANY "--scenario churn --protocol erik-prefetch";
    const double usual = number_in(only_record(run), "wire_bytes");
    assert_int_equal(
        number_in(only_record(text("%s --set erik.partitions=256 --set erik.depth=1 "
                                   "--set erik.segment-length=5min --set erik.segments=36",
                                   run)),
                  "wire_bytes"),
        usual);
}

TEST(an_update_starts_from_a_cache_of_the_same_tree)
{
    const json_t *records =
        records_of(MANY "--scenario initial,one-roa --protocol erik --set erik.partitions=256,4 "
                        "--set erik.depth=1,2");
    /* The index, any branch, a partition, and the manifest, CRL and ROA */
    for (size_t i = 4; i < 8; i++)
        assert_int_equal(number_in(json_array_get(records, i), "requests"), 5 + i % 2);
}

TEST(shorter_segments_spare_a_frequent_poller)
{
    const json_t *records = records_of(
        MANY "--duration 2h --poll 1min --roa-rate 100% --reissue 1h --protocol erik-prefetch "
             "--compression none --fidelity sizes --set erik.segment-length=1min,5min");
    /* With five polls to a segment, each minute's objects come 1 to 5 times: 3 on average. */
    check_near("the ratio",
               number_in(json_array_get(records, 1), "payload_manifest") /
                   number_in(json_array_get(records, 0), "payload_manifest"),
               3, 0.15, 0);
}

TEST(what_the_draft_forbids_is_marked)
{
    static const struct {
        const char *set;
        bool is_nonstandard;
    } cases[] = {{"erik.partitions=256", false},      {"erik.partitions=16", true},
                 {"erik.partitions=257", true},       {"erik.depth=2", true},
                 {"erik.segment-length=1min", false}, {"erik.segments=12", false},
                 {"erik.segments=37", true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *flags =
            text("--roas 5 --suite rsa-2048 --scenario initial --set %s", cases[i].set);
        const json_t *records = records_of(text("run %s --protocol rrdp,erik-prefetch", flags));
        assert_true(json_is_false(json_object_get(json_array_get(records, 0), "nonstandard")));
        assert_int_equal(json_is_true(json_object_get(json_array_get(records, 1), "nonstandard")),
                         cases[i].is_nonstandard);
        assert_int_equal(strstr(must_run(text("rpkisim run %s", flags)), "nonstandard") != NULL,
                         cases[i].is_nonstandard);
        assert_int_equal(
            strstr(run_program(text("rpkisim corpus %s --force --out c", flags)).errors,
                   "nonstandard") != NULL,
            cases[i].is_nonstandard);
    }
    CONTAINS(run_program("rpkisim run --set erik.partitions=0").errors, "at least 1");
    CONTAINS(run_program("rpkisim run --set erik.partitions=65537").errors, "at most 65,536");
    CONTAINS(run_program("rpkisim run --set erik.depth=3").errors, "at most 2");
}

TEST(a_parameter_is_told_from_a_misspelling_and_from_another_protocol)
{
    CONTAINS(run_program("rpkisim run --set erik.partition=4").errors,
             "did you mean erik.partitions?");
    const char *run = "rpkisim run --suite rsa-2048 --roas 5 --set erik.depth=2 --protocol";
    CONTAINS(run_program(text("%s rrdp", run)).errors, "applies only to Erik");
    assert_null(strstr(run_program(text("%s rrdp,erik-prefetch", run)).errors, "applies only"));
}

TEST(timelines_agree_between_fidelities)
{
    const json_t *records = records_of(
        "run --shape ripe --scale 0.003 --suite rsa-2048 --duration 4h --poll 20min --fidelity "
        "bytes,sizes --protocol erik,erik-prefetch,erik-adaptive --set erik.partitions=40,5000 "
        "--set erik.depth=1,2 --set erik.segment-length=7min --set erik.segments=4");
    for (size_t i = 0; i < json_array_size(records); i += i % 3 == 2 ? 4 : 1) {
        const json_t *real = json_array_get(records, i);
        assert_string_equal(text_in(real, "outcome"), "ok");
        check_near(text_in(real, "set"), number_in(json_array_get(records, i + 3), "wire_bytes"),
                   number_in(real, "wire_bytes"), 0.03, 0);
    }
}

/* Records come in threes: by hash, prefetching and adaptive. */
static void check_adaptive(const char *arguments)
{
    const json_t *records =
        records_of(text("run %s --protocol erik,erik-prefetch,erik-adaptive", arguments));
    for (size_t i = 0; i < json_array_size(records); i += 3) {
        const json_t *prefetching = json_array_get(records, i + 1);
        const json_t *adaptive = json_array_get(records, i + 2);
        const double better = MIN_OF(number_in(json_array_get(records, i), "wire_bytes"),
                                     number_in(prefetching, "wire_bytes"));
        assert_string_equal(text_in(adaptive, "outcome"), "ok");
        CHECK(number_in(adaptive, "wire_bytes") <= 1.1 * better, "%s: cell %zu has %.2f times",
              arguments, i + 2, number_in(adaptive, "wire_bytes") / better);
        if (strcmp(text_in(adaptive, "scenario"), "initial") == 0)
            assert_true(number_in(adaptive, "requests") <= 2 * number_in(prefetching, "requests"));
    }
}

TEST(the_adaptive_client_is_near_the_better_fixed_one)
{
    static const char *const repositories[] = {"--roas 300", "--shape many-cas --roa-rate 10%",
                                               "--shape ripe --scale 0.015",
                                               "--shape global --scale 0.004"};
    for (size_t i = 0; i < COUNT_OF(repositories); i++)
        check_adaptive(text("%s --seed 7 --suite rsa-2048,ml-dsa-65 --fidelity sizes --clients 2 "
                            "--poll 1min,10min,1h,6h,24h",
                            repositories[i]));
    check_adaptive("--shape many-cas --suite rsa-2048 --scenario initial,unchanged,one-roa,churn");
}

TEST(the_adaptive_client_runs_only_when_named)
{
    assert_int_equal(json_array_size(records_of(MANY "--scenario unchanged --protocol all")), 4);
    assert_int_equal(
        json_array_size(records_of(MANY "--scenario unchanged --protocol all,erik-adaptive")), 5);
    CONTAINS(run_program("rpkisim model --protocol erik-adaptive").errors, "does not cover");
}

RUN_TESTS(T(the_tree_has_the_nodes_that_its_parameters_say), T(the_drafts_values_change_nothing),
          T(an_update_starts_from_a_cache_of_the_same_tree),
          T(shorter_segments_spare_a_frequent_poller), T(what_the_draft_forbids_is_marked),
          T(a_parameter_is_told_from_a_misspelling_and_from_another_protocol),
          T(timelines_agree_between_fidelities),
          T(the_adaptive_client_is_near_the_better_fixed_one),
          T(the_adaptive_client_runs_only_when_named))
