/* Deltas without their snapshot, held against the same deltas with it. */
#include "tests/support/archives.h"
#include "tests/support/forged.h"

#define HOST "rpki.example.net"
/* Every CA of it publishes. */
#define HISTORY                                                                                    \
    "--shape many-cas --cas 12 --roas 200 --churn-kind mixed --roa-rate 50% "                      \
    "--reissue 4h --suite rsa-2048 --duration 12h"

static void write_history(void)
{
    struct generated_history *history = generate_history(HISTORY);
    write_deltas(history, "whole", true);
    write_deltas(history, "bare", false);
    write_cache(history->repository.corpus->baseline, "first");
    write_cache(history->last, "last");
    free_history(history);
}

static void check_alike(const json_t *actual, const json_t *expected, const char *field,
                        double share)
{
    assert_string_equal(text_in(actual, "outcome"), "ok");
    check_near(text("%s of %s", field, text_in(actual, "protocol")), number_in(actual, field),
               number_in(expected, field), share, 0);
}

static void check_timelines(const char *from, const char *flags, double delta_share)
{
    const char *run = text("run --duration 24h --poll 1h --protocol rsync,rrdp,erik %s", flags);
    const json_t *expected = records_of(text("%s --from whole/" HOST, run));
    const json_t *actual = records_of(text("%s %s", run, from));
    assert_int_equal(json_array_size(actual), 3);
    for (size_t i = 0; i < 3; i++) {
        const json_t *record = json_array_get(actual, i);
        check_alike(record, json_array_get(expected, i), "published_delta_bytes", delta_share);
        check_alike(record, json_array_get(expected, i), "payload_bytes", 0.1);
        check_alike(record, json_array_get(expected, i), "repo_objects", 0);
        check_alike(record, json_array_get(expected, i), "repo_bytes", 0.05);
        assert_int_equal(number_in(record, "unreachable_objects"), 0);
        assert_int_equal(number_in(record, "unparsed_objects"), 0);
        assert_int_equal(number_in(record, "not_found"), 0);
    }
}

TEST(deltas_alone_cost_what_they_do_with_their_snapshot)
{
    write_history();
    check_timelines("--from bare/" HOST, "--fidelity bytes", 0);
    check_timelines("--from bare/" HOST, "--suite ml-dsa-44 --fidelity sizes", 0.001);
}

TEST(the_record_says_what_rests_on_stand_ins)
{
    const char *run = "run --duration 24h --poll 1h --protocol rrdp --from ";
    const json_t *bare = only_record(text("%sbare/" HOST, run));
    const json_t *start = only_record("run --scenario initial --protocol rrdp --from first");
    assert_int_equal(number_in(bare, "stand_in_objects"), number_in(start, "repo_objects"));
    assert_true(number_in(bare, "stand_in_share") == 1);
    assert_int_equal(number_in(bare, "silent_cas"), 0);
    assert_string_equal(text_in(bare, "payload_basis"), "modelled");
    CONTAINS(text_in(bare, "stand_in_effect"), "Cold starts");
    CONTAINS(must_run(text("rpkisim %sbare/" HOST, run)), "rest on stand-ins");

    const json_t *fitting = only_record(text("%sfirst --from bare/" HOST, run));
    assert_false(json_is_number(json_object_get(fitting, "stand_in_objects")));
    assert_string_equal(text_in(fitting, "payload_basis"), "counted");
}

TEST(a_cache_need_not_match_the_first_delta)
{
    enum { SKIPPED = 20 };
    must_run("cp -r bare/" HOST " late");
    for (int serial = 2; serial < 2 + SKIPPED; serial++)
        must_run(text("rm late/%d.xml", serial));
    const json_t *expected = records_of("run --protocol erik --from whole/" HOST);
    const json_t *actual = records_of("run --protocol erik --from first --from late");
    assert_int_equal(json_array_size(actual), json_array_size(expected) - SKIPPED);
    static const char *const fields[] = {"objects_added", "objects_replaced", "objects_withdrawn",
                                         "repo_objects",  "needed_objects",   "needed_bytes"};
    for (size_t i = 0; i < json_array_size(actual); i++) {
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            assert_int_equal(number_in(json_array_get(actual, i), fields[j]),
                             number_in(json_array_get(expected, i + SKIPPED), fields[j]));
    }
    const double share = number_in(json_array_get(actual, 0), "stand_in_share");
    CHECK(share > 0 && share < 0.5, "%g is stood in for", share);
    check_refusal(run_program("rpkisim run --from last --from late"), "the first state is later");
}

TEST(a_tree_needs_no_first_state_and_may_have_a_later_one)
{
    must_run("rpkisim corpus " HISTORY " --out day");
    const char *run = "run --poll 1h --protocol rsync,rrdp,erik";
    const json_t *expected = records_of(text("%s %s --warm-up 0s", run, HISTORY));
    const char *const starts[] = {"", " --from last"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const json_t *actual = records_of(
            text("%s%s --from day/rpkiviews --now 2026-07-01T00:00:00Z", run, starts[i]));
        for (size_t j = 0; j < 3; j++) {
            const json_t *record = json_array_get(actual, j);
            check_alike(record, json_array_get(expected, j), "published_delta_bytes", 0);
            check_alike(record, json_array_get(expected, j), "payload_bytes", 0.1);
            check_alike(record, json_array_get(expected, j), "repo_objects", 0);
        }
    }
}

TEST(a_short_replay_learns_from_the_deltas_after_it)
{
    const char *run = "run --duration 1h --poll 10min --protocol rsync";
    const json_t *expected = only_record(text("%s --from day/cache --from day/rpkiviews", run));
    const json_t *actual = only_record(text("%s --from day/rpkiviews", run));
    check_alike(actual, expected, "published_delta_bytes", 0);
    check_alike(actual, expected, "repo_objects", 0);
    check_alike(actual, expected, "payload_bytes", 0.1);
}

TEST(cas_that_never_publish_are_counted_and_can_be_scaled)
{
    /* This host certifies CAs that publish on others. */
    must_run("rpkisim corpus --shape global --scale 0.002 --host ripe.net --suite rsa-2048 "
             "--duration 24h --out one");
    const char *run = "run --duration 1h --protocol rrdp --fidelity sizes --from one/rpkiviews";
    const double silent = number_in(only_record(run), "silent_cas");
    assert_true(silent > 0);
    assert_true(number_in(only_record(text("%s --scale 2", run)), "silent_cas") > silent);
}

RUN_TESTS(T(deltas_alone_cost_what_they_do_with_their_snapshot),
          T(the_record_says_what_rests_on_stand_ins), T(a_cache_need_not_match_the_first_delta),
          T(a_tree_needs_no_first_state_and_may_have_a_later_one),
          T(a_short_replay_learns_from_the_deltas_after_it),
          T(cas_that_never_publish_are_counted_and_can_be_scaled))
